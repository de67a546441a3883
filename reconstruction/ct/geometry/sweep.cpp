#include "reconstruction/ct/geometry/sweep.hpp"

#include <algorithm>
#include <utility>

namespace conecl::ct {
namespace {

// Gaps are the exceptions. Views in many clumps are an uneven sweep, and have none between them.
constexpr std::size_t most_gaps = 8;

// A step is judged against the sweep's own, so that a sparse full turn is not taken as short.
void mark_gaps(Sweep& sweep, bool always_short) {
  std::vector<double> steps;
  for (const Sweep::Stop& stop : sweep.stops) steps.push_back(stop.to_next);
  std::ranges::sort(steps, std::greater());
  const double mean = (2 * pi - steps.front()) / std::max<std::size_t>(steps.size() - 1, 1);
  const double common = steps.size() > most_gaps ? steps[most_gaps] : 0;
  for (Sweep::Stop& stop : sweep.stops)
    stop.before_gap = is_wide_step(stop.to_next, mean) && stop.to_next > 1.5 * common;
  if (always_short) sweep.stops.back().before_gap = true;

  double arc = 0;
  int count = 0;
  for (const Sweep::Stop& stop : sweep.stops) {
    if (stop.before_gap) continue;
    arc += stop.to_next;
    ++count;
  }
  sweep.step = count > 0 ? arc / count : 1e-3;
  for (Sweep::Stop& stop : sweep.stops) stop.covered = stop.before_gap ? sweep.step : stop.to_next;
}

// In a parallel beam, half a turn closes on itself: the first view, mirrored, follows the last.
// Ends that nearly coincide are left to share their lines as any opposite rays do.
void close_half_turn(Sweep& sweep) {
  double longest = std::max(3 * sweep.step, radians(1));
  for (const Sweep::Stop& stop : sweep.stops) longest = std::max(longest, 1.5 * stop.covered);
  Sweep::Stop& last = sweep.stops.back();
  const double seam = last.to_next - pi;
  if (last.before_gap && seam > 0.1 * sweep.step && seam < longest) last.covered = seam;
}

}  // namespace

std::vector<Sweep::Gap> Sweep::gaps() const {
  if (stops.empty()) return {{-2 * pi, 2 * pi}};
  std::vector<Gap> result;
  for (std::size_t i = 0; i < stops.size(); ++i) {
    const Stop& stop = stops[i];
    if (!stop.before_gap) continue;
    result.push_back({stop.angle + stop.covered / 2, stop.angle + stop.to_next - stop.covered / 2,
                      stop.views.front(), stops[(i + 1) % stops.size()].views.front()});
  }
  return result;
}

double Sweep::share_of(std::size_t stop) const {
  return (stops[(stop + stops.size() - 1) % stops.size()].covered + stops[stop].covered) / 2;
}

double Sweep::arc() const {
  double sum = 0;
  for (const Stop& stop : stops) sum += stop.covered;
  return sum;
}

double Sweep::typical_step() const {
  double squares = 0;
  for (const Stop& stop : stops) squares += std::pow(stop.covered, 2);
  return stops.empty() ? 2 * pi : squares / arc();
}

Sweep find_sweep(const Orbit& orbit, std::span<const int> views, bool always_short) {
  Sweep sweep;
  if (views.empty()) return sweep;
  std::vector<double> angles;
  for (const int view : views) angles.push_back(orbit.angles[view]);
  const auto order = unrolled(angles, 0);
  const double start = angles[order.front().second];
  const double same = std::max(0.05 * order.back().first / order.size(), 1e-9);
  for (const auto& [angle, index] : order) {
    if (sweep.stops.empty() || start + angle - sweep.stops.back().angle > same)
      sweep.stops.push_back({start + angle});
    sweep.stops.back().views.push_back(views[index]);
  }
  for (std::size_t i = 0; i < sweep.stops.size(); ++i) {
    const double next = i + 1 < sweep.stops.size() ? sweep.stops[i + 1].angle : start + 2 * pi;
    sweep.stops[i].to_next = next - sweep.stops[i].angle;
  }
  mark_gaps(sweep, always_short);
  if (orbit.beam == Beam::parallel) close_half_turn(sweep);
  return sweep;
}

std::vector<std::pair<double, int>> unrolled(const std::vector<double>& angles, double tolerance) {
  std::vector<std::pair<double, int>> views;
  views.reserve(angles.size());
  for (const double angle : angles) views.emplace_back(angle, views.size());
  std::ranges::sort(views);
  double start = views.front().first;
  double widest = 2 * pi - (views.back().first - start);
  for (std::size_t i = 1; i < views.size(); ++i) {
    const double gap = views[i].first - views[i - 1].first;
    if (gap <= widest + tolerance) continue;
    widest = gap;
    start = views[i].first;
  }
  for (auto& view : views) view.first = within_turn(view.first - start);
  std::ranges::sort(views);
  return views;
}

}  // namespace conecl::ct
