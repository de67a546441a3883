#pragma once

#include <optional>

#include "reconstruction/ct/projectors/launch_settings.hpp"
#include "reconstruction/ct/projectors/view_layout.hpp"
#include "reconstruction/ct/projectors/voxel_geometry.hpp"

namespace conecl::ct {

/// Launch settings, and the shortcuts and tile that a geometry allows with them.
struct KernelShape {
  LaunchSettings settings;
  bool upright = false;
  int segment = 1;   ///< Voxels along z that share a division; see segment.cl.
  int row_step = 0;  ///< 1 or -1 if upright voxels are about a row apart; see view_by_tile.cl.
  int tile_columns = 0;
  int tile_rows = 0;
  int tile_pitch = 0;
  int most_views = 0;  ///< The batch that it was fitted for. A plan's lower one keeps the program.
  bool helical = false;  ///< It takes the views of wedge_view.hpp in place of matrices.

  bool by_columns() const { return settings.kernel == Kernel::cpu; }
  ViewLayout layout(int columns, int rows) const {
    if (!by_columns()) return ViewLayout::by_rows(columns, rows);
    return (settings.pairs != 0 ? ViewLayout::by_columns : ViewLayout::by_halves)(columns, rows);
  }

  friend bool operator==(const KernelShape&, const KernelShape&) = default;
};

Workload classify(const VoxelGeometry& geometry);

/// The row_step for voxels that are so many rows apart along z.
int row_step_for(double rows);

/// The most pixels by which the voxels of one block are apart, in any view that sees it.
struct BlockFootprint {
  double columns = 0;
  double rows = 0;
};

/// Sets the tile of a shape that has its row_step. Returns why it does not fit, or else nothing.
std::string size_tile(const DeviceInfo& device, const BlockFootprint& block, KernelShape& shape);

/// The shape of these settings for this job. If they cannot run, nothing, and `obstacle` says why.
std::optional<KernelShape> fit_kernel(const DeviceInfo& device, const LaunchSettings& settings,
                                      const VoxelGeometry& geometry, std::string& obstacle);

/// The shapes of the tuned and then the default settings that fit, best first and at least one. A
/// kernel that was asked for and cannot run is an Error, never a fallback.
std::vector<KernelShape> fitting_shapes(const DeviceInfo& device, Kernel wanted,
                                        const VoxelGeometry& geometry, const ocl::Tuning& tuning);

/// The first of them.
KernelShape choose_kernel(const DeviceInfo& device, Kernel wanted, const VoxelGeometry& geometry,
                          const ocl::Tuning& tuning);

}  // namespace conecl::ct
