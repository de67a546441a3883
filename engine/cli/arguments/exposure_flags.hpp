#pragma once

#include <conecl/phantom.hpp>

#include "engine/cli/arguments/command.hpp"

namespace conecl::cli {

/// What a simulated detector records.
class ExposureFlags {
 public:
  void declare(Command& command) {
    command.number("--air", air_, "VALUE",
                   "Write 16-bit intensities with this air level, not line integrals");
    command.number("--photons", photons_, "COUNT", "Add the noise of this many photons a pixel");
    command.integer("--seed", seed_, 0, 1 << 30, "The seed of the noise (1)");
  }

  Exposure exposure() const { return {air_, photons_, static_cast<std::uint32_t>(seed_)}; }

 private:
  double air_ = 0;
  double photons_ = 0;
  int seed_ = 1;
};

}  // namespace conecl::cli
