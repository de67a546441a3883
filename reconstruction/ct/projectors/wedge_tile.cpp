#include "reconstruction/ct/projectors/wedge_tile.hpp"

#include <algorithm>
#include <cmath>

namespace conecl::ct {

BlockFootprint wedge_footprint(const WedgeGeometry& geometry, const LaunchSettings& settings) {
  // The widest interval of a block's offset, or of its way toward the source, in radii.
  double across = 0;
  for (const WedgeView& view : geometry.views) {
    for (const auto& row : {view.offset, view.toward_source}) {
      across = std::max(across, std::abs(row[0]) * (settings.group_x - 1.0) +
                                    std::abs(row[1]) * (settings.group_y - 1.0));
    }
  }
  const WedgeView& view = geometry.views.front();
  const double cosine = std::sqrt(1 - geometry.farthest * geometry.farthest);
  // The ends of two intervals need not belong to one voxel, so they may lie outside the volume.
  const double radius = geometry.farthest + across;
  const double nearest = (1 - radius) * (view.is_flat != 0 ? cosine : 1);
  const double cosine_change = across * geometry.farthest / cosine;
  const double w_change = across + cosine_change * (1 + view.is_flat * (1 + radius));
  if (!(nearest > 2 * w_change)) return {HUGE_VAL, HUGE_VAL};

  // Two rows differ by (v_scale dz - (v - v_level) dw) / w. In a block that is seen, v is no
  // further from the detector than the footprint is tall.
  const double slices = settings.run - 1 + std::abs(view.rise) * across / cosine;
  const double edge = std::abs(view.v_level) + geometry.sizes.rows / 2.0 + 3;
  return {across * view.u_scale,
          (std::abs(view.v_scale) * slices + edge * w_change) / (nearest - w_change)};
}

}  // namespace conecl::ct
