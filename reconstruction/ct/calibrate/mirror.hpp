#pragma once

#include <array>
#include <conecl/geometry.hpp>

namespace conecl::ct {

/// Where on the detector a scan sees the two ends of one ray. They are named by `across` and
/// `-across`, which are millimetres from the axis's image, and near it measure the detector itself.
class Mirror {
 public:
  Mirror() = default;
  explicit Mirror(const Circle& circle);

  /// The angle in radians to the ray through the axis; 0 in a parallel beam.
  double fan_angle(double across) const;
  /// The detector's point, across and down from the axis's image, for the near end (0) or the far
  /// end (1) of a ray. `turning` is an Axis's.
  std::array<double, 2> point(double across, double down, int side, int turning) const;

  /// Millimetres from where centre_offset_px points to the axis's image.
  double axis_shift() const { return axis_shift_; }
  /// In a helix, how much higher the near end of a ray through the axis is seen, and how much
  /// lower the far end.
  double rise() const { return rise_; }

 private:
  Beam beam_ = Beam::parallel;
  Detector detector_ = Detector::flat;
  double distance_ = 0;  // Millimetres of `across` for each radian, at the axis.
  double keystone_ = 0;  // A flat panel beside the axis is slanted to it, and larger on one side.
  double axis_shift_ = 0;
  double rise_ = 0;
};

}  // namespace conecl::ct
