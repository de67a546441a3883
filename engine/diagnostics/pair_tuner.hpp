#pragma once

#include "engine/diagnostics/tuner.hpp"
#include "reconstruction/ct/projectors/pair/pair_settings.hpp"

namespace conecl::diagnostics {

using PairTrial = TrialOf<ct::PairSettings>;

/// From the built-in settings of one direction of the matched pair, changes one at a time for as
/// long as that gains speed and `seconds` last. Every candidate must pass its known answer. The
/// trials are in the order tried.
std::vector<PairTrial> search_pair_settings(const Device& device, ct::Direction direction,
                                            double seconds, const Observer& observer);

}  // namespace conecl::diagnostics
