#pragma once

#include <conecl/observer.hpp>

#include "reconstruction/ct/geometry/orbit.hpp"
#include "reconstruction/ct/preprocess/preparation.hpp"

namespace conecl::ct {

/// A scan with its options checked and every automatic choice made.
struct PreparedScan {
  /// The caller's source, which must outlive this, turned if the axis lay along its rows.
  std::shared_ptr<const ProjectionSource> source;
  Geometry raw_geometry;    ///< Of `source`.
  Corrections corrections;  ///< With regions in the pixels of `source`.
  Preparation preparation;  ///< Without its offsets, which take a pre-pass on the device.
  Geometry geometry;        ///< Of the line integrals: cropped and binned.
  Orbit orbit;
  /// Whether the object reaches past the left edge of the line integrals, and the right.
  std::array<bool, 2> truncated{};
  /// Whether the sampled views have marked gaps or starved rays, which release 0.1.0 treated
  /// differently.
  bool has_new_repairs = false;
};

/// Serves any path and method, and reads a few views. `voxel`, the volume's shortest voxel side in
/// millimetres, decides an automatic bin; 0 stands for the detector's own resolution.
PreparedScan prepare_scan(const ProjectionSource& source, const Geometry& geometry,
                          const Normalisation& normalisation, const Corrections& corrections,
                          double voxel, const Observer& observer);

}  // namespace conecl::ct
