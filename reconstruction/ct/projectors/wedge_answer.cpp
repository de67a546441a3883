#include "reconstruction/ct/projectors/wedge_answer.hpp"

#include <fmt/core.h>

#include "host/base/fail.hpp"
#include "reconstruction/ct/geometry/angles.hpp"
#include "reconstruction/ct/projectors/backprojection_answer.hpp"
#include "reconstruction/ct/projectors/backprojector.hpp"
#include "reconstruction/ct/projectors/wedge_tile.hpp"

namespace conecl::ct {
namespace {

// What one wedge sees of the line along the axis through a point, in millimetres.
struct LineInWedge {
  double offset = 0;
  double depth = 0;
  double source = 0;
  double bottom = 0;
  double top = 0;

  LineInWedge(const Wedges& wedges, int view, const Vec3& point) {
    const Helix& helix = wedges.helix;
    const double angle = wedges.angles[view];
    offset = dot(point, helix.onward(angle)) / helix.radius;
    const double fan = std::asin(offset);
    depth = norm(cross(helix.source(angle + fan) - helix.origin - point, helix.axis)) *
            (wedges.is_flat ? std::cos(fan) : 1);
    source = helix.rise * (angle + fan);
    bottom = source + depth * wedges.slopes.first;
    top = source + depth * wedges.slopes.last();
  }
};

// `point` counts from the helix's origin.
double gained_from(const Wedges& wedges, int view, const float* image, const Vec3& point) {
  const LineInWedge own(wedges, view, point);
  const double height = dot(point, wedges.helix.axis);
  if (height <= own.bottom || height >= own.top) return 0;
  double weight = -1;
  for (const int side : {-1, 1}) {
    const int index = view + (wedges.helix.rise > 0 ? side : -side) * wedges.half_turn();
    const bool exists = index >= 0 && index < wedges.angles.count;
    const LineInWedge other(wedges, exists ? index : view, point);
    const double low = std::max(own.bottom, other.bottom);
    const double high = std::min(own.top, other.top);
    const double blend = std::max(exists ? high - low : 0, wedges.least_blend());
    weight += std::min((side < 0 ? height - low : high - height) / blend, 1.0);
  }
  const int columns = wedges.offsets.count;
  const double u = (own.offset - wedges.offsets.first) / wedges.offsets.step;
  const double v = (height - own.bottom) / own.depth / wedges.slopes.step;
  const int left = static_cast<int>(std::floor(u));
  const int top = std::min(static_cast<int>(v), wedges.slopes.count - 2);
  const auto in_column = [&](int i) {
    if (i < 0 || i >= columns) return 0.0;
    return std::lerp(image[top * columns + i], image[(top + 1) * columns + i], v - top);
  };
  return std::max(weight, 0.0) * std::lerp(in_column(left), in_column(left + 1), u - left);
}

// A helix whose pixels are 1 mm wide at the axis.
struct Trial {
  Detector detector = Detector::flat;
  double feed = 35;
  double slice = 1;
  double radius = 60;
};

Wedges wedges_of(const Trial& trial) {
  const Circle circle{.source_to_axis = trial.radius,
                      .source_to_detector = 2 * trial.radius,
                      .pixel = {2, 2},
                      .angles = even_angles(10, 450),
                      .centre_offset_px = 1.3,
                      .row_offset_px = -2.4,
                      .detector = trial.detector,
                      .feed_per_turn = trial.feed};
  const Geometry scan = make_geometry(circle, 31, 53);
  return {scan, fit_helix(scan, {}, {0, 0, 1})};
}

// A little more than one block, which overhangs the detector. Its voxels shrink until they fit the
// shape's tile.
Grid grid_within(const DeviceInfo& device, const KernelShape& shape, const Wedges& wedges,
                 double slice) {
  const LaunchSettings& settings = shape.settings;
  const int depth = shape.by_columns() ? 3 : std::min(settings.group_y, 16) + 1;
  const std::array size{std::min(settings.group_x, 32) + 3, depth, settings.run + 3};
  if (!settings.uses_tiles()) return Grid::centred(size, {1, 0.7, slice}, {1, -2, 3});
  double width = 1;
  for (int attempt = 0; attempt < 200; ++attempt, width *= 0.9) {
    Grid grid = Grid::centred(size, {width, 0.7 * width, slice}, {13, -2, 3});
    if (shape.row_step < 0) {
      grid.origin = grid.position({0, 0, size[2] - 1.0});
      grid.axes[2].z = -1;
    }
    KernelShape needed = shape;
    const bool fits = size_tile(device, wedge_footprint({wedges, grid}, settings), needed).empty();
    if (needed.tile_columns > shape.tile_columns) continue;
    if (fits && needed.tile_rows <= shape.tile_rows) return grid;
    slice *= 0.9;
  }
  fail("no test fits its tile of {} x {} pixels", shape.tile_columns, shape.tile_rows);
}

// The batch is added twice, since the first launch on a slab ignores what that holds.
double wedge_error(Runtime& runtime, const KernelShape& shape, const Trial& trial) {
  const Wedges wedges = wedges_of(trial);
  const Grid grid = grid_within(runtime.info(), shape, wedges, trial.slice);
  const int depth = grid.size[1];
  const WedgeGeometry geometry(wedges, grid);
  const int views = wedges.angles.count;
  const std::size_t pixels = std::size_t{1} * geometry.sizes.columns * geometry.sizes.rows;
  const std::vector<float> images = ocl::jumbled_values(views * pixels);

  slabs::StageClock clock;
  Backprojector backprojector(runtime, shape, geometry.sizes, {0, geometry.sizes.rows}, clock);
  const ViewBatch batch{runtime.upload(laid_out(shape, backprojector.layout(), views, images)),
                        runtime.upload(geometry.views), views, geometry.slices_under({0, views})};
  DeviceSlab slab{runtime.upload(std::vector<float>(grid.voxels(), NAN)), {0, grid.size[2]}, -1};
  for (int launch = 0; launch < 2; ++launch) backprojector.add(batch, slab);

  std::vector<double> expected(grid.voxels(), slab.start);
  for (int i = 0; i < std::ssize(expected); ++i) {
    const int x = i % grid.size[0], y = i / grid.size[0] % depth, z = i / grid.size[0] / depth;
    const Vec3 point = grid.position({1.0 * x, 1.0 * y, 1.0 * z}) - wedges.helix.origin;
    for (int view = 0; view < views; ++view)
      expected[i] += 2 * gained_from(wedges, view, &images[view * pixels], point);
  }
  return ocl::worst_error(runtime.download<float>(slab.voxels, expected.size()), expected);
}

double worst_wedge_error(Runtime& runtime, const KernelShape& shape) {
  // The two sizes of voxel reach every size of window in view_by_lines.cl.
  std::vector<Trial> trials{{.slice = 1.1}, {Detector::curved, -50, 3.7}};
  // With little perspective, each of these takes one length of stretch in view_by_tile.cl.
  if (shape.row_step != 0) {
    for (const double slice : {0.97, 0.9, 0.75}) trials.push_back({.slice = slice, .radius = 3000});
  }
  double worst = 0;
  for (const Trial& trial : trials) worst = std::max(worst, wedge_error(runtime, shape, trial));
  return worst;
}

}  // namespace

ocl::KnownAnswer wedge_answer(Runtime& runtime, const KernelShape& shape) {
  return {.what = fmt::format("the {} kernel for helices", to_string(shape.settings.kernel)),
          .compile = [=, &runtime] { backprojection_kernel(runtime, shape); },
          // Texture units keep 8 bits of a position.
          .limit = shape.settings.uses_texture() ? 2e-2 : 1e-3,
          .error = [=, &runtime] { return worst_wedge_error(runtime, shape); }};
}

}  // namespace conecl::ct
