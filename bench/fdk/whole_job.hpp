#pragma once

#include <conecl/fdk.hpp>
#include <conecl/phantom.hpp>
#include <filesystem>

#include "engine/diagnostics/standard_scans.hpp"

namespace conecl::bench {

/// It fits the narrowest of the standard scans, so no edge is extended.
Phantom bench_phantom();

/// A phantom scanned into host memory, for timing whole reconstructions of it.
class WholeJob {
 public:
  /// `size` is the voxels a side of the standard cube.
  WholeJob(Geometry geometry, int size, Phantom phantom = bench_phantom());

  struct Timing {
    FdkReport report;          ///< Of the median run, with `seconds` covering all that the run did.
    double first_seconds = 0;  ///< Of the run before those, which compiles and locks memory.
  };

  /// Ordinary host memory to ordinary host memory. With `fresh_output`, each run also allocates its
  /// volume and so pays for the page faults.
  Timing in_memory(const Device& device, const FdkOptions& options, int repeats, bool fresh_output);
  /// A folder of float TIFFs to a MetaImage, in a scratch folder made under `folder`.
  Timing on_disk(const Device& device, const FdkOptions& options, int repeats,
                 const std::filesystem::path& folder, const Observer& observer) const;

  /// Of the last run in memory: the RMS error against the phantom, in flat regions of the
  /// mid-plane, as a share of the true value. `gain` is the share of that which the method gives.
  double error(double gain = 1) const;

 private:
  Phantom phantom_;
  Geometry geometry_;
  Grid grid_;
  StackShape shape_;
  Pixels projections_;
  Pixels volume_;
};

}  // namespace conecl::bench
