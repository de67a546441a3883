#include "reconstruction/ct/projectors/pair/panels.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "host/base/fail.hpp"
#include "reconstruction/ct/projectors/voxel_geometry.hpp"

namespace conecl::ct {
namespace {

using ThreeVectors = std::array<Vec3, 3>;

MatrixRow combined(double a, const MatrixRow& one, double b, const MatrixRow& other) {
  return {a * one.slope + b * other.slope, a * one.constant + b * other.constant};
}

Float4 four_floats(const Vec3& first, double last = 0) {
  return {static_cast<float>(first.x), static_cast<float>(first.y), static_cast<float>(first.z),
          static_cast<float>(last)};
}

// The rows of the inverse of the matrix that has these columns.
ThreeVectors inverse_rows(const ThreeVectors& m) {
  const double determinant = dot(cross(m[0], m[1]), m[2]);
  return {cross(m[1], m[2]) / determinant, cross(m[2], m[0]) / determinant,
          cross(m[0], m[1]) / determinant};
}

// Builds the panel of one view. Its matrices take a point in millimetres until the last step.
class PanelBuilder {
 public:
  PanelBuilder(const Geometry& geometry, const Grid& grid, std::size_t index)
      : geometry_(geometry), grid_(grid), view_(geometry.views[index]), index_(index) {
    for (int axis = 0; axis < 3; ++axis) steps_[axis] = grid.spacing[axis] * grid.axes[axis];
  }

  ViewPanel build() const {
    require_source_outside();
    for (const int axis : axes_by_preference()) {
      if (const auto own = detector_itself(axis)) return *own;
      if (const auto covering = covering_panel(axis)) return *covering;
    }
    fail("the rays of view {} spread too widely, or lie too far from its detector's normal",
         index_);
  }

 private:
  bool is_cone() const { return geometry_.beam == Beam::cone; }
  Vec3 central_ray() const { return view_.detector_centre - view_.source; }

  Vec3 in_voxels(const Vec3& millimetres) const {
    const ThreeVectors rows = inverse_rows(steps_);
    return {dot(rows[0], millimetres), dot(rows[1], millimetres), dot(rows[2], millimetres)};
  }

  void require_source_outside() const {
    if (!is_cone()) return;
    const Vec3 source = in_voxels(view_.source - grid_.centre());
    for (int axis = 0; axis < 3; ++axis) {
      if (std::abs(source[axis]) > grid_.size[axis] / 2.0 + 3) return;
    }
    fail(
        "the source of view {} lies in the volume, or within 3 voxels of it. Are the voxel's side "
        "and the distances both in millimetres?",
        index_);
  }

  // Rays should cross the lines of voxels, not run along them. z is the cheapest in memory.
  std::array<int, 3> axes_by_preference() const {
    const Vec3 ray = unit(in_voxels(central_ray()));
    const auto steepness = [&](int axis) {
      return axis == 2 && std::abs(ray.z) < 0.72 ? -1 : std::abs(ray[axis]);
    };
    std::array axes{2, 1, 0};
    std::ranges::stable_sort(axes, {}, steepness);
    return axes;
  }

  std::optional<ViewPanel> detector_itself(int axis) const {
    if (geometry_.detector == Detector::curved) return {};
    const ProjectionMatrix m = projection_matrix(geometry_, view_);
    const MatrixRow w{{m[8], m[9], m[10]}, m[11]};
    const MatrixRow u = combined(1, {{m[0], m[1], m[2]}, m[3]}, 0.5, w);
    const MatrixRow v = combined(1, {{m[4], m[5], m[6]}, m[7]}, 0.5, w);
    // A thousandth of a pixel across the detector.
    const double allowed = 1e-3 / std::max(geometry_.columns, geometry_.rows);
    for (const Vec3& slope : {u.slope, w.slope}) {
      if (std::abs(dot(slope, unit(steps_[axis]))) > allowed * norm(slope)) return {};
    }
    return ViewPanel{axis, false, geometry_.columns, geometry_.rows, argument({u, v, w}, axis)};
  }

