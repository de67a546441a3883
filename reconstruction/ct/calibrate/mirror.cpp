#include "reconstruction/ct/calibrate/mirror.hpp"

#include "reconstruction/ct/geometry/angles.hpp"

namespace conecl::ct {

Mirror::Mirror(const Circle& circle)
    : beam_(circle.beam),
      detector_(circle.detector),
      distance_(circle.source_to_detector),
      axis_shift_(-circle.axis_offset),
      rise_(circle.feed_per_turn / 4) {
  if (beam_ == Beam::parallel) return;
  const double slope = -circle.axis_offset / circle.source_to_axis;
  if (detector_ == Detector::curved) {
    axis_shift_ = distance_ * std::atan(slope);
    rise_ *= distance_ / std::hypot(circle.source_to_axis, circle.axis_offset);
    return;
  }
  axis_shift_ = distance_ * slope;
  rise_ *= distance_ / circle.source_to_axis;
  distance_ *= 1 + slope * slope;
  keystone_ = slope / distance_;
}

double Mirror::fan_angle(double across) const {
  if (beam_ == Beam::parallel) return 0;
  return detector_ == Detector::flat ? std::atan(across / distance_) : across / distance_;
}

// In a helix the ray that both ends share runs from one source up to the other.
std::array<double, 2> Mirror::point(double across, double down, int side, int turning) const {
  if (rise_ != 0) {
    const double way = side == 0 ? 1 : -1;
    const double fan = fan_angle(way * turning * across);
    const double longer = std::pow(std::cos(fan), detector_ == Detector::flat ? -2 : -1);
    down -= way * rise_ * (1 - 2 * fan / pi) * longer;
  }
  const double scale = 1 / (1 - keystone_ * across);
  return {scale * across, scale * down};
}

}  // namespace conecl::ct
