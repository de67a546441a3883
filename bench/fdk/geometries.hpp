#pragma once

#include "bench/fdk/whole_job.hpp"

namespace conecl::bench {

/// A standard scan with another beam, detector or orbit.
struct ScanKind {
  std::string_view name;
  Geometry geometry;
  Phantom phantom = bench_phantom();
  double gain = 1;  ///< The share of the phantom's values that a right result has.
};

/// The first is a full, upright circle. In each, a voxel is seen by as many views as in that one.
std::vector<ScanKind> scan_kinds(const diagnostics::StandardScan& scan);

}  // namespace conecl::bench
