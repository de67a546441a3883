#pragma once

#include "host/opencl/known_answer.hpp"

namespace conecl::lines {

/// For trace_chains if `as_chains`, or else for voxelise. `wide` is the define of walk.cl.
ocl::KnownAnswer lines_answer(const Device& device, bool as_chains, bool wide);

}  // namespace conecl::lines
