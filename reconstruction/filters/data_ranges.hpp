#pragma once

#include <conecl/filter.hpp>

namespace conecl::filters {

/// Runs a chain over the data for the sake of its measurements.
using MeasureWith = std::function<FilterReport(const FilterChain&)>;

/// The chain in which each step that wants the range of its input has it. If there is such a step,
/// `measure` is called once.
FilterChain with_data_ranges(const FilterChain& chain, ImageFormat input,
                             const MeasureWith& measure);

}  // namespace conecl::filters
