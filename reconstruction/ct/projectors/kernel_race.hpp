#pragma once

#include <span>

#include "reconstruction/ct/projectors/kernel_shape.hpp"

namespace conecl::ct {

/// Whether a job is long enough to repay the race and the second kernel's compiling.
bool repays_race(const DeviceInfo& device, const VoxelGeometry& geometry);

/// Which CPU kernel is faster, permutes or pairs, differs from one processor to the next. If those
/// are the first two of fitting_shapes, this times both on a small block of the job, and puts the
/// faster first. The result is kept for the device and for voxels of about this size.
void put_faster_first(ocl::Runtime& runtime, const VoxelGeometry& geometry,
                      std::span<KernelShape> shapes);

}  // namespace conecl::ct
