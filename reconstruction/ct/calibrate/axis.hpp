#pragma once

#include <limits>

#include "reconstruction/ct/calibrate/sinogram.hpp"

namespace conecl::ct {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr int most_searched_columns = 240;
inline constexpr double worst_mismatch = 0.7;  // Chance alone does about this well on a blank scan.
/// The misfit of one turning direction over the other's.
inline constexpr double clearly_better = 0.8;

/// A guess at how the rotation axis is seen on the detector.
struct Axis {
  double x = 0;     ///< The axis's image, in millimetres from the detector's middle.
  double y = 0;     ///< Known, and never fitted.
  double roll = 0;  ///< Radians.
  int turning = 1;  ///< -1 if the scan turns against its angles.
};

/// Which parts of an Axis are to be found.
struct Unknowns {
  bool x = true;
  bool roll = true;
};

/// A mismatch is 0 where opposite rays agree, and 1 where they are unrelated.
struct AxisSearch {
  Axis best;
  double mismatch = 1;
  double rival_x = 0;  ///< The best place in another valley.
  double rival_mismatch = 1;
};

/// Tries the axis at every half column, at rolls near that of `start`, and in both directions.
AxisSearch search_axis(const Sinogram& sinogram, const Axis& start, Unknowns unknowns);

/// Errors are standard errors: 0 for what was held, and infinite for what the data do not fix.
struct AxisFit {
  Axis axis;
  double x_error = 0;
  double roll_error = 0;
  double misfit = 0;           ///< The mean square difference between opposite rays.
  double reversed_misfit = 0;  ///< The same, were the scan to turn the other way.
};

/// Moves an axis that is right to a column or two to where opposite rays agree best.
AxisFit fit_axis(const Sinogram& sinogram, const Axis& start, Unknowns unknowns);

}  // namespace conecl::ct