  // A plane along the lines that faces the central ray, in a unit of its own.
  VoxelMatrix facing_plane(const Vec3& along, const Vec3& ahead) const {
    const Vec3 origin = is_cone() ? view_.source : view_.detector_centre;
    const auto from_origin = [&](const Vec3& slope) {
      return MatrixRow{slope, -dot(slope, origin)};
    };
    const MatrixRow u = from_origin(cross(along, ahead));
    if (is_cone()) return {u, from_origin(along), from_origin(ahead)};
    const double climb = dot(central_ray(), along) / dot(central_ray(), ahead);
    return {u, from_origin(along - climb * ahead), {{}, 1}};
  }

  // The columns of the matrix that takes the q of areas.cl to (u w, v w, w), and its two numbers.
  struct DetectorMap {
    ThreeVectors columns;
    double turn = 0;
    double row_shift = 0;

    Vec3 operator()(double column, double row) const {
      const double across = turn == 0 ? column : std::sin(turn * column) / turn;
      return across * columns[0] + (row + row_shift) * columns[1] +
             std::cos(turn * column) * columns[2];
    }
    Vec3 point(double column, double row) const {
      const Vec3 scaled = (*this)(column, row);
      return scaled / scaled.z;
    }
  };

  DetectorMap detector_on(const VoxelMatrix& m) const {
    const auto of_step = [&](const Vec3& step) {
      return Vec3{dot(m.u.slope, step), dot(m.v.slope, step), dot(m.w.slope, step)};
    };
    const Vec3 centre = view_.detector_centre;
    DetectorMap map{{of_step(view_.column_step),
                     of_step(view_.row_step),
                     {m.u(centre), m.v(centre), m.w(centre)}}};
    if (geometry_.detector == Detector::flat) return map;
    map.row_shift = dot(central_ray(), view_.row_step) / dot(view_.row_step, view_.row_step);
    const Vec3 radius = central_ray() - map.row_shift * view_.row_step;
    map.columns[2] = of_step(radius);
    map.turn = norm(view_.column_step) / norm(radius);
    return map;
  }

  struct Bounds {
    Vec3 low, high;
  };

  // Nothing if a ray runs nearly along the plane, which would have to be vast.
  std::optional<Bounds> outline(const DetectorMap& map) const {
    constexpr double far = std::numeric_limits<double>::infinity();
    Bounds bounds{{far, far, 0}, {-far, -far, 0}};
    const int pieces = map.turn == 0 ? 1 : 32;
    for (int i = 0; i <= pieces; ++i) {
      for (const double side : {-0.5, 0.5}) {
        const Vec3 ray = map((1.0 * i / pieces - 0.5) * geometry_.columns, side * geometry_.rows);
        if (is_cone() && !(ray.z > norm(ray) / 8)) return {};
        for (int k = 0; k < 2; ++k) {
          bounds.low[k] = std::min(bounds.low[k], ray[k] / ray.z);
          bounds.high[k] = std::max(bounds.high[k], ray[k] / ray.z);
        }
      }
    }
    // A curved edge bulges between the samples.
    const double bulge = map.turn == 0 ? 0 : 0.002 * norm(bounds.high - bounds.low);
    return Bounds{bounds.low - Vec3{bulge, bulge, 0}, bounds.high + Vec3{bulge, bulge, 0}};
  }

  // Cells smaller than both voxels and pixels keep the resampling from adding much blur.
  Vec3 cell_size(const VoxelMatrix& m, const DetectorMap& map, int axis) const {
    const Vec3 by_column = map.point(0.5, 0) - map.point(-0.5, 0);
    const Vec3 by_row = map.point(0, 0.5) - map.point(0, -0.5);
    const double area = std::abs(cross(by_column, by_row).z);
    const Vec3 pixel{area / std::hypot(by_column.y, by_row.y),
                     area / std::hypot(by_column.x, by_row.x), 0};
    const std::array<int, 3> order = panel_axes(axis);
    const double depth = std::max(std::abs(m.w(grid_.centre())), 1e-300);
    const Vec3 voxel{std::hypot(dot(m.u.slope, steps_[order[0]]), dot(m.u.slope, steps_[order[1]])),
                     std::abs(dot(m.v.slope, steps_[axis])), 0};
    return {std::clamp(0.7 * voxel.x / depth, pixel.x / 2, pixel.x),
            std::clamp(0.7 * voxel.y / depth, pixel.y / 2, pixel.y), 0};
  }

