#pragma once

#include "reconstruction/ct/filter_shape.hpp"
#include "reconstruction/ct/kernel_shape.hpp"
#include "reconstruction/ct/preparation.hpp"

namespace conecl {

/// One reading of the projections. With several slabs, the filtered views stay on the device.
struct Pass {
  Range rows;  ///< The band of the prepared detector that its slabs need.
  std::vector<Range> slabs;
};

/// How a reconstruction is cut up to fit a device and keep it busy.
struct Plan {
  KernelShape kernel;  ///< Its batch is a multiple of `group`.
  FilterShape filter;
  int group = 1;            ///< Views that are read and filtered together.
  int upload_depth = 2;     ///< Groups that may wait on the device.
  int download_slices = 1;  ///< Slices that go to the sink together.
  int slab_buffers =
      1;  ///< Slabs that may be on the device at once. No slab is thicker than an earlier one.
  std::vector<Pass> passes;
  std::uint64_t memory = 0;

  int slab_count() const;
  int thickest_slab() const;
};

/// All that a plan depends on. No device is opened and no pixel read.
struct PlanRequest {
  const DeviceInfo& device;
  const VoxelGeometry& geometry;  ///< Of the filtered views.
  const Preparation& preparation;
  StackShape raw;
  KernelShape kernel;
  FilterShape filter;
  std::uint64_t budget = 0;
  int host_threads = 1;
  Range slices{0, geometry.size[2]};  ///< Those to make.
};

/// Throws Error if the budget is too small for one slice, with the least that would do.
Plan make_plan(const PlanRequest& request);

}  // namespace conecl
