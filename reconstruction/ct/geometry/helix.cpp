#include "reconstruction/ct/geometry/helix.hpp"

#include <algorithm>
#include <numeric>

#include "reconstruction/ct/geometry/angles.hpp"
#include "reconstruction/ct/geometry/fan.hpp"
#include "reconstruction/ct/geometry/wedges.hpp"

namespace conecl::ct {
namespace {

double height_seen(const Geometry& geometry, const Orbit& orbit) {
  return geometry.rows * std::abs(mean_frame(orbit, geometry).row_pitch_at_axis());
}

// A calibrated C-arm wanders by a few thousandths of its radius, whatever the detector's height.
bool leaves_plane(const Geometry& geometry, const Orbit& orbit) {
  return orbit.thickness > std::max(0.5 * height_seen(geometry, orbit), 0.005 * orbit.radius);
}

// FDK can take a low climb too, so nothing that would refuse a helix may stand in the way.
bool wedges_serve(const Geometry& geometry, const Helix& helix) {
  if (std::abs(helix.axis.z) != 1 || !obstacle_to_wedges(geometry, helix).empty()) return false;
  const Wedges wedges(geometry, helix);
  const double width = wedges.offsets.last() - wedges.offsets.first;
  if (wedges.slopes.count < 2 || wedges.angles.count < wedges.half_turn()) return false;
  const auto [low, high] = wedges.complete_heights(wedges.reach());
  return low < high && 2 * wedges.reach() > (1 - least_shift) * width &&
         wedges.pitch() <= wedges.highest_pitch(wedges.reach());
}

bool climbs_too_far(const Geometry& geometry, const Orbit& orbit) {
  const double climb = steady_climb(geometry, orbit);
  const double height = height_seen(geometry, orbit);
  // One or two rows are a fan beam, whose drift says nothing of a helix.
  if (climb <= 0.1 * height || geometry.rows <= 2) return false;
  return climb > 0.5 * height ||
         wedges_serve(geometry, fit_helix(geometry, orbit, upright_axis(orbit)));
}

void fit_rise(const Geometry& geometry, Helix& helix) {
  const double count = helix.angles.size();
  const double middle = std::accumulate(helix.angles.begin(), helix.angles.end(), 0.0) / count;
  double mean_height = 0;
  double products = 0;
  double squares = 0;
  for (std::size_t i = 0; i < helix.angles.size(); ++i) {
    const double height = dot(geometry.views[i].source - helix.origin, helix.axis);
    mean_height += height / count;
    products += (helix.angles[i] - middle) * height;
    squares += std::pow(helix.angles[i] - middle, 2);
  }
  helix.rise = products / squares;
  helix.origin = helix.origin + (mean_height - helix.rise * middle) * helix.axis;
}

}  // namespace

Vec3 upright_axis(const Orbit& orbit) {
  return std::abs(orbit.axis.z) > std::cos(radians(1)) ? Vec3{0, 0, 1} : orbit.axis;
}

double steady_climb(const Geometry& geometry, const Orbit& orbit) {
  const Helix helix = fit_helix(geometry, orbit, upright_axis(orbit));
  const double climb = std::abs(helix.rise) * helix.angles.back();
  const bool shows = climb > std::min(2.0 / geometry.rows, 0.5) * height_seen(geometry, orbit);
  // No wandering or tilted circle is so steady for over half a turn.
  return shows && helix.angles.back() > pi && helix.stray_along < 0.02 * climb ? climb : 0;
}

bool is_helical(const Geometry& geometry) {
  if (geometry.beam != Beam::cone) return false;
  const Orbit orbit = find_orbit(geometry);
  if (climbs_too_far(geometry, orbit)) return true;
  if (!leaves_plane(geometry, orbit)) return false;
  // A short stretch of a helix lies close to a tilted circle.
  const Orbit circle = fit_circle(geometry);
  if (std::abs(dot(circle.axis, orbit.axis)) > 0.7 && !leaves_plane(geometry, circle)) return false;
  const auto [least, most] = std::ranges::minmax(fit_helix(geometry, orbit, orbit.axis).angles);
  return most - least > pi;
}

Helix fit_helix(const Geometry& geometry, const Orbit& orbit, const Vec3& direction) {
  const auto across = [&](const Vec3& v) { return v - dot(v, direction) * direction; };
  Helix helix{orbit.centre, direction, unit(across(geometry.views.front().source - orbit.centre))};
  double angle = 0;
  for (const View& view : geometry.views) {
    const Vec3 offset = across(view.source - orbit.centre);
    angle += std::atan2(dot(offset, helix.onward(angle)), dot(offset, helix.outward(angle)));
    helix.angles.push_back(angle);
    helix.radius += norm(offset) / geometry.views.size();
  }
  if (angle < 0) {
    helix.axis = -helix.axis;
    for (double& each : helix.angles) each = -each;
  }
  fit_rise(geometry, helix);
  for (std::size_t i = 0; i < helix.angles.size(); ++i) {
    const Vec3 miss = geometry.views[i].source - helix.source(helix.angles[i]);
    helix.stray_along = std::max(helix.stray_along, std::abs(dot(miss, direction)));
    helix.stray_across = std::max(helix.stray_across, norm(across(miss)));
  }
  return helix;
}

}  // namespace conecl::ct
