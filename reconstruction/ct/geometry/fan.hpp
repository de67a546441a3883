#pragma once

#include <algorithm>
#include <string>

#include "reconstruction/ct/geometry/orbit.hpp"

namespace conecl::ct {

/// Ends every refusal of a geometry that filtered backprojection cannot serve.
inline constexpr std::string_view what_serves_any_geometry =
    "The methods tv and cgls serve any geometry";

/// Edges that differ by less than this share of the detector's width count as equally far out.
inline constexpr double least_shift = 0.1;

/// The fan angles of the detector's edges in the average view, in radians.
struct Fan {
  double left = 0;
  double right = 0;
  double elevation = 0;  ///< In laminography, where a fan looks wider from above than it is.

  double wide() const { return std::max(std::abs(left), std::abs(right)); }
  double width() const { return std::abs(right - left); }
  /// Whether the detector lies well to one side of the axis.
  bool is_shifted() const { return std::abs(left + right) > least_shift * width(); }
  /// The angle of the wide edge to the axis, as the source sees it.
  double true_wide() const { return std::atan(std::tan(wide()) * std::cos(elevation)); }
  /// Asks whether the lengths share one unit, which is the usual cause of a very wide fan.
  std::string units_question() const;
};

/// Throws Error for views that face away from the axis, or a fan that is too wide.
Fan find_fan(const Geometry& geometry, const Orbit& orbit);

}  // namespace conecl::ct
