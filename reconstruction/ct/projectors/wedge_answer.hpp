#pragma once

#include "host/opencl/known_answer.hpp"
#include "reconstruction/ct/projectors/kernel_shape.hpp"

namespace conecl::ct {

/// As backprojection_answer, for a shape that takes the wedges of a helix.
ocl::KnownAnswer wedge_answer(Runtime& runtime, const KernelShape& shape);

}  // namespace conecl::ct
