#pragma once

#include <conecl/observer.hpp>

#include "host/opencl/known_answer.hpp"
#include "reconstruction/ct/projectors/pair/pair_settings.hpp"

namespace conecl::ct {

/// Voxels from under one to over four pixels wide, against the model in double precision.
ocl::KnownAnswer pair_answer(Runtime& runtime, Direction direction, const PairSettings& settings);

/// A rolled, curved detector, in both directions, against finely sampled pixels.
ocl::KnownAnswer areas_answer(Runtime& runtime);

/// The first candidate without a fault, with a warning unless that is the first of all.
PairSettings first_sound(Runtime& runtime, Direction direction,
                         std::span<const PairSettings> candidates, const Observer& observer);

}  // namespace conecl::ct
