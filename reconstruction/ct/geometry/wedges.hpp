#pragma once

#include <optional>
#include <string>

#include "reconstruction/ct/geometry/helix.hpp"

namespace conecl::ct {

/// Evenly spaced values.
struct Samples {
  double first = 0;
  double step = 1;
  int count = 0;

  double operator[](double index) const { return first + index * step; }
  double last() const { return (*this)[count - 1]; }
};

/// Finds where a ray of the ideal helix meets one measured view. The ray is named by its point
/// nearest to the axis, seen from the ideal source: inward, onward and along the axis, in radii.
struct RayMap {
  std::array<Vec3, 3> slopes;  ///< These take that point to a direction (a, b, c).
  Vec3 constant;
  /// The pixel is at centre + scale times (a / c, b / c), or on a curved detector times
  /// (atan(a / c), b / hypot(a, c)).
  std::array<double, 2> scale{};
  std::array<double, 2> centre{};
};

/// The rays of a helix, sorted into views that are parallel as seen along the axis. The column at
/// an offset of sin(fan) in the view at some angle comes from the source at that angle plus fan.
struct Wedges {
  Helix helix;
  bool is_flat = true;       ///< The detector. Rows keep its shape, so as not to be interpolated.
  Samples angles;            ///< Half a turn is a whole number of steps.
  Samples offsets;           ///< Of the columns from the axis, in radii.
  Samples slopes;            ///< Of the rows, in the column on the axis. Every view has them all.
  std::vector<RayMap> maps;  ///< For each measured view.

  /// The helix's angles must rise.
  Wedges(const Geometry& geometry, Helix path);

  /// The column and row of a measured view for the ray of this offset and row's slope.
  std::array<double, 2> pixel_at(std::size_t view, double offset, double slope) const;

  int half_turn() const;
  /// The radius that every view sees, in radii of the helix.
  double reach() const;
  /// The feed per turn over the height that the rows in use see at the axis.
  double pitch() const;
  /// Millimetres along the axis over which a view's weight rises or falls, at the least.
  double least_blend() const { return 0.5 * slopes.step * helix.radius; }
  /// The highest pitch at which opposite views overlap everywhere within `radius`, in radii.
  double highest_pitch(double radius) const;
  /// The heights above the helix's origin between which such points are seen from all directions.
  /// If there are none, the second is the lower.
  std::array<double, 2> complete_heights(double radius) const;
};

/// Why these views cannot be sorted into wedges, or else nothing.
std::string obstacle_to_wedges(const Geometry& geometry, const Helix& helix);

/// The height of the default volume of a helix about `centre`, in millimetres.
double helical_height(const Geometry& geometry, const Vec3& centre);

}  // namespace conecl::ct
