#pragma once

#include <conecl/volume_io.hpp>

#include "engine/cli/arguments/command.hpp"

namespace conecl::cli {

/// The layout of a raw volume that has no header.
class RawFlags {
 public:
  /// `voxel_flag` is for a command whose --voxel means something else.
  void declare(Command& command, const std::string& voxel_flag = "--voxel");
  /// Empty if none of the flags is given.
  std::optional<BareRaw> layout(const Observer& observer) const;

 private:
  std::string voxel_flag_;
  std::optional<std::string> shape_;
  std::optional<std::string> pixel_type_;
  std::optional<std::string> voxel_;
  std::optional<std::string> header_bytes_;
  std::optional<std::string> big_endian_;
};

}  // namespace conecl::cli
