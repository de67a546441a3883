#pragma once

#include "reconstruction/surface/mesh_gatherer.hpp"

namespace conecl {

/// Throws Error for options that cannot work on this grid, before any voxel is read.
void validate(const SurfaceOptions& options, const Grid& grid);

/// Meshes ranges of a volume as their slabs pass through one device. It keeps the last few slices
/// of each slab, so the slabs need no overlap and may be of any thickness. A slab's buffer is free
/// again when `add` returns.
class SlabMesher final : public SlabVisitor {
 public:
  /// Also how many slices a range needs beyond its own.
  static constexpr int carried_slices = 3;

  SlabMesher(Runtime& runtime, const Grid& grid, PixelType type, double level,
             const SurfaceOptions& options, MeshGatherer& gatherer);

  /// Bytes of device memory beyond slabs of this thickness and the mesh.
  static std::uint64_t working_memory(const DeviceInfo& device, const Grid& grid, PixelType type,
                                      int thickness);

  Range needed(Range owned) const override;
  /// A single plane of the mesh may exceed `memory`.
  void begin(Range owned, std::uint64_t memory) override;
  void add(const DeviceSlices& slab) override;
  double end() override;
  void drop() override;
  void abandon(const std::exception_ptr& reason) override { gatherer_.abandon(reason); }

 private:
  /// All that belongs to one attempt at a range.
  struct Attempt {
    Marcher marcher;
    Range slices;  ///< Those needed.
    Range planes;  ///< Those still to come.
    std::uint64_t piece_bytes = 0;
    DeviceSlices seam;
    DeviceSlices next_seam;
    int slabs = 0;
    double waited = 0;
  };

  void append_to(DeviceSlices& seam, const DeviceSlices& from, Range slices);
  void march(const DeviceSlices& window);
  void download(const DeviceSlices& window, Range planes, Mesh& mesh);

  Runtime& runtime_;
  Grid grid_;
  PixelType type_;
  double level_;
  SurfaceOptions options_;
  MeshGatherer& gatherer_;
  std::size_t slice_bytes_;
  int gathered_until_ = 0;  ///< The gatherer has this device's planes before this one.
  std::unique_ptr<Attempt> attempt_;
};

}  // namespace conecl
