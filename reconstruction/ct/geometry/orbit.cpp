#include "reconstruction/ct/geometry/orbit.hpp"

#include <algorithm>
#include <functional>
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

Vec3 toward_axis(const Orbit& orbit, const Vec3& point) {
  const Vec3 to_centre = orbit.centre - point;
  return to_centre - dot(to_centre, orbit.axis) * orbit.axis;
}

}  // namespace

Orbit fit_circle(const Geometry& geometry) {
  const Cloud sources(geometry, &View::source);
  return orbit_about(plane_normal(sources.offsets), sources, geometry);
}

// Moving source and detector together, as a helix does, leaves the rays between them turning in one
// plane. The sources tell the axis better where they too lie in one.
Orbit find_orbit(const Geometry& geometry) {
  const Cloud sources(geometry, &View::source);
  const Cloud rays(geometry, [](const View& view) { return view.source - view.detector_centre; });
  const std::optional<Vec3> of_sources = plane_normal(sources.offsets);
  const std::optional<Vec3> of_rays = plane_normal(rays.offsets);
  const bool travels =
      of_sources && of_rays &&
      sources.flatness(*of_sources) > std::max(0.0025, 10 * rays.flatness(*of_rays));
  return orbit_about(travels ? of_rays : of_sources, sources, geometry);
}

double ViewFrame::fan_angle(double column, double row) const {
  const Vec3 direction = ray_to(column, row);
  return std::atan2(direction.y, direction.x);
}

double ViewFrame::column_at(double fan, double row) const {
  const double slope = std::tan(fan);
  const Vec3 middle = ray_to(0, row);
  return (slope * middle.x - middle.y) / (column_step.y - slope * column_step.x);
}

double ViewFrame::magnification() const {
  const Vec3 normal = cross(column_step, row_step);
  return dot(normal, ray) / (normal.x * radius);
}

ViewFrame frame_of(const Orbit& orbit, const View& view) {
  const Vec3 to_axis = toward_axis(orbit, view.source);
  const Vec3 inward = unit(to_axis);
  const Vec3 onward = cross(inward, orbit.axis);
  const auto seen = [&](const Vec3& v) {
    return Vec3{dot(v, inward), dot(v, onward), dot(v, orbit.axis)};
  };
  return {norm(to_axis), seen(view.detector_centre - view.source), seen(view.column_step),
          seen(view.row_step)};
}

View view_of(const Orbit& orbit, const Vec3& source, const ViewFrame& frame) {
  const Vec3 inward = unit(toward_axis(orbit, source));
  const Vec3 onward = cross(inward, orbit.axis);
  const auto placed = [&](const Vec3& v) { return v.x * inward + v.y * onward + v.z * orbit.axis; };
  return {source, source + placed(frame.ray), placed(frame.column_step), placed(frame.row_step)};
}

LevelView level_view(const Orbit& orbit, const Geometry& geometry, const View& view) {
  ViewFrame frame = frame_of(orbit, view);
  if (!frame.is_sideways()) return {frame, geometry.columns, geometry.rows};
  std::swap(frame.column_step, frame.row_step);
  return {frame, geometry.rows, geometry.columns};
}

ViewFrame mean_frame(const Orbit& orbit, const Geometry& geometry) {
  const double count = geometry.views.size();
  ViewFrame mean;
  for (const View& view : geometry.views) {
    ViewFrame frame = frame_of(orbit, view);
    // Mirrored views would cancel the others.
    if (dot(frame.column_step, mean.column_step) < 0) frame.column_step = -frame.column_step;
    if (dot(frame.row_step, mean.row_step) < 0) frame.row_step = -frame.row_step;
    mean.radius += frame.radius / count;
    mean.ray = mean.ray + frame.ray / count;
    mean.column_step = mean.column_step + frame.column_step / count;
    mean.row_step = mean.row_step + frame.row_step / count;
  }
  return mean;
}

}  // namespace conecl::ct
