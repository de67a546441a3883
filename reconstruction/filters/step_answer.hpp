#pragma once

#include "reconstruction/filters/step.hpp"

namespace conecl::filters {

/// Compares a step on a little noise with its definition, and throws Error if they differ. Returns
/// `setup` with groups that the step's kernels can take.
StepSetup with_known_answer(const FilterStep& step, StepSetup setup);

}  // namespace conecl::filters
