#include "reconstruction/ct/geometry/wedges.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reconstruction/ct/geometry/angles.hpp"

namespace conecl::ct {
namespace {

RayMap ray_map(const Geometry& geometry, const Helix& helix, std::size_t index) {
  const View& view = geometry.views[index];
  const Vec3 ray = view.detector_centre - view.source;
  const Vec3 normal = cross(view.column_step, view.row_step);
  const double volume = dot(normal, ray);
  std::array directions{cross(view.row_step, ray) / volume, cross(ray, view.column_step) / volume,
                        normal / volume};
  RayMap map{.scale = {1, 1}, .centre = {(geometry.columns - 1) / 2.0, (geometry.rows - 1) / 2.0}};
  if (geometry.detector == Detector::curved) {
    const Vec3 down = unit(view.row_step);
    const Vec3 radius = ray - dot(ray, down) * down;
    directions = {unit(view.column_step), down, unit(radius)};
    map.scale = {norm(radius) / norm(view.column_step), norm(radius) / norm(view.row_step)};
    map.centre[1] -= dot(ray, down) / norm(view.row_step);
  }
  const double angle = helix.angles[index];
  for (int i = 0; i < 3; ++i) {
    const Vec3& d = directions[i];
    map.slopes[i] = helix.radius * Vec3{-dot(d, helix.outward(angle)), dot(d, helix.onward(angle)),
                                        dot(d, helix.axis)};
    map.constant[i] = dot(d, helix.source(angle) - view.source);
  }
  return map;
}

struct WedgeRay {
  double offset = 0;
  double slope = 0;
};

// The way back from Wedges::pixel_at.
WedgeRay ray_to(const Geometry& geometry, const Helix& helix, std::size_t index, double column,
                double row) {
  const View& view = geometry.views[index];
  const Vec3 ray = geometry.pixel_position(view, column, row) - view.source;
  const Vec3 level = ray - dot(ray, helix.axis) * helix.axis;
  const double angle = helix.angles[index];
  const Vec3 nearest = view.source - helix.source(angle) +
                       dot(helix.origin - view.source, level) / dot(level, level) * ray;
  const double inward = -dot(nearest, helix.outward(angle));
  const double onward = dot(nearest, helix.onward(angle));
  const double length = std::hypot(inward, onward);
  return {onward / length,
          dot(nearest, helix.axis) / (geometry.detector == Detector::flat ? inward : length)};
}

// The offsets of a view's outer columns, the lower first.
std::array<double, 2> edges_of(const Geometry& geometry, const Helix& helix, std::size_t view) {
  const double row = (geometry.rows - 1) / 2.0;
  const double left = ray_to(geometry, helix, view, 0, row).offset;
  const double right = ray_to(geometry, helix, view, geometry.columns - 1, row).offset;
  return {std::min(left, right), std::max(left, right)};
}

// Those of the values anchor + n step that lie between two limits.
Samples between(double anchor, double step, double low, double high) {
  const double first = std::ceil((low - anchor) / step);
  const double count = std::floor((high - anchor) / step) - first + 1;
  return {anchor + first * step, step, count > 0 ? static_cast<int>(std::min(count, 1e7)) : 0};
}

// Near the axis they fall on the detector's own columns and rows.
void choose_samples(const Geometry& geometry, Wedges& wedges) {
  const double count = geometry.views.size();
  const double last_row = geometry.rows - 1;
  WedgeRay step;
  std::array<double, 2> edges{};
  std::array slopes{-HUGE_VAL, HUGE_VAL};
  for (std::size_t i = 0; i < geometry.views.size(); ++i) {
    const auto ray = [&](double column, double row) {
      return ray_to(geometry, wedges.helix, i, column, row);
    };
    const auto [axis, row] = wedges.pixel_at(i, 0, 0);
    step.offset += std::abs(ray(axis + 0.5, row).offset - ray(axis - 0.5, row).offset) / count;
    step.slope += std::abs(ray(axis, last_row).slope - ray(axis, 0).slope) / last_row / count;
    const auto own = edges_of(geometry, wedges.helix, i);
    for (const int side : {0, 1}) edges[side] += own[side] / count;
    for (const double column : {0.0, axis, geometry.columns - 1.0}) {
      const double top = ray(column, 0).slope;
      const double bottom = ray(column, last_row).slope;
      slopes = {std::max(slopes[0], std::min(top, bottom)),
                std::min(slopes[1], std::max(top, bottom))};
    }
  }
  const WedgeRay anchor =
      ray_to(geometry, wedges.helix, 0, std::round(wedges.pixel_at(0, 0, 0)[0]), 0);
  wedges.offsets =
      between(anchor.offset, step.offset, edges[0] - step.offset / 2, edges[1] + step.offset / 2);
  wedges.slopes =
      between(anchor.slope, step.slope, slopes[0] - step.slope / 4, slopes[1] + step.slope / 4);
}

// What the rows see of the line along the axis at some place on a circle, in a wedge at angle 0:
// the heights are rise * fan + bottom, and likewise top.
struct Sight {
  double fan = 0;
  double bottom = 0;
  double top = 0;
};

Sight sight_at(const Wedges& wedges, double radius, double angle) {
  const double fan = std::asin(radius * std::sin(angle));
  const double depth = wedges.helix.radius * (std::cos(fan) - radius * std::cos(angle)) *
                       (wedges.is_flat ? std::cos(fan) : 1);
  return {fan, depth * wedges.slopes.first, depth * wedges.slopes.last()};
}

std::string obstacle_in_steps(const Helix& helix) {
  for (std::size_t i = 1; i < helix.angles.size(); ++i) {
    const double step = helix.angles[i] - helix.angles[i - 1];
    if (step < -1e-9 || step > radians(60.1)) {
      return fmt::format(
          "view {} is {:.3g} degrees on from the one before, but the views must go round one way, "
          "in order, and no more than 60 degrees apart",
          i, degrees(step));
    }
  }
  return {};
}

}  // namespace

Wedges::Wedges(const Geometry& geometry, Helix path)
    : helix(std::move(path)), is_flat(geometry.detector == Detector::flat) {
  for (std::size_t i = 0; i < geometry.views.size(); ++i)
    maps.push_back(ray_map(geometry, helix, i));
  choose_samples(geometry, *this);
  const double measured_step = helix.angles.back() / (helix.angles.size() - 1.0);
  const double low = -std::asin(offsets.first);
  angles = between(low, pi / std::ceil(pi / measured_step - 1e-3), low,
                   helix.angles.back() - std::asin(offsets.last()));
}

std::array<double, 2> Wedges::pixel_at(std::size_t view, double offset, double slope) const {
  const RayMap& map = maps[view];
  const double cosine = std::sqrt(1 - offset * offset);
  const Vec3 point = cosine * Vec3{cosine, offset, is_flat ? slope * cosine : slope};
  const Vec3 d = map.constant + Vec3{dot(map.slopes[0], point), dot(map.slopes[1], point),
                                     dot(map.slopes[2], point)};
  return {map.centre[0] + map.scale[0] * (is_flat ? d.x / d.z : std::atan2(d.x, d.z)),
          map.centre[1] + map.scale[1] * d.y / (is_flat ? d.z : std::hypot(d.x, d.z))};
}

int Wedges::half_turn() const { return static_cast<int>(std::lround(pi / angles.step)); }

double Wedges::reach() const { return std::min(-offsets.first, offsets.last()); }

double Wedges::pitch() const {
  return 2 * pi * std::abs(helix.rise) / (slopes.count * slopes.step * helix.radius);
}

double Wedges::highest_pitch(double radius) const {
  double rise = HUGE_VAL;
  for (int degree = 0; degree < 360; ++degree) {
    const Sight own = sight_at(*this, radius, radians(degree));
    const Sight opposite = sight_at(*this, radius, radians(degree + 180));
    rise =
        std::min(rise, (own.top - opposite.bottom - least_blend()) / (pi + 2 * std::abs(own.fan)));
  }
  return std::max(rise, 0.0) * pitch() / std::abs(helix.rise);
}

// A point needs every view of the lowest half turn to reach below it, and of the highest above it.
std::array<double, 2> Wedges::complete_heights(double radius) const {
  const double one = helix.rise * angles[half_turn() - 1];
  const double other = helix.rise * angles[angles.count - half_turn()];
  double bottom = -HUGE_VAL;
  double top = HUGE_VAL;
  for (int degree = 0; degree < 360; ++degree) {
    const Sight sight = sight_at(*this, radius, radians(degree));
    bottom = std::max(bottom, helix.rise * sight.fan + sight.bottom + least_blend());
    top = std::min(top, helix.rise * sight.fan + sight.top - least_blend());
  }
  return {(helix.rise > 0 ? one : other) + bottom, (helix.rise > 0 ? other : one) + top};
}

std::string obstacle_to_wedges(const Geometry& geometry, const Helix& helix) {
  if (geometry.rows < 2 || geometry.columns < 2) return "the detector has a single row or column";
  if (std::string obstacle = obstacle_in_steps(helix); !obstacle.empty()) return obstacle;
  const auto [low, high] = edges_of(geometry, helix, 0);
  // A ray is aimed right at the axis, so a source's error shows in proportion to the fan.
  const double harmless =
      0.5 * helix.radius * (high - low) / geometry.columns / std::max(high, -low);
  if (!(helix.stray_along < harmless)) {
    return fmt::format(
        "the pitch varies or the path is bent: along the axis, the source is up to {:.3g} mm from "
        "a helix of constant feed, and the limit is {:.3g} mm",
        helix.stray_along, harmless);
  }
  if (!(helix.stray_across < harmless)) {
    return fmt::format(
        "the source's distance from the axis is up to {:.3g} mm from its mean, and the limit is "
        "{:.3g} mm",
        helix.stray_across, harmless);
  }
  for (std::size_t i = 0; i < geometry.views.size(); ++i) {
    const auto [own_low, own_high] = edges_of(geometry, helix, i);
    if (!(std::max(std::abs(own_low - low), std::abs(own_high - high)) < 0.1 * (high - low)))
      return fmt::format("the detector moves sideways between view 0 and view {}", i);
  }
  if (std::min(high, -low) < 0.15 * (high - low))
    return "the detector is shifted so far to one side that it needs half-fan weights";
  return {};
}

double helical_height(const Geometry& geometry, const Vec3& centre) {
  const Orbit orbit = find_orbit(geometry);
  const Helix helix = fit_helix(geometry, orbit, upright_axis(orbit));
  const double middle = dot(centre - helix.origin, helix.axis);
  if (obstacle_to_wedges(geometry, helix).empty()) {
    const Wedges wedges(geometry, helix);
    const auto [low, high] = wedges.complete_heights(wedges.reach());
    const double nearer = std::min(high - middle, middle - low);
    const double farther = std::max(high - middle, middle - low);
    // Complete slices are given up only if they are few.
    if (low < high && wedges.angles.count >= wedges.half_turn() &&
        wedges.pitch() <= wedges.highest_pitch(wedges.reach()))
      return 2 * (nearer > 0.75 * farther ? nearer : farther);
  }
  double farthest = 0;
  for (const View& view : geometry.views)
    farthest = std::max(farthest, std::abs(dot(view.source - centre, helix.axis)));
  return 2 * farthest;
}

}  // namespace conecl::ct
