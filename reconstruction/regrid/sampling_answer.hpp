#pragma once

#include "host/opencl/known_answer.hpp"

namespace conecl::regrid {

/// For the kernel that `copies` voxels of a type, or the one that interpolates them. The device
/// must outlive it.
ocl::KnownAnswer sampling_answer(const Device& device, PixelType type, bool copies);

}  // namespace conecl::regrid
