#pragma once

#include <filesystem>
#include <memory>

#include "engine/io/formats/formats.hpp"

namespace conecl {

/// The files of one volume while they are written. Nothing shows under their names before commit.
class VoxelOutput {
 public:
  virtual ~VoxelOutput() = default;

  /// Whole slices in rising order, as they are to be stored.
  virtual void append(std::span<const std::byte> slices) = 0;
  virtual void commit() = 0;
};

/// Throws Error unless a volume can be written under this name.
void require_volume_writable(const std::filesystem::path& path);

/// Checks free space, then starts the file or the numbered slices that `path` names.
std::unique_ptr<VoxelOutput> open_voxel_output(const std::filesystem::path& path,
                                               const StackInfo& info, const Observer& observer);

}  // namespace conecl
