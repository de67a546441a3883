#include <cmath>

#include "engine/io/scan/orbit.hpp"
#include "engine/jobs/findings/findings.hpp"
#include "engine/jobs/findings/scan_motion.hpp"
#include "host/base/vocabulary.hpp"
#include "reconstruction/ct/calibrate/arc.hpp"
#include "reconstruction/ct/geometry/detector_use.hpp"

namespace conecl::jobs {
namespace {

void warn_of_arc(const ScanSettings& asked, const ct::ArcFit& fit, const Observer& observer) {
  const bool has_angles = !asked.angles.empty() || !asked.angles_file.empty();
  const double stated = asked.arc.value_or(360);
  const bool is_reversed = std::abs(fit.scale + 1) < std::max(4 * fit.scale_error, 0.01);
  // A scanner's direction has a warning of its own.
  if (is_reversed && asked.direction_inferred) return;
  const std::string found = fmt::format("{:.4g}", stated * (is_reversed ? -1 : fit.scale));
  if (is_reversed) {
    observer.warn(fmt::format(
        "the views fit the opposite turning direction, or the images are mirrored; try {}",
        has_angles ? "the angles with their signs changed" : vocabulary.setting("arc", found)));
  } else if (has_angles) {
    observer.warn(fmt::format(
        "the views do not fit their angles: opposite rays match if those are multiplied by {:.3g}",
        fit.scale));
  } else {
    observer.warn(fmt::format(
        "the views do not fit an arc of {:g} degrees: opposite rays match at about {}; try {}",
        stated, found, vocabulary.setting("arc", "auto")));
  }
}

}  // namespace

void warn_of_misfit(const ScanSettings& asked, const Scan& scan, const Observer& observer) {
  const bool found_turn = asked.find_quarter_turns || is_left_to_find(asked, "quarter_turns");
  const bool found_arc = io::will_find_arc(asked);
  // A detector that is stated to be rolled far is not meant to have an upright axis.
  if (!is_level_circle(scan) || (found_turn && found_arc) || std::abs(asked.roll_deg) > 10) return;
  const PixelRegion region = ct::used_region(scan.geometry, scan.options.corrections.crop_px, 1);
  const ct::Motion motion = motion_of(scan, region, glance);
  if (!found_turn && ct::moves_across_rows(motion) &&
      is_clearly_upright(turned_motion_of(scan, region, glance), motion)) {
    return observer.warn(fmt::format(
        "the object moves up and down in the images, so the rotation axis seems to lie on its "
        "side; try {}",
        vocabulary.setting("quarter_turns", "auto")));
  }
  if (found_arc || !ct::may_have_better_arc(motion)) return;
  if (const auto fit = ct::find_better_arc(motion_of(scan, region, {})))
    warn_of_arc(asked, *fit, observer);
}

}  // namespace conecl::jobs
