#pragma once

#include <span>

#include "reconstruction/ct/projectors/kernel_shape.hpp"

namespace conecl::ct {

/// Whether a job of so many slices is long enough to repay a race and the second kernel's
/// compiling, and has the memory for it. `memory` is its budget, or 0.
bool affords_race(const DeviceInfo& device, const VoxelGeometry& geometry, int slices,
                  std::uint64_t memory);

/// Which CPU kernel is faster, permutes or pairs, differs from one processor to the next. If those
/// are the first two of fitting_shapes, this puts the faster first. With `may_race` it times both
/// on a block of the job, once for each device and for voxels of about one size, and keeps the
/// winner.
void put_faster_first(ocl::Runtime& runtime, const VoxelGeometry& geometry,
                      std::span<KernelShape> shapes, bool may_race);

}  // namespace conecl::ct
