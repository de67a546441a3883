#include "reconstruction/filters/data_ranges.hpp"

#include <algorithm>

#include "reconstruction/filters/step.hpp"

namespace conecl::filters {

FilterChain with_data_ranges(const FilterChain& chain, ImageFormat input,
                             const MeasureWith& measure) {
  auto steps = chain.steps();
  auto trial = steps;
  std::size_t needed = 0;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i]->output) input = steps[i]->output(input);
    // The whole range of a byte already gives each value a bin.
    if (!steps[i]->for_range || bytes_per_pixel(input.type) == 1) continue;
    trial[i] = FilterChain("statistics").steps().front();
    needed = i + 1;
  }
  if (needed == 0) return chain;
  trial.resize(needed);
  for (const Measurement& found : measure(chain.with_steps(trial)).measurements) {
    if (trial[found.step] == steps[found.step]) continue;
    double least = std::numeric_limits<double>::infinity();
    double greatest = -least;
    for (const Statistics& channel : found.statistics) {
      if (channel.count == 0) continue;
      least = std::min(least, channel.minimum);
      greatest = std::max(greatest, channel.maximum);
    }
    if (least > greatest) continue;  // No value is finite.
    FilterStep ranged = steps[found.step]->for_range(least, greatest);
    ranged.name = steps[found.step]->name;
    steps[found.step] = std::make_shared<const FilterStep>(std::move(ranged));
  }
  return chain.with_steps(steps);
}

}  // namespace conecl::filters
