#pragma once

#include <algorithm>
#include <string>

#include "reconstruction/ct/geometry/orbit.hpp"

namespace conecl::ct {

/// Edges that differ by less than this share of the detector's width count as equally far out.
inline constexpr double least_shift = 0.1;

/// The fan angles of the detector's edges in the average view, in radians.
struct Fan {
  double left = 0;
  double right = 0;

  double wide() const { return std::max(std::abs(left), std::abs(right)); }
  double width() const { return std::abs(right - left); }
  /// Whether the detector lies well to one side of the axis.
  bool is_shifted() const { return std::abs(left + right) > least_shift * width(); }
  /// Asks whether the lengths share one unit, which is the usual cause of a very wide fan.
  std::string units_question() const;
};

/// Throws Error for views that face away from the axis, or a fan that is too wide.
Fan find_fan(const Geometry& geometry, const Orbit& orbit);

}  // namespace conecl::ct
