#include "reconstruction/ct/geometry/orbit.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>

#include "reconstruction/ct/geometry/angles.hpp"

namespace conecl::ct {
namespace {

// The slopes (a, b) of the least-squares plane z = a x + b y + c. The mean x and y must be 0.
std::array<double, 2> fit_slopes(const std::vector<Vec3>& points) {
  Vec3 x;  // The sums of x x, x y and x z.
  Vec3 y;  // Likewise for y.
  for (const Vec3& p : points) {
    x = x + p.x * p;
    y = y + p.y * p;
  }
  const double determinant = x.x * y.y - x.y * x.y;
  return {(x.z * y.y - y.z * x.y) / determinant, (y.z * x.x - x.z * x.y) / determinant};
}

// Two unit vectors across `axis`. For z they are -y and x, so that angles are the scan file's.
std::array<Vec3, 2> across(const Vec3& axis) {
  const Vec3 guide = std::abs(axis.y) < 0.9 ? Vec3{0, -1, 0} : Vec3{0, 0, 1};
  const Vec3 first = unit(guide - dot(guide, axis) * axis);
  return {first, cross(axis, first)};
}

std::optional<Vec3> plane_normal(const std::vector<Vec3>& offsets) {
  const auto farthest_by = [&](const auto& measure) {
    return std::ranges::max(offsets, {}, measure);
  };
  const Vec3 far = farthest_by([](const Vec3& p) { return norm(p); });
  const Vec3 rough = cross(far, farthest_by([&](const Vec3& p) { return norm(cross(far, p)); }));
  if (!(norm(rough) > 1e-6 * dot(far, far)) || norm(far) < 1e-6) return std::nullopt;
  const Vec3 up = unit(rough);
  const auto [first, second] = across(up);
  std::vector<Vec3> heights;
  heights.reserve(offsets.size());
  for (const Vec3& p : offsets) heights.push_back({dot(p, first), dot(p, second), dot(p, up)});
  const auto [a, b] = fit_slopes(heights);
  const Vec3 normal = unit(up - a * first - b * second);
  return normal.z < 0 ? -normal : normal;
}

// On a circle about (a, b), (x^2 + y^2) / 2 is the plane a x + b y + c.
Vec3 circle_centre(const std::vector<Vec3>& offsets, const Vec3& axis) {
  const auto [first, second] = across(axis);
  std::vector<Vec3> lifted;
  for (const Vec3& p : offsets) {
    const double x = dot(p, first);
    const double y = dot(p, second);
    lifted.push_back({x, y, (x * x + y * y) / 2});
  }
  const auto [a, b] = fit_slopes(lifted);
  return a * first + b * second;
}

// A point of each view, as its offset from their mean.
struct Cloud {
  Vec3 mean;
  std::vector<Vec3> offsets;

  template <typename PointOf>
  Cloud(const Geometry& geometry, const PointOf& point_of) {
    const double count = geometry.views.size();
    for (const View& view : geometry.views) mean = mean + std::invoke(point_of, view) / count;
    for (const View& view : geometry.views) offsets.push_back(std::invoke(point_of, view) - mean);
  }

