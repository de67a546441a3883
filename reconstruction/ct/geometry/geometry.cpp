#include <algorithm>
#include <conecl/geometry.hpp>
#include <conecl/grid.hpp>

#include "host/base/fail.hpp"
#include "host/base/text.hpp"
#include "reconstruction/ct/geometry/angles.hpp"

namespace conecl {
namespace {

constexpr std::array<std::string_view, 2> beam_names{"cone", "parallel"};
constexpr std::array<std::string_view, 2> detector_names{"flat", "curved"};

void require_finite(std::string_view name, double value, std::string_view meaning) {
  if (!std::isfinite(value)) fail("{} is {}, not {}", name, value, meaning);
}

void require_length(std::string_view name, double millimetres) {
  if (!(millimetres > 0) || !std::isfinite(millimetres)) {
    fail("{} is {}, but must be a length above 0 in millimetres", name, millimetres);
  }
}

void require_on_detector(std::string_view name, double offset, int pixels, std::string_view unit) {
  if (!(std::abs(offset) <= pixels / 2.0)) {
    fail(
        "{} is {}, which is off a detector of {} {}. It counts pixels from the detector's middle, "
        "so it lies within +-{}",
        name, offset, pixels, unit, pixels / 2.0);
  }
}

void require_view_count(long long views) {
  if (views < 1 || views > max_views) {
    fail("a scan of {} views is impossible: it must have from 1 to {}", views, max_views);
  }
}

void require_detector_size(int columns, int rows) {
  if (columns < 1 || rows < 1 || columns > max_side || rows > max_side) {
    fail("a detector of {} x {} pixels is impossible: each side must be from 1 to {}", columns,
         rows, max_side);
  }
}

void require_distances(const Circle& circle) {
  require_length("source_to_axis", circle.source_to_axis);
  require_length("source_to_detector", circle.source_to_detector);
  if (circle.source_to_detector < circle.source_to_axis) {
    fail(
        "source_to_detector ({} mm) is less than source_to_axis ({} mm), which puts the detector "
        "between source and object. Both are measured from the source; are they swapped?",
        circle.source_to_detector, circle.source_to_axis);
  }
}

// The part of the ray to a curved detector's centre that is the cylinder's radius.
Vec3 radius_of(const View& view) {
  const Vec3 ray = view.detector_centre - view.source;
  const Vec3 along = unit(view.row_step);
  return ray - dot(ray, along) * along;
}

View view_at(const Circle& circle, double angle, double height) {
  const double elevation = ct::radians(circle.elevation_deg);
  const Vec3 up{0, 0, 1};
  const Vec3 out{std::sin(angle), -std::cos(angle), 0};
  const Vec3 outward = std::cos(elevation) * out + std::sin(elevation) * up;
  const Vec3 level{std::cos(angle), std::sin(angle), 0};
  const Vec3 down = std::sin(elevation) * out - std::cos(elevation) * up;
  const double roll = ct::radians(circle.roll_deg);
  const Vec3 across = std::cos(roll) * level + std::sin(roll) * down;
  const Vec3 moved = circle.axis_offset * level + height * up;
  View view;
  view.source = circle.source_to_axis * outward + moved;
  view.column_step = circle.pixel[0] * across;
  view.row_step = circle.pixel[1] * (std::cos(roll) * down - std::sin(roll) * level);
  const Vec3 aside = circle.centre_offset_px * view.column_step;
  const Vec3 lower = circle.row_offset_px * view.row_step;
  if (circle.beam == Beam::parallel) {
    view.detector_centre = moved - aside - lower;
    view.source = view.detector_centre + circle.pixel[0] * outward;
  } else {
    view.detector_centre = view.source - circle.source_to_detector * outward - aside - lower;
  }
  return view;
}

// Angles that start again at each turn would stack every turn of a helix at one height.
void require_unwrapped(const std::vector<double>& angles) {
  const auto [lowest, highest] = std::ranges::minmax(angles);
  double turned = 0;
  double travelled = 0;
  std::size_t jump = 0;
  for (std::size_t i = 1; i < angles.size(); ++i) {
    const double step = std::remainder(angles[i] - angles[i - 1], 360);
    turned += step;
    travelled += std::abs(step);
    if (jump == 0 && std::abs(angles[i] - angles[i - 1]) > 270) jump = i;
  }
  if (jump > 0 && angles.size() > 4 && highest - lowest <= 360 &&
      std::abs(turned) > 0.9 * travelled) {
    fail(
        "the angles jump from {} to {} at view {}, but with feed_per_turn they give each view's "
        "height, so they must count on from one turn to the next",
        angles[jump - 1], angles[jump], jump);
  }
}

// The detector is put through the origin, across the rays.
View parallel_view(const ProjectionMatrix& m, int columns, int rows) {
  const Vec3 u = Vec3{m[0], m[1], m[2]} / m[11];
  const Vec3 v = Vec3{m[4], m[5], m[6]} / m[11];
  const Vec3 ray = unit(cross(u, v));
  const double determinant = norm(cross(u, v));
  const Vec3 column = cross(v, ray) / determinant;
  const Vec3 row = cross(ray, u) / determinant;
  const Vec3 centre =
      ((columns - 1) / 2.0 - m[3] / m[11]) * column + ((rows - 1) / 2.0 - m[7] / m[11]) * row;
  return {centre - norm(column) * ray, centre, column, row};
}

void require_cylinder(const Geometry& geometry, std::size_t index) {
  const View& view = geometry.views[index];
  const Vec3 radius = radius_of(view);
  if (!(norm(cross(unit(view.column_step), unit(cross(radius, view.row_step)))) < 1e-3)) {
    fail(
        "the column step of view {} is no tangent of a curved detector: it must be at right angles "
        "to the row step and to the ray to the detector's centre",
        index);
  }
  const double span = geometry.columns * norm(view.column_step) / norm(radius);
  if (!(span < ct::radians(120))) {
    fail(
        "the curved detector of view {} spans {:.0f} degrees, and the limit is 120. Are pixel and "
        "source_to_detector both in millimetres?",
        index, ct::degrees(span));
  }
}

}  // namespace

std::string_view to_string(Beam beam) { return beam_names.at(static_cast<int>(beam)); }
std::string_view to_string(Detector detector) {
  return detector_names.at(static_cast<int>(detector));
}
Beam parse_beam(std::string_view name) {
  return static_cast<Beam>(choose("beam", name, beam_names));
}
Detector parse_detector(std::string_view name) {
  return static_cast<Detector>(choose("detector", name, detector_names));
}

Vec3 Geometry::pixel_position(const View& view, double column, double row) const {
  const double across = column - (columns - 1) / 2.0;
  const Vec3 down = (row - (rows - 1) / 2.0) * view.row_step;
  if (detector == Detector::flat) return view.detector_centre + across * view.column_step + down;
  const Vec3 radius = radius_of(view);
  const double turn = across * norm(view.column_step) / norm(radius);
  return view.detector_centre + (std::cos(turn) - 1) * radius +
         std::sin(turn) * norm(radius) * unit(view.column_step) + down;
}

std::vector<double> even_angles(int views, double arc, double first_angle) {
  require_view_count(views);
  std::vector<double> angles(views);
  for (int i = 0; i < views; ++i) angles[i] = first_angle + i * arc / views;
  return angles;
}

Geometry make_geometry(const Circle& circle, int columns, int rows) {
  require_detector_size(columns, rows);
  if (circle.beam == Beam::cone) require_distances(circle);
  for (const double pitch : circle.pixel) require_length("pixel", pitch);
  require_on_detector("centre_offset_px", circle.centre_offset_px, columns, "columns");
  require_on_detector("row_offset_px", circle.row_offset_px, rows, "rows");
  require_finite("roll_deg", circle.roll_deg, "an angle");
  if (!(std::abs(circle.elevation_deg) < 90))
    fail("elevation_deg is {}, but must lie between -90 and 90", circle.elevation_deg);
  require_finite("feed_per_turn", circle.feed_per_turn, "a length");
  require_finite("axis_offset", circle.axis_offset, "a length");
  require_finite("middle_angle", circle.middle_angle.value_or(0), "an angle");
  require_view_count(std::ssize(circle.angles));
  for (std::size_t i = 0; i < circle.angles.size(); ++i) {
    if (!std::isfinite(circle.angles[i])) fail("the angle of view {} is {}", i, circle.angles[i]);
  }
  if (circle.feed_per_turn != 0 && !circle.middle_angle) require_unwrapped(circle.angles);

  const double middle =
      circle.middle_angle.value_or((circle.angles.front() + circle.angles.back()) / 2);
  Geometry geometry{columns, rows, {}, circle.beam};
  for (const double angle : circle.angles) {
    geometry.views.push_back(
        view_at(circle, ct::radians(angle), circle.feed_per_turn * (angle - middle) / 360));
  }
  if (circle.detector == Detector::curved) return curved(std::move(geometry));
  validate(geometry);
  return geometry;
}

Geometry curved(Geometry flat) {
  if (flat.detector == Detector::curved) fail("the detector is curved already");
  validate(flat);
  for (View& view : flat.views) {
    const Vec3 radius = radius_of(view);
    const Vec3 across = unit(view.column_step);
    const Vec3 normal = radius - dot(radius, across) * across;
    const double turn = dot(radius, across) / norm(normal);
    view.detector_centre = view.detector_centre - radius + std::cos(turn) * normal +
                           std::sin(turn) * norm(normal) * across;
    view.column_step =
        norm(view.column_step) * (std::cos(turn) * across - std::sin(turn) * unit(normal));
  }
  flat.detector = Detector::curved;
  validate(flat);
  return flat;
}

Geometry make_geometry(std::span<const ProjectionMatrix> matrices, double column_pitch, int columns,
                       int rows) {
  require_length("pixel", column_pitch);
  const auto is_parallel = [](const ProjectionMatrix& m) {
    return m[8] == 0 && m[9] == 0 && m[10] == 0 && m[11] != 0;
  };
  Geometry geometry{columns, rows};
  if (std::ranges::all_of(matrices, is_parallel)) geometry.beam = Beam::parallel;
  for (const ProjectionMatrix& m : matrices) {
    if (geometry.beam == Beam::parallel) {
      geometry.views.push_back(parallel_view(m, columns, rows));
      continue;
    }
    const Vec3 u{m[0], m[1], m[2]};
    const Vec3 v{m[4], m[5], m[6]};
    const Vec3 w{m[8], m[9], m[10]};
    const double determinant = dot(cross(u, v), w);
    if (!(std::abs(determinant) > 1e-12 * norm(u) * norm(v) * norm(w)) || m[11] == 0) {
      fail("the matrix of view {} is not a cone-beam projection; is it 3x4, written row by row?",
           geometry.views.size());
    }
    // The columns of the inverse: one column on, one row on, and the ray to pixel (0, 0).
    const Vec3 column = cross(v, w) / determinant;
    const Vec3 row = cross(w, u) / determinant;
    const Vec3 corner = cross(u, v) / determinant;
    const double scale = std::copysign(column_pitch / norm(column), m[11]);
    const Vec3 source = -(m[3] * column + m[7] * row + m[11] * corner);
    const Vec3 middle = corner + (columns - 1) / 2.0 * column + (rows - 1) / 2.0 * row;
    geometry.views.push_back({source, source + scale * middle, scale * column, scale * row});
  }
  validate(geometry);
  return geometry;
}

ProjectionMatrix projection_matrix(const Geometry& geometry, const View& view) {
  if (geometry.detector == Detector::curved) fail("no matrix describes a curved detector");
  const bool is_cone = geometry.beam == Beam::cone;
  const Vec3 corner = geometry.pixel_position(view, 0, 0);
  const Vec3 start = geometry.ray_start(view, corner);
  const Vec3 ray = is_cone ? corner - start : view.detector_centre - view.source;
  const Vec3 normal = cross(view.column_step, view.row_step);
  const double scale =
      is_cone ? std::copysign(1 / norm(normal), dot(normal, ray)) : 1 / dot(normal, ray);
  const std::array rows{scale * cross(view.row_step, ray), scale * cross(ray, view.column_step),
                        is_cone ? scale * normal : Vec3{}};
  ProjectionMatrix matrix{};
  for (std::size_t r = 0; r < 3; ++r) {
    for (int axis = 0; axis < 3; ++axis) matrix[4 * r + axis] = rows[r][axis];
    matrix[4 * r + 3] = -dot(rows[r], start);
  }
  if (!is_cone) matrix[11] = 1;
  return matrix;
}

void validate(const Geometry& geometry) {
  require_detector_size(geometry.columns, geometry.rows);
  require_view_count(std::ssize(geometry.views));
  if (geometry.beam == Beam::parallel && geometry.detector == Detector::curved)
    fail("a parallel beam cannot have a curved detector, which curves about a source");
  for (std::size_t i = 0; i < geometry.views.size(); ++i) {
    const auto& [source, centre, column_step, row_step] = geometry.views[i];
    if (!is_finite(source + centre + column_step + row_step)) {
      fail("the geometry of view {} holds a value that is not a finite number", i);
    }
    const Vec3 normal = cross(column_step, row_step);
    if (!(norm(normal) > 0.1 * norm(column_step) * norm(row_step))) {
      fail("the column step and row step of view {} are zero or nearly parallel", i);
    }
    if (!(std::abs(dot(unit(normal), centre - source)) > 1e-3 * norm(centre - source))) {
      fail(
          "the source of view {} lies in the plane of its detector. The order is source, detector "
          "centre, column step, row step",
          i);
    }
    if (geometry.detector == Detector::curved) require_cylinder(geometry, i);
  }
}

}  // namespace conecl
