#pragma once

#include <optional>
#include <vector>

namespace conecl::ct {

/// The few views that alignment reads: evenly spread over those that have opposite rays.
/// Angles are in radians.
struct ViewChoice {
  std::vector<int> views;      ///< Empty if no ray was measured from both ends.
  std::vector<double> angles;  ///< Of those views, rising from 0.
  double step = 0;             ///< The angle worth resolving: the usual gap between them.
  double reach = 0;            ///< How far past the ends of the scan its views may be extrapolated.
  double first_direction = 0;  ///< The directions of the rays that may have an opposite.
  double direction_span = 0;   ///< At most half a turn.

  /// An angle as a blend of two chosen views, which are indices into `views`.
  struct Blend {
    int before = 0;
    int after = 0;
    float share_after = 0;
  };
  /// Nothing for an angle in a gap that is too wide to bridge.
  std::optional<Blend> blend_at(double angle) const;
};

/// `half_fan` is the largest fan angle that can have an opposite.
ViewChoice choose_views(const std::vector<double>& angles_deg, double half_fan);

/// The same for a helix, from most of its middle turn: views a turn apart show different heights.
ViewChoice choose_helical_views(const std::vector<double>& angles_deg, double half_fan);

}  // namespace conecl::ct