  // How far the points leave the plane across `normal`, as a share of their reach.
  double flatness(const Vec3& normal) const {
    double height = 0;
    double reach = 0;
    for (const Vec3& p : offsets) {
      height = std::max(height, std::abs(dot(p, normal)));
      reach = std::max(reach, norm(p));
    }
    return height / reach;
  }
};

// Any axis inside the sources' path serves, but only one that stays on the detector is of use. This
// is the shift that keeps it at the steadiest distance from the central rays, if that is a large
// one.
Vec3 shift_to_isocentre(const Orbit& circle, const Geometry& geometry) {
  const auto [first, second] = across(circle.axis);
  const double count = geometry.views.size();
  std::vector<Vec3> misses;  // The direction across each central ray, and the axis's distance.
  Vec3 mean;
  double field = 0;
  for (const View& view : geometry.views) {
    const Vec3 ray = view.detector_centre - view.source;
    const Vec3 aside = unit(cross(ray, circle.axis));
    misses.push_back(
        {dot(aside, first), dot(aside, second), dot(aside, view.source - circle.centre)});
    mean = mean + misses.back() / count;
    field += (geometry.columns * std::abs(dot(view.column_step, aside)) +
              geometry.rows * std::abs(dot(view.row_step, aside))) *
             norm(view.source - circle.centre) / norm(ray) / count;
  }
  for (Vec3& miss : misses) miss = miss - mean;
  const auto [a, b] = fit_slopes(misses);
  double before = 0;
  double after = 0;
  for (const Vec3& miss : misses) {
    before += miss.z * miss.z / count;
    after += std::pow(miss.z - a * miss.x - b * miss.y, 2) / count;
  }
  const bool matters = std::sqrt(before) > 0.08 * field && after < 0.1 * before;
  return matters ? a * first + b * second : Vec3{};
}

Orbit orbit_about(const std::optional<Vec3>& axis, const Cloud& sources, const Geometry& geometry) {
  Orbit orbit{.centre = {0, 0, sources.mean.z}, .axis = {0, 0, 1}};
  if (axis) orbit = {sources.mean + circle_centre(sources.offsets, *axis), *axis};
  if (axis) orbit.centre = orbit.centre + shift_to_isocentre(orbit, geometry);
  const auto [first, second] = across(orbit.axis);
  double lowest = 0;
  double highest = 0;
  for (const View& view : geometry.views) {
    const Vec3 p = view.source - orbit.centre;
    orbit.radius += std::hypot(dot(p, first), dot(p, second)) / geometry.views.size();
    orbit.angles.push_back(within_turn(std::atan2(dot(p, second), dot(p, first))));
    lowest = std::min(lowest, dot(p, orbit.axis));
    highest = std::max(highest, dot(p, orbit.axis));
  }
  orbit.thickness = highest - lowest;
  return orbit;
}

Vec3 beam_of(const View& view) { return unit(view.detector_centre - view.source); }

// From a view's source to the axis. For a parallel beam only its direction means anything.
Vec3 toward_axis(const Orbit& orbit, const View& view) {
  const Vec3 inward = orbit.beam == Beam::cone ? orbit.centre - view.source : beam_of(view);
  return inward - dot(inward, orbit.axis) * orbit.axis;
}

// Parallel rays fix only the axis's direction. It passes through the origin, unless the detector
// clearly keeps its distance from another line.
Vec3 point_on_axis(const Orbit& orbit, const Geometry& geometry) {
  const auto [first, second] = across(orbit.axis);
  const Cloud misses(geometry, [&, first = first, second = second](const View& view) {
    const Vec3 aside = unit(cross(beam_of(view), orbit.axis));
    return Vec3{dot(aside, first), dot(aside, second), dot(aside, view.detector_centre)};
  });
  const auto [a, b] = fit_slopes(misses.offsets);
  double before = 0;
  double after = 0;
  for (const Vec3& miss : misses.offsets) {
    before += miss.z * miss.z;
    after += std::pow(miss.z - a * miss.x - b * miss.y, 2);
  }
  return after < 0.1 * before ? a * first + b * second : Vec3{};
}

Orbit parallel_orbit(const Geometry& geometry) {
  const std::optional<Vec3> axis = plane_normal(Cloud(geometry, beam_of).offsets);
  const View& any = geometry.views.front();
  const double field =
      geometry.columns * norm(any.column_step) + geometry.rows * norm(any.row_step);
  Orbit orbit{.axis = axis.value_or(Vec3{0, 0, 1}), .radius = 1e6 * field, .beam = Beam::parallel};
  if (axis) orbit.centre = point_on_axis(orbit, geometry);
  const auto [first, second] = across(orbit.axis);
  std::vector<double> heights;
  for (const View& view : geometry.views) {
    const Vec3 out = -beam_of(view);
    orbit.angles.push_back(within_turn(std::atan2(dot(out, second), dot(out, first))));
    const ViewFrame frame = frame_of(orbit, view);
    heights.push_back(frame.height + frame.ray.z);
  }
  const auto [lowest, highest] = std::ranges::minmax(heights);
  orbit.centre = orbit.centre + std::midpoint(lowest, highest) * orbit.axis;
  orbit.thickness = highest - lowest;
  return orbit;
}

}  // namespace

Orbit fit_circle(const Geometry& geometry) {
  if (geometry.beam == Beam::parallel) return parallel_orbit(geometry);
  const Cloud sources(geometry, &View::source);
  return orbit_about(plane_normal(sources.offsets), sources, geometry);
}

// Moving source and detector together, as a helix does, leaves the rays between them turning in one
// plane. The sources tell the axis better where they too lie in one.
Orbit find_orbit(const Geometry& geometry) {
  if (geometry.beam == Beam::parallel) return parallel_orbit(geometry);
  const Cloud sources(geometry, &View::source);
  const Cloud rays(geometry, [](const View& view) { return view.source - view.detector_centre; });
  const std::optional<Vec3> of_sources = plane_normal(sources.offsets);
  const std::optional<Vec3> of_rays = plane_normal(rays.offsets);
  const bool travels =
      of_sources && of_rays &&
      sources.flatness(*of_sources) > std::max(0.0025, 10 * rays.flatness(*of_rays));
  return orbit_about(travels ? of_rays : of_sources, sources, geometry);
}

Vec3 ViewFrame::ray_to(double column, double row) const {
  if (detector == Detector::curved) return tangent_at(column).ray + row * row_step;
  return ray + column * column_step + row * row_step;
}

ViewFrame ViewFrame::tangent_at(double column) const {
  const Vec3 spoke = cylinder_radius();
  const double per_column = norm(column_step) / norm(spoke);
  const double turn = column * per_column;
  ViewFrame flat = *this;
  flat.ray = ray + (std::cos(turn) - 1) * spoke + std::sin(turn) / per_column * column_step;
  flat.column_step = std::cos(turn) * column_step - std::sin(turn) * per_column * spoke;
  flat.detector = Detector::flat;
  return flat;
}

double ViewFrame::fan_angle(double column, double row) const {
  const Vec3 direction = ray_to(column, row);
  return std::atan2(direction.y, direction.x);
}

double ViewFrame::column_at(double fan, double row) const {
  const double slope = std::tan(fan);
  const auto aside = [&](const Vec3& v) { return v.y - slope * v.x; };
  const Vec3 middle = ray_to(0, row);
  if (detector == Detector::flat) return -aside(middle) / aside(column_step);
  // At the turn t along the row, the ray passes by a cos t + b sin t + c.
  const Vec3 spoke = cylinder_radius();
  const double per_column = norm(column_step) / norm(spoke);
  const double a = aside(spoke);
  const double b = aside(column_step) / per_column;
  const double c = aside(middle - spoke);
  return -(std::atan(a / b) + std::asin(c / std::copysign(std::hypot(a, b), b))) / per_column;
}

double ViewFrame::height_at_axis(double row) const {
  const Vec3 through_axis = ray_to(column_at(0, row), row);
  return height + radius * through_axis.z / through_axis.x;
}

double ViewFrame::elevation() const {
  const Vec3 through_axis = ray_to(column_at(0), 0);
  return std::atan(-through_axis.z / through_axis.x);
}

bool ViewFrame::is_laminography() const {
  const Vec3 normal = cross(column_step, row_step);
  const double tilt =
      std::atan(-normal.z / std::copysign(std::hypot(normal.x, normal.y), normal.x));
  return std::abs(tilt) > radians(9.9) && std::abs(elevation() - tilt) < std::abs(tilt) / 2;
}

double ViewFrame::magnification() const {
  if (beam == Beam::parallel) return 1;
  if (detector == Detector::curved) return tangent_at(column_at(0)).magnification();
  const Vec3 normal = cross(column_step, row_step);
  // The object lies where the slanting beam crosses the axis, and not level with the source.
  if (is_laminography()) {
    const double slope = normal.z / normal.x;
    return dot(normal, ray) / (normal.x * radius * (1 + slope * slope));
  }
  return dot(normal, ray) / (normal.x * radius);
}

ViewFrame frame_of(const Orbit& orbit, const View& view, Detector detector) {
  const Vec3 to_axis = toward_axis(orbit, view);
  const Vec3 inward = unit(to_axis);
  const Vec3 onward = cross(inward, orbit.axis);
  const auto seen = [&](const Vec3& v) {
    return Vec3{dot(v, inward), dot(v, onward), dot(v, orbit.axis)};
  };
  ViewFrame frame{.radius = norm(to_axis),
                  .ray = seen(view.detector_centre - view.source),
                  .column_step = seen(view.column_step),
                  .row_step = seen(view.row_step),
                  .height = dot(view.source - orbit.centre, orbit.axis),
                  .beam = orbit.beam,
                  .detector = detector};
  if (orbit.beam == Beam::cone) return frame;
  // The detector slides along the beam to the axis, and the source far back.
  const double slope = frame.ray.z / frame.ray.x;
  const Vec3 centre = seen(view.detector_centre - orbit.centre);
  frame.radius = orbit.radius;
  frame.ray = {orbit.radius, centre.y, slope * orbit.radius};
  frame.height = centre.z - slope * centre.x - frame.ray.z;
  return frame;
}

View view_of(const Orbit& orbit, const View& like, const ViewFrame& frame) {
  const Vec3 inward = unit(toward_axis(orbit, like));
  const Vec3 onward = cross(inward, orbit.axis);
  const auto placed = [&](const Vec3& v) { return v.x * inward + v.y * onward + v.z * orbit.axis; };
  View view{like.source, like.source + placed(frame.ray), placed(frame.column_step),
            placed(frame.row_step)};
  if (orbit.beam == Beam::cone) return view;
  view.detector_centre = orbit.centre + placed(frame.ray + Vec3{-frame.radius, 0, frame.height});
  view.source = view.detector_centre + (like.source - like.detector_centre);
  return view;
}

LevelView level_view(const Orbit& orbit, const Geometry& geometry, const View& view) {
  ViewFrame frame = frame_of(orbit, view, geometry.detector);
  if (!frame.is_sideways()) return {frame, geometry.columns, geometry.rows};
  std::swap(frame.column_step, frame.row_step);
  return {frame, geometry.rows, geometry.columns};
}

ViewFrame mean_frame(const Orbit& orbit, const Geometry& geometry) {
  const double count = geometry.views.size();
  ViewFrame mean{.beam = geometry.beam, .detector = geometry.detector};
  for (const View& view : geometry.views) {
    ViewFrame frame = frame_of(orbit, view);
    // Mirrored views would cancel the others.
    if (dot(frame.column_step, mean.column_step) < 0) frame.column_step = -frame.column_step;
    if (dot(frame.row_step, mean.row_step) < 0) frame.row_step = -frame.row_step;
    mean.radius += frame.radius / count;
    mean.height += frame.height / count;
    mean.ray = mean.ray + frame.ray / count;
    mean.column_step = mean.column_step + frame.column_step / count;
    mean.row_step = mean.row_step + frame.row_step / count;
  }
  return mean;
}

}  // namespace conecl::ct
