#pragma once

#include <conecl/scan.hpp>

#include "reconstruction/ct/calibrate/motion.hpp"

namespace conecl::jobs {

/// Enough to tell the axis's direction, and whether the arc needs a closer look.
inline constexpr ct::Detail glance{.views = 48, .columns = 48};

/// Whether every part of the object stays at its height on the detector: no helix, no laminography.
bool is_level_circle(const Scan& scan);

/// Of a level circle, in a region of its images.
ct::Motion motion_of(const Scan& scan, const PixelRegion& region, ct::Detail detail);
/// The same, with each image given one more quarter turn.
ct::Motion turned_motion_of(const Scan& scan, const PixelRegion& region, ct::Detail detail);

/// Whether the axis is clearly upright in `motion`, and not in `other`.
bool is_clearly_upright(const ct::Motion& motion, const ct::Motion& other);

}  // namespace conecl::jobs
