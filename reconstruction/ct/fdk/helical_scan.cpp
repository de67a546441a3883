#include "reconstruction/ct/fdk/helical_scan.hpp"

#include <algorithm>

#include "host/base/fail.hpp"
#include "host/base/vocabulary.hpp"
#include "reconstruction/ct/geometry/angles.hpp"

namespace conecl::ct {
namespace {

[[noreturn]] void refuse_helix(const std::string& cause) {
  fail("filtered backprojection cannot serve this helical scan: {}. {}", cause,
       what_serves_any_geometry);
}

Wedges wedges_of(const PreparedScan& scan, const Grid& grid) {
  const Vec3 upward = unit(cross(grid.axes[0], grid.axes[1]));
  const Vec3& axis = scan.orbit.axis;
  if (norm(cross(upward, axis)) > radians(1) || norm(cross(upward, grid.axes[2])) > 1e-6) {
    refuse_helix(fmt::format(
        "its axis runs along ({:.3f}, {:.3f}, {:.3f}), and must run along the volume's z", axis.x,
        axis.y, axis.z));
  }
  const Helix helix = fit_helix(scan.geometry, scan.orbit, upward);
  const std::string obstacle = obstacle_to_wedges(scan.geometry, helix);
  if (!obstacle.empty()) refuse_helix(obstacle);
  Wedges wedges(scan.geometry, helix);
  if (wedges.slopes.count < 2)
    refuse_helix("the detector is so rolled, or moves so much, that all views share no two rows");
  if (wedges.angles.count < wedges.half_turn()) {
    refuse_helix(fmt::format("it covers {:.1f} degrees, which is less than 180 plus the fan",
                             degrees(helix.angles.back())));
  }
  return wedges;
}

void check_field(const PreparedScan& scan, const Wedges& wedges, const Observer& observer) {
  const double width = wedges.offsets.last() - wedges.offsets.first;
  if (2 * wedges.reach() > (1 - least_shift) * width) return;
  const std::string cause = fmt::format(
      "the detector is shifted to one side, and without half-fan weights only an object within "
      "{:.3g} mm of the axis comes out right",
      wedges.reach() * wedges.helix.radius);
  if (is_cut_off(scan)) refuse_helix(cause + ", but this one reaches further");
  observer.warn(cause);
}

void check_angles(const Wedges& wedges, const Observer& observer) {
  const std::vector<double>& angles = wedges.helix.angles;
  double widest = 0;
  for (std::size_t i = 1; i < angles.size(); ++i)
    widest = std::max(widest, angles[i] - angles[i - 1]);
  if (widest > radians(10.01)) {
    observer.warn(fmt::format(
        "the helix has steps of up to {:.1f} degrees between its views, so expect streaks and blur",
        degrees(widest)));
  }
  const double cone = std::atan(std::max(-wedges.slopes.first, wedges.slopes.last()));
  if (cone > radians(25)) {
    observer.warn(fmt::format(
        "rays climb at up to {:.0f} degrees, and weighted backprojection is exact only for level "
        "ones, so expect shading beside faces across the axis",
        degrees(cone)));
  }
}

void check_heights(const Wedges& wedges, const Grid& grid, double radius,
                   const Observer& observer) {
  const Helix& helix = wedges.helix;
  const auto [low, high] = wedges.complete_heights(radius);
  const Range all{0, grid.size[2]};
  Range complete;
  for (int slice = 0; slice < all.count; ++slice) {
    const double height = dot(grid.position({0, 0, 1.0 * slice}) - helix.origin, helix.axis);
    if (height >= low && height <= high) complete = hull(complete, {slice, 1});
  }
  if (complete == all) return;
  if (low > high) {
    return observer.warn(
        "the helix is too short to see any whole slice from all directions, so expect shading "
        "toward the rim");
  }
  const Vec3 middle = helix.origin + (low + high) / 2 * helix.axis;
  observer.warn(fmt::format(
      "{} of the {} slices lack views, so they come out too low, and shaded. The helix measured "
      "{:.4g} mm completely, about {}{}",
      all.count - complete.count, all.count, high - low,
      vocabulary.setting("centre", fmt::format("{:.3f} {:.3f} {:.3f}", middle.x + 1e-9,
                                               middle.y + 1e-9, middle.z + 1e-9)),
      complete.count > 0 ? fmt::format(": here slices {}:{}", complete.first, complete.end())
                         : ""));
}

}  // namespace

HelicalScan::HelicalScan(const PreparedScan& scan, const Grid& grid, const Weighting& overrides,
                         const Observer& observer)
    : wedges(wedges_of(scan, grid)), geometry(wedges, grid), tables(scan.geometry, wedges) {
  if (overrides.parker == Choice::on)
    fail("a helical scan has weights of its own; leave out {}", vocabulary.option("parker"));
  if (overrides.half_fan == Choice::on) refuse_helix("it has no half-fan weights");
  const double radius = std::min(wedges.reach(), geometry.farthest);
  if (wedges.highest_pitch(radius) == 0)
    refuse_helix("its beam is so slanted, or so thin, that opposite views share no slices");
  if (wedges.pitch() > wedges.highest_pitch(radius)) {
    refuse_helix(fmt::format(
        "its pitch is {:.2f}, in the {} rows that are used, and above {:.2f} some voxels are not "
        "seen from all directions",
        wedges.pitch(), wedges.slopes.count, wedges.highest_pitch(radius)));
  }
  if (geometry.views_over({0, grid.size[2]}).count == 0) {
    const Vec3 centre = grid.centre();
    fail("the volume, centred at ({:.4g}, {:.4g}, {:.4g}) mm, lies outside the beam in every view",
         centre.x, centre.y, centre.z);
  }
  observer.note(
      fmt::format("orbit: a helix of {:.3g} turns at a pitch of {:.2f}, by weighted backprojection",
                  wedges.helix.angles.back() / (2 * pi), wedges.pitch()));
  check_field(scan, wedges, observer);
  check_angles(wedges, observer);
  check_heights(wedges, grid, radius, observer);
}

Range HelicalScan::wedges_for(Range slices) const {
  const Range found = geometry.views_over(slices);
  if (found.count > 0) return found;
  const bool rises = geometry.views.front().rise > 0;
  const bool is_below = slices.first < geometry.slices.front().first;
  return {is_below == rises ? 0 : wedges.angles.count - 1, 1};
}

// The filter sees a fan so narrow that its cosines are 1, and gives each ray half of its step.
Weights HelicalScan::weights(bool extend_edges, double gain) const {
  constexpr float narrow = 0x1p-30F;
  const Samples& offsets = wedges.offsets;
  const ViewWeights view{
      .ray = {1, 0, 0},
      .column_step = {0, narrow, 0},
      .scale = static_cast<float>(narrow * gain / (offsets.step * wedges.helix.radius)),
      .nearness = 1,
      .axis_column = static_cast<float>(-offsets.first / offsets.step)};
  const std::size_t count = wedges.angles.count;
  const ViewSteps steps{.own = static_cast<float>(2 * wedges.angles.step)};
  return {.views = std::vector(count, view),
          .redundancy = {.zones = {ZoneBlend{}}, .steps = std::vector(2 * count, steps)},
          .extension = extend_edges ? std::max(1, offsets.count / 2) : 0};
}

}  // namespace conecl::ct
