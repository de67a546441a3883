#pragma once

#include <conecl/geometry.hpp>
#include <conecl/observer.hpp>

#include "host/opencl/runtime.hpp"
#include "reconstruction/ct/calibrate/mirror.hpp"
#include "reconstruction/ct/calibrate/view_choice.hpp"
#include "reconstruction/ct/preprocess/preparation.hpp"

namespace conecl::ct {

/// Even, smoothed samples along one side of the detector, in millimetres from its middle.
struct SinogramAxis {
  int count = 0;
  double first = 0;
  double step = 0;
  double blur = 0;  ///< The variance of the smoothing, mm^2.

  double position(double index) const { return first + index * step; }
  double index(double position) const { return (position - first) / step; }
  double length() const { return count * step; }
};

/// A scan reduced to a few smooth bands of rows, at even angles on two opposite arcs. The ray in
/// direction d at fan angle g is seen at angle d + g on the near arc, and from its other end, at
/// fan angle -g, at d - g on the far arc.
struct Sinogram {
  SinogramAxis columns;
  SinogramAxis bands;
  int directions = 0;
  int margin = 0;         ///< Angles before the first direction and after the last, for the fan.
  double angle_step = 0;  ///< Radians.
  Mirror mirror;
  std::vector<float> values;  ///< NaN where the scan has no views.

  Sinogram without_values() const {
    return {columns, bands, directions, margin, angle_step, mirror};
  }
  /// The bands by which a helix raises the near end of a ray, and lowers the far end.
  int risen_bands() const { return static_cast<int>(std::lround(mirror.rise() / bands.step)); }
  int angles() const { return directions + 2 * margin; }
  /// The angles of the near arc (0) or the far arc (1).
  const float* arc(int column, int band, int side) const {
    return &values[start(column, band, side)];
  }
  float* arc(int column, int band, int side) { return &values[start(column, band, side)]; }
  /// Where on an arc the first direction is seen, at `across` millimetres from the axis.
  double first_angle(double across) const;

 private:
  std::size_t start(int column, int band, int side) const {
    return ((static_cast<std::size_t>(column) * bands.count + band) * 2 + side) * angles();
  }
};

/// The largest fan angle at which a detector can see both a ray and its opposite.
double widest_shared_fan(const Circle& circle, int columns);

/// Reduces views on the device. `chosen` holds just the views of `choice`, in its order.
Sinogram read_sinogram(Runtime& runtime, const ProjectionSource& chosen, const ViewChoice& choice,
                       const Preparation& preparation, const Circle& circle,
                       const Observer& observer);

/// The same, smoothed and thinned out along one side.
Sinogram with_half_the_columns(const Sinogram& fine);
Sinogram with_half_the_bands(const Sinogram& fine);

}  // namespace conecl::ct
