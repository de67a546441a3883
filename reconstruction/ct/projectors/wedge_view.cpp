#include "reconstruction/ct/projectors/wedge_view.hpp"

#include <algorithm>

#include "host/base/fail.hpp"
#include "host/base/vocabulary.hpp"
#include "reconstruction/ct/geometry/angles.hpp"
#include "reconstruction/ct/projectors/wedge_tile.hpp"

namespace conecl::ct {
namespace {

WedgeView wedge_view(const Wedges& wedges, const Grid& grid, int index) {
  const Helix& helix = wedges.helix;
  const double angle = wedges.angles[index];
  const Vec3 middle = grid.centre() - helix.origin;
  const auto along = [&](const Vec3& direction) {
    const auto radii = [&](const Vec3& v) {
      return static_cast<float>(dot(v, direction) / helix.radius);
    };
    return std::array{radii(grid.spacing.x * grid.axes[0]), radii(grid.spacing.y * grid.axes[1]),
                      radii(middle)};
  };
  const double slice = std::copysign(grid.spacing.z, dot(grid.axes[2], helix.axis));
  const double rise = helix.rise / slice;
  const double height = rise * angle - dot(middle, helix.axis) / slice;
  const auto opposite = [&](int side) {
    const int other = index + (rise > 0 ? side : -side) * wedges.half_turn();
    const bool exists = other >= 0 && other < wedges.angles.count;
    return static_cast<float>(height + side * (exists ? pi * std::abs(rise) : 1e9));
  };
  const Samples& offsets = wedges.offsets;
  const Samples& slopes = wedges.slopes;
  const ViewLayout layout = ViewLayout::by_rows(offsets.count, slopes.count);
  const std::array edges{static_cast<float>(slopes.first * helix.radius / slice),
                         static_cast<float>(slopes.last() * helix.radius / slice)};
  return {.offset = along(helix.onward(angle)),
          .is_flat = wedges.is_flat ? 1.0F : 0.0F,
          .u_at_axis = static_cast<float>(-offsets.first / offsets.step - layout.middle_column()),
          .u_scale = static_cast<float>(1 / offsets.step),
          .v_scale = static_cast<float>(slice / helix.radius / slopes.step),
          .v_level = static_cast<float>(-slopes.first / slopes.step - layout.middle_row()),
          .toward_source = along(helix.outward(angle)),
          .least_blend = static_cast<float>(wedges.least_blend() / grid.spacing.z),
          .height = static_cast<float>(height),
          .rise = static_cast<float>(rise),
          .bottom = std::ranges::min(edges),
          .top = std::ranges::max(edges),
          .below = opposite(-1),
          .above = opposite(1)};
}

double farthest_corner(const Helix& helix, const Grid& grid) {
  double farthest = 0;
  for (const double x : {0, grid.size[0] - 1}) {
    for (const double y : {0, grid.size[1] - 1}) {
      const Vec3 corner = grid.position({x, y, 0}) - helix.origin;
      farthest = std::max(farthest, norm(cross(corner, helix.axis)) / helix.radius);
    }
  }
  return farthest;
}

}  // namespace

WedgeGeometry::WedgeGeometry(const Wedges& wedges, const Grid& grid)
    : sizes{grid.size, wedges.offsets.count, wedges.slopes.count},
      farthest(farthest_corner(wedges.helix, grid)) {
  if (!(farthest < 0.99)) {
    fail(
        "the volume reaches the path of the source. Voxel and centre are in millimetres; choose a "
        "smaller size or voxel");
  }
  // Lines beyond the outer columns gain nothing.
  const double widest = std::max(-wedges.offsets.first, wedges.offsets.last());
  const double fan = std::asin(std::min(farthest, widest + wedges.offsets.step));
  const double nearest = (1 - farthest) * (wedges.is_flat ? std::cos(fan) : 1);
  for (int i = 0; i < wedges.angles.count; ++i) {
    const WedgeView& view = views.emplace_back(wedge_view(wedges, grid, i));
    const auto edge = [&](double row, double side) {
      const double beyond = std::max(side * row * nearest, side * row * (1 + farthest)) +
                            std::abs(view.rise) * fan + 0.1;
      const double slice = view.height + side * beyond + (grid.size[2] - 1) / 2.0;
      return static_cast<int>(std::floor(std::clamp(slice, -1.0, grid.size[2] + 1.0)));
    };
    const int first = edge(view.bottom, -1);
    slices.push_back({first, edge(view.top, 1) + 1 - first});
  }
  rows_a_voxel = std::abs(views.front().v_scale) / nearest;
}

Range WedgeGeometry::views_over(Range some_slices) const {
  Range found;
  for (int view = 0; view < std::ssize(slices); ++view) {
    if (overlap(slices[view], some_slices).count > 0) found = hull(found, {view, 1});
  }
  return found;
}

std::vector<KernelShape> wedge_shapes(const DeviceInfo& device, Kernel wanted,
                                      const WedgeGeometry& geometry) {
  const double rows = geometry.rows_a_voxel;
  const WedgeView& view = geometry.views.front();
  std::vector<KernelShape> shapes;
  std::string obstacle;
  for (LaunchSettings settings : default_settings(device, {true, rows > 2.2, rows})) {
    if (wanted != Kernel::automatic && settings.kernel != wanted) continue;
    // A GPU computes whole runs, though a view's edge may cut through one.
    if (const double slices = view.top - view.bottom;
        settings.kernel != Kernel::cpu && slices < 128)
      settings.run = std::min(settings.run, settings.uses_tiles() && slices >= 64 ? 16 : 8);
    std::optional<KernelShape> shape = fit_kernel(device, settings, geometry.sizes, obstacle);
    if (!shape) continue;
    shape->helical = true;
    if (settings.uses_tiles()) {
      shape->row_step = row_step_for(view.v_scale);
      obstacle = size_tile(device, wedge_footprint(geometry, shape->settings), *shape);
    }
    if (obstacle.empty() && std::ranges::count(shapes, *shape) == 0) shapes.push_back(*shape);
  }
  if (!shapes.empty()) return shapes;
  fail("the {} kernel cannot do this job on {}: {}. Leave the choice to {}", to_string(wanted),
       device.name, obstacle, vocabulary.setting("kernel", "auto"));
}

}  // namespace conecl::ct
