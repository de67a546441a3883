#pragma once

#include <conecl/range.hpp>

#include "reconstruction/ct/geometry/orbit.hpp"

namespace conecl::ct {

/// The angle in radians between the detector's rows and the lines that FDK should filter along,
/// which lie in planes that hold the source's path. It is the worst on the panel, as an RMS over
/// the views. A roll adds itself; a slant adds in proportion to the cone angle; a lean adds
/// nothing.
double row_tilt(const Geometry& geometry, const Orbit& orbit);

/// The struct of the same name in resample.cl: takes an upright pixel (column, row, 1) to a
/// measured one (column w, row w, w). Both count from their panel's centre.
struct PanelMap {
  std::array<float, 3> column;
  std::array<float, 3> row;
  std::array<float, 3> w;
};

/// For each view, a panel that faces the axis squarely, has level rows, and holds the measured one.
struct UprightPanels {
  Geometry geometry;
  std::vector<PanelMap> maps;
  int measured_columns = 0;
  int measured_rows = 0;

  UprightPanels(const Geometry& measured, const Orbit& orbit);

  /// The measured rows that some upright ones are interpolated from, in any view.
  Range rows_behind(Range rows) const;
};

}  // namespace conecl::ct
