#pragma once

#include "host/opencl/known_answer.hpp"
#include "reconstruction/ct/preprocess/preparation.hpp"

namespace conecl::ct {

/// The steps that `like`, which must outlive it, takes for such raw pixels.
ocl::KnownAnswer line_integrals_answer(Runtime& runtime, const StackShape& raw,
                                       const Preparation& like);
ocl::KnownAnswer window_sums_answer(Runtime& runtime);
/// For the kernel of add_views.cl, which must outlive it.
ocl::KnownAnswer mean_projection_answer(Runtime& runtime, ocl::Launcher& add_views);

}  // namespace conecl::ct
