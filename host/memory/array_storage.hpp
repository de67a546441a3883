#pragma once

#include "host/opencl/opencl.hpp"

namespace conecl::ocl {

/// What a DeviceArray holds, which its public header may not show.
struct ArrayStorage {
  cl::Buffer buffer;
};

}  // namespace conecl::ocl
