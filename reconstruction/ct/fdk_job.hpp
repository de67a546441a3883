#pragma once

#include <conecl/fdk.hpp>

#include "reconstruction/ct/plan.hpp"
#include "reconstruction/ct/prepared_scan.hpp"

namespace conecl {

/// A reconstruction with everything decided and nothing yet done.
struct FdkJob {
  PreparedScan scan;
  Grid grid;
  Range slices;  ///< Those to make.
  Weights weights;
  VoxelGeometry geometry;
  RampWindow window = RampWindow::ram_lak;
  double cutoff = 1;
  float start = 0;  ///< The value of air.
  Plan plan;
  FdkReport report;  ///< The part that is known in advance.
};

FdkJob make_fdk_job(const DeviceInfo& device, const ProjectionSource& projections,
                    const Geometry& geometry, const Grid& grid, const FdkOptions& options,
                    const Observer& observer);

}  // namespace conecl
