#include "reconstruction/ct/geometry/zones.hpp"

#include <algorithm>
#include <optional>

#include "host/base/fail.hpp"
#include "reconstruction/ct/geometry/fan.hpp"

namespace conecl::ct {
namespace {

constexpr std::size_t most_zones = 16;

// The offsets that one view sees on one side of the axis.
struct HalfView {
  int view = 0;
  int side = 0;
  double inner = 0;  // The detector's edges, in the middle row. Below 0 if it sees the axis.
  double outer = 0;
  double start = 0;  // Its outermost pixels, in the row where each is worst.
  double limit = 0;
};

std::array<HalfView, 2> halves_of(const Geometry& geometry, const Orbit& orbit, int view,
                                  const Zones& zones) {
  const LevelView level = level_view(orbit, geometry, geometry.views[view]);
  const ViewFrame& frame = level.frame;
  const double onward = std::copysign(0.5, frame.column_step.y);
  const auto offset = [&](double columns, double row) {
    return zones.offset_of(frame, onward * columns, row);
  };
  const double high = offset(level.columns, 0);
  const double low = offset(-level.columns, 0);
  const double last = level.columns - 1;
  const double top = level.rows / 2.0;
  const double safe_high = std::min(offset(last, top), offset(last, -top));
  const double safe_low = std::max(offset(-last, top), offset(-last, -top));
  return {HalfView{view, 0, low, high, safe_low, safe_high},
          HalfView{view, 1, -high, -low, -safe_high, -safe_low}};
}

class ZoneFinder {
 public:
  ZoneFinder(const Geometry& geometry, const Orbit& orbit, OuterZones outer, bool always_short)
      : orbit_(orbit), outer_(outer), always_short_(always_short) {
    for (const View& view : geometry.views)
      found_.radius = std::max(found_.radius, frame_of(orbit, view).radius);
    const double count = geometry.views.size();
    double width = 0;
    double shift = 0;
    for (int view = 0; view < count; ++view) {
      const auto [one, other] = halves_of(geometry, orbit, view, found_);
      halves_.insert(halves_.end(), {one, other});
      wide_edges_.push_back(std::max(one.outer, other.outer));
      width += (one.outer + other.outer) / count;
      shift += std::abs(one.outer - other.outer) / count;
    }
    found_.pixel = width / geometry.columns;
    tolerance_ = least_shift * width;
    if (outer == OuterZones::all) tolerance_ = std::min(tolerance_, (shift + found_.pixel) / 2);
  }

  Zones find() && {
    const auto sees_axis = [&](const HalfView& half) {
      return half.inner * half.outer <= rounding() * (half.outer - half.inner);
    };
    found_.zones = {zone_of(sees_axis)};
    if (found_.zones[0].sides[0].stops.empty()) {
      fail(
          "the rotation axis is off the detector, so the middle of the object was never measured; "
          "check crop_px and the detector's offset");
    }
    while (outer_ != OuterZones::none && found_.zones.size() < most_zones) {
      std::optional<Zone> next = next_zone();
      if (!next) break;
      found_.zones.push_back(std::move(*next));
    }
    const auto is_beyond = [&](double edge) { return edge > found_.reach() + tolerance_; };
    found_.stops_short =
        4 * std::ranges::count_if(wide_edges_, is_beyond) > std::ssize(wide_edges_);
    return std::move(found_);
  }

 private:
  double rounding() const { return 1e-6 * found_.pixel; }

  template <typename Belongs>
  Zone zone_of(const Belongs& belongs) const {
    Zone zone{.start = -pi, .limit = pi, .reach = pi};
    std::array<std::vector<int>, 2> views;
    for (const HalfView& half : halves_) {
      if (!belongs(half)) continue;
      views[half.side].push_back(half.view);
      ++zone.members;
      zone.start = std::max(zone.start, half.start);
      zone.limit = std::min(zone.limit, half.limit);
      zone.reach = std::min(zone.reach, half.outer);
    }
    for (const int side : {0, 1}) zone.sides[side] = find_sweep(orbit_, views[side], always_short_);
    return zone;
  }

