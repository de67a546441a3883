#pragma once

#include <conecl/geometry.hpp>
#include <vector>

#include "reconstruction/ct/geometry/angles.hpp"

namespace conecl::test {

/// Where source and panel stand, in millimetres, pixels and degrees. Pixels are 2 mm, and 1 mm at
/// the axis.
struct Pose {
  double shift = 0;
  double roll = 0;   ///< About the central ray,
  double lean = 0;   ///< then about the rows,
  double slant = 0;  ///< and then about the axis.
  double radius = 300;
};

inline View view_in(const Pose& pose, double angle) {
  const auto rotated = [](const Vec3& v, const Vec3& axis, double degrees) {
    const double turn = ct::radians(degrees);
    return std::cos(turn) * v + std::sin(turn) * cross(axis, v) +
           (1 - std::cos(turn)) * dot(axis, v) * axis;
  };
  const Vec3 up{0, 0, 1};
  const Vec3 out = rotated({0, -1, 0}, up, angle);
  const Vec3 along = cross(up, out);
  const auto posed = [&](const Vec3& step) {
    return 2 * rotated(rotated(rotated(step, out, pose.roll), along, pose.lean), up, pose.slant);
  };
  return {pose.radius * out, (pose.radius - 600) * out - pose.shift * posed(along), posed(along),
          posed(-up)};
}

/// One sweep through the angles in each pose.
inline Geometry sweeps_of(const std::vector<Pose>& poses, const std::vector<double>& angles,
                          int columns, int rows) {
  Geometry geometry{columns, rows};
  for (const Pose& pose : poses) {
    for (const double angle : angles) geometry.views.push_back(view_in(pose, angle));
  }
  return geometry;
}

}  // namespace conecl::test
