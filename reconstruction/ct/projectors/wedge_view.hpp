#pragma once

#include <conecl/grid.hpp>
#include <conecl/range.hpp>

#include "host/base/ranges.hpp"
#include "reconstruction/ct/geometry/wedges.hpp"
#include "reconstruction/ct/projectors/kernel_shape.hpp"

namespace conecl::ct {

/// The struct of the same name in wedge.cl, which explains it.
struct WedgeView {
  std::array<float, 3> offset;
  float is_flat;
  float u_at_axis, u_scale;
  float v_scale, v_level;
  std::array<float, 3> toward_source;
  float least_blend;
  float height, rise;
  float bottom, top;
  float below, above;
  std::array<float, 2> unused;
};

/// The backprojection of a helix's wedges onto a grid, whose z must run along the axis.
struct WedgeGeometry {
  VoxelGeometry sizes;  ///< It has no matrices.
  std::vector<WedgeView> views;
  std::vector<Range> slices;  ///< That each view may reach, which may lie beyond the volume.
  double farthest = 0;        ///< The distance of a corner voxel from the axis, in radii.
  double rows_a_voxel = 0;    ///< As in Workload.

  /// Throws Error if the grid reaches the source.
  WedgeGeometry(const Wedges& wedges, const Grid& grid);

  Range slices_under(Range some_views) const {
    return hull(slices[some_views.first], slices[some_views.end() - 1]);
  }
  /// The views that some slices need; none if they lie beyond the scan.
  Range views_over(Range some_slices) const;
};

/// As fitting_shapes, for the kernels that take wedges.
std::vector<KernelShape> wedge_shapes(const DeviceInfo& device, Kernel wanted,
                                      const WedgeGeometry& geometry);

}  // namespace conecl::ct
