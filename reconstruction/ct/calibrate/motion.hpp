#pragma once

#include <conecl/geometry.hpp>
#include <conecl/preprocess.hpp>
#include <conecl/projections.hpp>

#include "reconstruction/ct/calibrate/mirror.hpp"

namespace conecl::ct {

/// How coarse copies of the views change as the object turns. Whatever stands still is gone from
/// it: the detector's gain, its border, and the parts of the object that are round about the axis.
struct Motion {
  int columns = 0;
  int bands = 0;
  int steps = 0;
  double step_deg = 0;      ///< By the circle's angles, which rise from step to step.
  double column_width = 0;  ///< Millimetres.
  double arc_deg = 0;       ///< What all the views stand for, by the same angles.
  Mirror mirror;
  std::vector<double> cone_deg;  ///< Of each band: its rays' angle to the source's plane.
  std::vector<float> values;

  /// The steps of one cell.
  const float* at(int band, int column) const { return &values[start(band, column)]; }
  float* at(int band, int column) { return &values[start(band, column)]; }
  double energy(Range some_bands) const;

 private:
  std::size_t start(int band, int column) const {
    return (static_cast<std::size_t>(band) * columns + column) * steps;
  }
};

/// The most views to read, and columns to keep.
struct Detail {
  int views = 360;
  int columns = 128;
};

/// Works on the host, with few pixels of each cell. It has no steps if the views or the region are
/// too few or small to tell anything.
Motion read_motion(const ProjectionSource& source, const Circle& circle,
                   const Normalisation& normalisation, const PixelRegion& region, Detail detail);

/// The same with half the columns or steps, until there are no more than these.
Motion coarsened(Motion motion, Detail detail);

/// The share of the motion that changes the sums of whole rows. Turning about an upright axis moves
/// attenuation only along them, so it is then near 0.
double share_across_rows(const Motion& motion);

/// Whether this share is well above that of noise.
bool moves_across_rows(const Motion& motion);

/// Whether pixels of this type are intensities.
bool has_intensities(const Normalisation& fields, PixelType type);

}  // namespace conecl::ct
