#include "reconstruction/ct/calibrate/view_choice.hpp"

#include <algorithm>

#include "reconstruction/ct/geometry/sweep.hpp"

namespace conecl::ct {
namespace {

double widest_bridge(double step) { return std::clamp(3 * step, radians(10), radians(46)); }

}  // namespace

std::optional<ViewChoice::Blend> ViewChoice::blend_at(double angle) const {
  angle = within_turn(angle);
  const int count = static_cast<int>(angles.size());
  const int after = std::upper_bound(angles.begin() + 1, angles.end(), angle) - angles.begin();
  const double gap = (after < count ? angles[after] : 2 * pi) - angles[after - 1];
  if (gap <= widest_bridge(step)) {
    return Blend{after - 1, after % count, static_cast<float>((angle - angles[after - 1]) / gap)};
  }
  const auto extrapolated = [&](int first, double to) {
    const double share = (to - angles[first]) / (angles[first + 1] - angles[first]);
    return Blend{first, first + 1, static_cast<float>(share)};
  };
  if (after == count && angle - angles.back() < reach) return extrapolated(count - 2, angle);
  if (after == count && 2 * pi - angle < reach) return extrapolated(0, angle - 2 * pi);
  return std::nullopt;
}

ViewChoice choose_views(const std::vector<double>& angles_deg, double half_fan) {
  std::vector<double> angles = angles_deg;
  for (double& angle : angles) angle = within_turn(radians(angle));
  auto views = unrolled(angles, 1e-9);
  const int count = static_cast<int>(views.size());
  const double arc = views.back().first;
  ViewChoice choice{.direction_span = pi};
  double useful_arc = 2 * pi;
  if (2 * pi - arc > widest_bridge(arc / count)) {
    // A short scan sees opposite rays only between its start and its end.
    // Half a turn in a nearly parallel beam has next to none, unless it is stretched by a step.
    const double step = arc / std::max(count - 1, 1);
    if (arc - pi + 2 * half_fan < 5 * step && step < radians(2.5)) choice.reach = step;
    const double overlap = arc - pi + 2 * half_fan + 2 * choice.reach;
    if (overlap <= 0) return {};
    const double needed = overlap + choice.reach;
    std::erase_if(
        views, [&](const auto& view) { return view.first > needed && view.first < arc - needed; });
    choice.first_direction = -half_fan - choice.reach;
    choice.direction_span = std::min(overlap, pi);
    useful_arc = std::min(arc, 2 * overlap);
  }

  // Reading is most of the cost, and a reconstruction reads every view.
  const double least_gap = 0.99 * useful_arc / std::clamp(count / 6, 120, 360);
  for (const auto& [angle, view] : views) {
    if (!choice.angles.empty() && angle - choice.angles.back() < least_gap) continue;
    choice.angles.push_back(angle);
    choice.views.push_back(view);
  }
  if (choice.views.size() < 4) return {};
  choice.step = choice.reach > 0 ? choice.reach / 4 : useful_arc / choice.views.size();
  return choice;
}

ViewChoice choose_helical_views(const std::vector<double>& angles_deg, double half_fan) {
  // What is left out must be too wide to bridge, and for a fan to reach across.
  const double arc = std::min(300.0, 355 - degrees(2 * half_fan));
  const auto [least, most] = std::ranges::minmax(angles_deg);
  std::vector<int> views;
  std::vector<double> angles;
  for (int view = 0; view < std::ssize(angles_deg); ++view) {
    if (std::abs(angles_deg[view] - (least + most) / 2) > arc / 2) continue;
    views.push_back(view);
    angles.push_back(angles_deg[view]);
  }
  if (views.empty()) return {};
  ViewChoice choice = choose_views(angles, half_fan);
  for (int& view : choice.views) view = views[view];
  return choice;
}

}  // namespace conecl::ct
