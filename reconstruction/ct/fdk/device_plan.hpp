#pragma once

#include "reconstruction/ct/fdk/job_kernels.hpp"
#include "reconstruction/ct/fdk/plan.hpp"
#include "reconstruction/slabs/executor.hpp"

namespace conecl::ct {

/// One device's part in a job.
struct DevicePlan {
  Plan plan;
  Range slices;  ///< Those that the plan was made for.
  std::uint64_t budget = 0;
  slabs::VisitorMemory visitor;
  std::optional<filters::FilterStage> filter;
  JobKernels kernels;  ///< As they were settled; the plan may have lowered the batch.

  std::uint64_t filter_memory() const { return filter ? filter->memory() : 0; }
  std::uint64_t memory() const {
    return plan.memory + filter_memory() + visitor.working + visitor.results;
  }
};

/// `slices` are those to backproject. Throws TooLittleMemory.
DevicePlan plan_on(const DeviceInfo& device, const JobKernels& kernels, const FdkJob& job,
                   const slabs::SlabUse& use, Range slices, std::uint64_t budget);

/// A plan for each device, within the job's memory. The observer hears them. `settled` has each
/// device's kernels; without it the likely ones are taken.
std::vector<DevicePlan> plan_devices(std::span<const DeviceInfo> devices, const FdkJob& job,
                                     const slabs::SlabUse& use, const Observer& observer,
                                     std::span<const JobKernels> settled = {});

/// The part of a report that is known in advance.
FdkReport planned_report(const FdkJob& job, std::span<const DevicePlan> plans);

/// Plans as a run would, and opens no device.
FdkReport plan_only(std::span<const DeviceInfo> devices, const FdkJob& job, slabs::SlabUse use,
                    const Observer& observer);

}  // namespace conecl::ct
