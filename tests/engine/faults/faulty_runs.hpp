#pragma once

#include <fmt/core.h>

#include <conecl/volume_io.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/support/checks.hpp"
#include "tests/support/program.hpp"
#include "tests/support/scans.hpp"

namespace conecl::test {

/// A small scan in s/, whose volume takes many slabs, and ways to make its reconstruction fail.
struct FaultyRuns : ScratchFolder {
  static constexpr int slices = 96;
  static constexpr int slice_bytes = 40 * 40 * 4;
  /// The output's name follows.
  static constexpr std::string_view command =
      "reconstruct s --size 40 40 96 --voxel 1.5 1.5 0.5 --memory 400K --json -o ";

  FaultyRuns() {
    REQUIRE(run_conecl(*this, "simulate -o s --size 32 --views 24 --air 40000").status == 0);
  }

  /// The environment for a fault of tests/faults/fault_injector.cpp.
  static std::string fault(std::string_view name, int after_bytes = 30 * slice_bytes) {
    return fmt::format("env FAULT={} FAULT_AFTER={} LD_PRELOAD='{}/../lib/libconecl_faults.so'",
                       name, after_bytes, program_folder().string());
  }

  Outcome run(const std::string& output_and_flags, const std::string& before = {}) const {
    return run_conecl(*this, std::string(command) + output_and_flags, before);
  }

  nlohmann::json succeed(const std::string& output_and_flags,
                         const std::string& before = {}) const {
    const Outcome outcome = run(output_and_flags, before);
    REQUIRE_MESSAGE(outcome.status == 0, output_and_flags, ": ", outcome.err);
    return nlohmann::json::parse(outcome.out);
  }

  /// Checks that a volume is, to rounding, the one that an undisturbed run makes.
  void check_whole(std::string_view name, double tolerance = 1e-5) const {
    // Texture units interpolate with 8 bits, and which views they get depends on the plan.
    static const std::string kernel = succeed("whole.mha")["kernel"];
    if (kernel == "texture" || kernel == "hybrid") tolerance = 2e-3;
    static const Volume whole = read_volume(path() / "whole.mha");
    const Volume volume = read_volume(path() / name);
    REQUIRE(volume.grid.size == whole.grid.size);
    CHECK(relative_rms(volume.voxels.to_float(), whole.voxels.to_float()) < tolerance);
    if (!name.ends_with(".npy")) CHECK(norm(volume.grid.origin - whole.grid.origin) < 1e-4);
  }

  /// The names of drafts and other hidden things, at any depth.
  std::set<std::string> hidden() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path())) {
      const std::string name = entry.path().filename().string();
      if (name.starts_with('.')) names.insert(name);
    }
    return names;
  }
};

}  // namespace conecl::test
