#pragma once

#include <functional>

#include "host/opencl.hpp"
#include "reconstruction/ct/fdk_job.hpp"

namespace conecl {

/// Sees each slab on the device, in rising order and on the calling thread. Commands that it puts
/// on the compute queue find the float voxels finished; a later slab overwrites them.
using SlabTap = std::function<void(const cl::Buffer& voxels, Range slices)>;

/// Does a job. With no sink, the volume never leaves the device. The tap may be empty.
FdkReport run_fdk_job(const Device& device, FdkJob job, VolumeSink* sink, const SlabTap& tap,
                      const Observer& observer);

}  // namespace conecl
