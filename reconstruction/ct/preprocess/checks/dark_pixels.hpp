#pragma once

#include "reconstruction/ct/preprocess/checks/probe.hpp"
#include "reconstruction/ct/preprocess/preparation.hpp"

// A pixel that is no brighter than dark is either dead, or starved: no photon got through to it.

namespace conecl::ct {

/// Adds the pixels that are dead in every view to `faults.dead`, and says how to treat starved
/// ones. Returns whether it saw any of those. The normalisation is a complete one of intensities.
bool tell_dead_from_starved(const Probe& probe, const Normalisation& complete, PixelFaults& faults);

/// For PixelFaults::tallest_gap; 0 if every gap is best bridged along its rows.
int tallest_gap(const Probe& probe, const Normalisation& complete, const PixelMap& dead);

/// For each row of the detector, the share of its pixels in `region` that have no line integral.
std::vector<double> invalid_share_of_rows(const Probe& probe, const Normalisation& complete,
                                          const PixelMap& dead, const PixelRegion& region);

}  // namespace conecl::ct
