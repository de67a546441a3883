#pragma once

#include "reconstruction/ct/geometry/orbit.hpp"

namespace conecl::ct {

/// The orbit's axis, or z if that is within a degree: a low helix tilts the plane that fits it.
Vec3 upright_axis(const Orbit& orbit);

/// The millimetres that a cone beam's source climbs at a constant feed; 0 if it does not, or by
/// no more than two rows of a tall detector.
double steady_climb(const Geometry& geometry, const Orbit& orbit);

/// Whether the source of a cone beam goes round an axis and moves too far along it for FDK.
bool is_helical(const Geometry& geometry);

/// The helix of constant radius and feed that fits the sources best.
struct Helix {
  Vec3 origin;  ///< On the axis, at the height of angle 0.
  Vec3 axis;    ///< A unit vector, which the views go round anticlockwise.
  Vec3 first;   ///< The unit vector from the axis toward angle 0.
  double radius = 0;
  double rise = 0;             ///< Millimetres along the axis for each radian, of either sign.
  std::vector<double> angles;  ///< Of each view, in radians, running on from turn to turn.
  double stray_along = 0;      ///< The most by which a source misses it along the axis,
  double stray_across = 0;     ///< and across it, in millimetres.

  /// Unit vectors from the axis toward an angle, and along the path there.
  Vec3 outward(double angle) const {
    return std::cos(angle) * first + std::sin(angle) * cross(axis, first);
  }
  Vec3 onward(double angle) const { return cross(axis, outward(angle)); }
  Vec3 source(double angle) const { return origin + radius * outward(angle) + rise * angle * axis; }
};

/// About a line through the orbit's centre along `direction`, a unit vector near the orbit's axis.
Helix fit_helix(const Geometry& geometry, const Orbit& orbit, const Vec3& direction);

}  // namespace conecl::ct
