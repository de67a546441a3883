#pragma once

#include <conecl/observer.hpp>

#include "reconstruction/ct/preprocess/checks/probe.hpp"

// Pixels at the top of their range are either marked as gaps by the detector, or saturated.

namespace conecl::ct {

/// The pixels that are marked as gaps in every view, or in a flat. The kind must be settled.
PixelMap find_marked_gaps(const Probe& probe, const Normalisation& normalisation);

/// Warns if the intensities outside `dead`, or else a flat, are clipped. Returns whether it did.
bool warn_of_saturation(const Probe& probe, const Normalisation& given, const PixelMap& dead,
                        const PixelRegion& region, const Observer& observer);

}  // namespace conecl::ct