  // Of as many views as make a good zone. Those that overlap the last one well blend best, but
  // those that only touch it will do.
  std::optional<Zone> next_zone() const {
    double farthest = 0;
    double surplus = 0;
    for (const HalfView& half : halves_) {
      const double beyond = half.outer - found_.reach();
      farthest = std::max(farthest, beyond);
      if (beyond > tolerance_ / 2) surplus += beyond - tolerance_;
    }
    if (surplus <= 0) return std::nullopt;
    for (const double overlap : {tolerance_ / 2, -found_.pixel}) {
      for (int halves = 1; halves <= 2 / least_shift && halves * tolerance_ / 2 < farthest;
           ++halves) {
        if (auto zone = zone_beyond(halves * tolerance_ / 2, overlap)) return zone;
      }
    }
    return std::nullopt;
  }

  std::optional<Zone> zone_beyond(double gain, double overlap) const {
    const Zone& last = found_.zones.back();
    const auto extends = [&](const HalfView& half) {
      return half.outer > last.reach + gain &&
             half.inner <= std::max(last.reach - overlap, rounding());
    };
    Zone zone = zone_of(extends);
    // The few views that happen to reach a little further would add only streaks.
    const double worth = std::min(4.0, 1 + 1.5 * (zone.reach - last.reach) / tolerance_);
    const double coarsest = std::max(radians(3), worth * found_.zones[0].sides[0].typical_step());
    const auto is_of_use = [&](const Sweep& side, const Sweep& opposite) {
      const double needless = opposite.gaps().empty() ? 1.2 * opposite.typical_step() : coarsest;
      return side.typical_step() <= std::min(coarsest, std::max(radians(2.5), needless));
    };
    const std::array is_dense{is_of_use(zone.sides[0], zone.sides[1]),
                              is_of_use(zone.sides[1], zone.sides[0])};
    if (!is_dense[0] || !is_dense[1])
      zone = zone_of([&](const HalfView& half) { return extends(half) && is_dense[half.side]; });
    if (zone.members == 0) return std::nullopt;
    const auto widest = [&](const Zone& of) {
      const Unmeasured missing = unmeasured(of, last.reach);
      return std::max(missing.bridged, missing.lost);
    };
    // Bridging a small gap costs less than losing the zone would.
    if (outer_ == OuterZones::all ||
        widest(zone) <= std::max(radians(30), widest(last) + radians(1)))
      return zone;
    return std::nullopt;
  }

  const Orbit& orbit_;
  OuterZones outer_;
  bool always_short_;
  std::vector<HalfView> halves_;
  std::vector<double> wide_edges_;  // Of each view.
  double tolerance_ = 0;
  Zones found_;
};

}  // namespace

double Zones::offset_of(const ViewFrame& frame, double column, double row) const {
  return std::asin(frame.radius / radius * std::sin(frame.fan_angle(column, row)));
}

Zones find_zones(const Geometry& geometry, const Orbit& orbit, OuterZones outer,
                 bool always_short) {
  return ZoneFinder(geometry, orbit, outer, always_short).find();
}

Unmeasured unmeasured(const Zone& zone, double offset) {
  Unmeasured widest;
  for (const Sweep::Gap& one : zone.sides[0].gaps()) {
    for (const Sweep::Gap& other : zone.sides[1].gaps()) {
      const double between = (one.from + one.to - other.from - other.to) / 2 + pi - 2 * offset;
      const double apart = std::abs(std::remainder(between, 2 * pi));
      const double narrower = std::min(one.width(), other.width());
      const double shared = std::min((one.width() + other.width()) / 2 - apart, narrower);
      const bool is_bridged = one.is_bridged() || other.is_bridged();
      double& kind = is_bridged ? widest.bridged : widest.lost;
      kind = std::max(kind, shared);
      if (is_bridged && shared > -std::max(zone.sides[0].step, zone.sides[1].step))
        widest.ill_filled = std::max(widest.ill_filled, narrower);
    }
  }
  return widest;
}

}  // namespace conecl::ct