  std::optional<ViewPanel> covering_panel(int axis) const {
    const Vec3 along = unit(steps_[axis]);
    const Vec3 ahead = central_ray() - dot(central_ray(), along) * along;
    if (!(norm(ahead) > norm(central_ray()) / 8)) return {};
    VoxelMatrix m = facing_plane(along, unit(ahead));
    const std::optional<Bounds> bounds = outline(detector_on(m));
    if (!bounds) return {};
    const Vec3 cell = cell_size(m, detector_on(m), axis);
    const double columns = std::ceil((bounds->high.x - bounds->low.x) / cell.x + 0.02);
    const double rows = std::ceil((bounds->high.y - bounds->low.y) / cell.y + 0.02);
    if (!(columns * rows < 1 << 30)) return {};
    m.u = combined(1 / cell.x, m.u, 0.01 - bounds->low.x / cell.x, m.w);
    m.v = combined(1 / cell.y, m.v, 0.01 - bounds->low.y / cell.y, m.w);
    return ViewPanel{axis,
                     true,
                     static_cast<int>(columns),
                     static_cast<int>(rows),
                     argument(m, axis),
                     area_map(detector_on(m))};
  }

  AreaMap area_map(DetectorMap map) const {
    const double depth = map.columns[2].z;
    for (Vec3& column : map.columns) column = column / depth;
    const double curved = map.turn * map.turn * (geometry_.rows / 2.0 + std::abs(map.row_shift));
    AreaMap made{.turn = static_cast<float>(map.turn),
                 .row_shift = static_cast<float>(map.row_shift),
                 .margin = static_cast<float>(0.002 + curved)};
    const ThreeVectors inverse = inverse_rows(map.columns);
    for (int i = 0; i < 3; ++i) {
      made.to_panel[i] = four_floats({map.columns[0][i], map.columns[1][i], map.columns[2][i]});
      made.to_detector[i] = four_floats(inverse[i]);
    }
    return made;
  }

  PanelArgument argument(const VoxelMatrix& m, int axis) const {
    const std::array<int, 3> order = panel_axes(axis);
    const ThreeVectors steps{steps_[order[0]], steps_[order[1]], steps_[order[2]]};
    // Depth counts in voxels, so that floats hold a scene of any size.
    const double scale = is_cone() ? 1 / norm(steps[0]) : 1;
    const auto slopes = [&](const MatrixRow& row, double along_lines) {
      return scale * Vec3{dot(row.slope, steps[0]), dot(row.slope, steps[1]),
                          along_lines * dot(row.slope, steps[2])};
    };
    const Vec3 u = slopes(m.u, 0);
    const Vec3 v = slopes(m.v, 1);
    const Vec3 w = slopes(m.w, 0);
    const auto in_millimetres = [&](const Vec3& d) {
      return four_floats((d.x * steps[0] + d.y * steps[1] + d.z * steps[2]) / v.z);
    };
    const Vec3 middle = grid_.centre();
    // A ray lies in the planes of its column and of its row.
    return {four_floats(u, scale * m.u(middle)), four_floats(v, scale * m.v(middle)),
            four_floats(w, scale * m.w(middle)), in_millimetres(cross(u, v)),
            in_millimetres(cross(v, w)),         in_millimetres(cross(w, u))};
  }

  const Geometry& geometry_;
  const Grid& grid_;
  const View& view_;
  std::size_t index_;
  ThreeVectors steps_;  // From one voxel to the next.
};

}  // namespace

std::vector<ViewPanel> panels_of(const Geometry& geometry, const Grid& grid) {
  validate(geometry);
  validate(grid);
  if (std::int64_t{geometry.columns} * geometry.rows >= 1 << 30)
    fail("a view of {} x {} pixels is too large to project", geometry.columns, geometry.rows);
  std::vector<ViewPanel> panels;
  panels.reserve(geometry.views.size());
  for (std::size_t i = 0; i < geometry.views.size(); ++i)
    panels.push_back(PanelBuilder(geometry, grid, i).build());
  return panels;
}

}  // namespace conecl::ct
