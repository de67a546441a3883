#pragma once

#include <conecl/image.hpp>

#include "host/opencl/known_answer.hpp"

namespace conecl::features {

/// For two pictures of the type and channels of `like`, with `bins` as Colours takes it. It also
/// covers measured_range if `measures_range`.
ocl::KnownAnswer colours_answer(Runtime& runtime, const ImageFormat& like, int bins,
                                bool measures_range);

}  // namespace conecl::features
