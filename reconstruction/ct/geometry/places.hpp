#pragma once

#include "reconstruction/ct/geometry/orbit.hpp"

namespace conecl::ct {

/// The views that were taken with source and detector in about the same place, and so look alike.
struct Place {
  double axis = 0;  ///< Its image, from the detector's middle, in detector widths. NaN without one.
  double zoom = 0;  ///< The logarithm of the magnification.
  std::vector<int> views;
};

/// Most scans have one.
std::vector<Place> find_places(const Geometry& geometry, const Orbit& orbit);

}  // namespace conecl::ct
