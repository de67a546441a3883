#pragma once

#include <conecl/observer.hpp>

#include "reconstruction/ct/preprocess/checks/sketch.hpp"

// Whether the pixels bear out the kind and the air level. `assumed` says that the user gave none.

namespace conecl::ct {

/// The views that the air level is estimated from: all but a stray one that is far too bright.
Probe without_bright_views(const Probe& probe, const PixelMap& gaps);

/// Throws Error if the views are black.
double estimate_air(const Probe& probe, const PixelMap& gaps);

/// Each returns whether it warned.
bool warn_if_logged(const Sketch& transmissions, OpenSides sides, const Observer& observer);
bool warn_if_not_logged(const Sketch& values, OpenSides sides, bool assumed,
                        const Observer& observer);

void check_air_level(const Sketch& transmissions, const Normalisation& complete, bool assumed,
                     const Observer& observer);
/// For line integrals, whose air should be 0.
void check_air_is_zero(const Probe& probe, const Probe::Value& value, const Observer& observer);

}  // namespace conecl::ct
