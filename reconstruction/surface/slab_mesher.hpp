#pragma once

#include "reconstruction/surface/marcher.hpp"

namespace conecl {

/// How large a mesh may grow.
struct MeshLimits {
  std::uint64_t piece_bytes = 0;  ///< On the device at once; a single plane may exceed it.
  std::uint64_t indices = std::numeric_limits<std::uint32_t>::max();
};

/// Throws Error for options that cannot work on this grid, before any voxel is read.
void validate(const SurfaceOptions& options, const Grid& grid);

/// Builds one mesh from the slabs of a volume as they pass through the device. It keeps the last
/// few slices of each, so the slabs need no overlap and may be of any thickness.
class SlabMesher {
 public:
  static constexpr int carried_slices = 3;

  SlabMesher(Runtime& runtime, const Grid& grid, PixelType type, double level,
             const SurfaceOptions& options, const MeshLimits& limits);

  /// Bytes of device memory beyond slabs of this thickness and the mesh.
  static std::uint64_t working_memory(const DeviceInfo& device, const Grid& grid, PixelType type,
                                      int thickness);

  /// Takes every slab once, in rising order. The slab's buffer is free again on return.
  void add(const DeviceSlices& slab);
  /// Throws Error if the level lay outside the data or the mesh is too large.
  Surface finish(const Observer& observer);

 private:
  void append_to(DeviceSlices& seam, const DeviceSlices& from, Range slices);
  void march(const DeviceSlices& window);
  void download(const DeviceSlices& window, Range planes);
  std::uint64_t bytes_of(const MeshCounts& counts) const;
  bool fits_indices() const;

  Runtime& runtime_;
  Grid grid_;
  std::size_t slice_bytes_;
  bool with_normals_;
  MeshLimits limits_;
  std::uint64_t host_bytes_;
  Marcher marcher_;
  DeviceSlices seam_;
  DeviceSlices next_seam_;
  int next_plane_ = 0;
  MeshCounts total_;
  Surface surface_;
};

}  // namespace conecl
