#pragma once

#include "engine/diagnostics/selftest/selftest.hpp"
#include "host/opencl/known_answer.hpp"

namespace conecl::diagnostics {

using ocl::all_wrong;
using ocl::worst_error;

std::vector<Check> ct_checks();
std::vector<Check> projector_checks();
std::vector<Check> shape_checks();
std::vector<Check> image_checks();
std::vector<Check> surf_checks();

}  // namespace conecl::diagnostics
