#include "reconstruction/ct/calibrate/object_box.hpp"

#include <algorithm>

#include "host/base/integers.hpp"
#include "host/base/ranges.hpp"
#include "reconstruction/ct/iterative/shadows.hpp"

namespace conecl::ct {
namespace {

// A faint part may be missed in a few views, so a point is ruled out only by a good share of those
// that see it.
bool may_be_object(const Vec3& point, const Geometry& geometry, const Shadows& shadows,
                   const std::vector<ProjectionMatrix>& matrices) {
  int seen = 0, in_air = 0;
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    const auto along = [&m = matrices[i], &point](int first) {
      return m[first] * point.x + m[first + 1] * point.y + m[first + 2] * point.z + m[first + 3];
    };
    const double column = along(0) / along(8) + 0.5, row = along(4) / along(8) + 0.5;
    const auto lies_in = [&](const PixelRegion& pixels) {
      return column >= pixels.first_column && column <= pixels.first_column + pixels.columns &&
             row >= pixels.first_row && row <= pixels.first_row + pixels.rows;
    };
    if (!lies_in({0, 0, geometry.columns, geometry.rows})) continue;
    ++seen;
    if (!lies_in(shadows.views[i].pixels)) ++in_air;
  }
  return in_air <= 0.15 * seen;
}

}  // namespace

Grid grid_around_object(const Device& device, const ProjectionSource& source,
                        const Geometry& geometry, const FdkOptions& options, const Grid& whole) {
  const Corrections corrections{.outlier_threshold = options.corrections.outlier_threshold,
                                .crop_px = options.corrections.crop_px};
  const PreparedScan scan =
      prepare_scan(source, geometry, options.normalisation, corrections, 0, {});
  const Shadows shadows = find_shadows(device.runtime(), scan);
  std::vector<ProjectionMatrix> matrices;
  matrices.reserve(shadows.views.size());
  for (const Shadow& shadow : shadows.views)
    matrices.push_back(projection_matrix(scan.geometry, scan.geometry.views[shadow.view]));

  const int step = divide_up(std::ranges::max(whole.size), 64);
  std::array<Range, 3> held;
  for (int z = 0; z < whole.size[2]; z += step) {
    for (int y = 0; y < whole.size[1]; y += step) {
      for (int x = 0; x < whole.size[0]; x += step) {
        const Vec3 point = whole.position({1.0 * x, 1.0 * y, 1.0 * z});
        if (may_be_object(point, scan.geometry, shadows, matrices))
          held = {hull(held[0], {x, 1}), hull(held[1], {y, 1}), hull(held[2], {z, 1})};
      }
    }
  }
  if (held[0].count == 0) return whole;
  Grid part = whole;
  for (const int axis : {0, 1, 2}) {
    held[axis] = widened(held[axis], step + 2, {0, whole.size[axis]});
    part.size[axis] = held[axis].count;
  }
  part.origin = whole.position({1.0 * held[0].first, 1.0 * held[1].first, 1.0 * held[2].first});
  return part;
}

}  // namespace conecl::ct
