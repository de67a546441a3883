#include "engine/jobs/simulate_job.hpp"

#include <algorithm>

#include "engine/jobs/scan_folder.hpp"
#include "host/base/fail.hpp"

namespace conecl::jobs {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view mark = "# A scan of the sample phantom, made by conecl simulate.";

double fitting_radius(const SimulateJob& job) {
  const Circle& circle = job.circle;
  // How far the ray to the left edge, for a side of -1, or to the right one passes from the axis.
  const auto reach = [&](int side) {
    const double edge = (job.columns / 2.0 - side * circle.centre_offset_px) * circle.pixel[0];
    if (circle.beam == Beam::parallel) return edge + side * circle.axis_offset;
    const double slope = edge / circle.source_to_detector;
    const double fan = circle.detector == Detector::curved ? slope : std::atan(slope);
    return circle.source_to_axis * std::sin(fan) + side * circle.axis_offset * std::cos(fan);
  };
  const double magnification =
      circle.beam == Beam::parallel ? 1 : circle.source_to_detector / circle.source_to_axis;
  const double offset =
      circle.centre_offset_px - circle.axis_offset * magnification / circle.pixel[0];
  const bool half_fan = std::abs(offset) > 0.05 * job.columns && std::abs(job.arc) >= 360 &&
                        circle.feed_per_turn == 0;
  return 0.95 * (half_fan ? std::max(reach(-1), reach(1)) : std::min(reach(-1), reach(1)));
}

ScanSettings settings_of(const SimulateJob& job, const fs::path& images) {
  const Circle& circle = job.circle;
  ScanSettings settings{.files = images,
                        .views = job.views,
                        .pixel = circle.pixel,
                        .first_angle = job.first_angle,
                        .arc = job.arc,
                        .centre_offset_px = circle.centre_offset_px,
                        .row_offset_px = circle.row_offset_px,
                        .roll_deg = circle.roll_deg,
                        .beam = circle.beam,
                        .detector = circle.detector,
                        .feed_per_turn = circle.feed_per_turn,
                        .elevation_deg = circle.elevation_deg,
                        .axis_offset = circle.axis_offset};
  if (circle.beam == Beam::cone) {
    settings.source_to_axis = circle.source_to_axis;
    settings.source_to_detector = circle.source_to_detector;
  }
  if (job.exposure.air > 0) {
    settings.fdk.normalisation.air = job.exposure.air;
  } else {
    settings.fdk.normalisation.kind = ProjectionKind::line_integral;
  }
  return settings;
}

}  // namespace

fs::path simulate(const SimulateJob& job, const Observer& observer) {
  Circle circle = job.circle;
  circle.angles = even_angles(job.views, job.arc, job.first_angle);
  const Geometry geometry = make_geometry(circle, job.columns, job.rows);
  const double radius = job.radius != 0 ? job.radius : fitting_radius(job);
  if (job.radius == 0 && !(radius > 0))
    fail("the axis lies off the detector, so no phantom fits; give its radius");
  const bool is_cone = circle.beam == Beam::cone;
  if (!(radius > 0) || (is_cone && radius >= circle.source_to_axis)) {
    fail("the phantom's radius is {} mm, but must be above 0{}", radius,
         is_cone ? " and below source_to_axis" : "");
  }
  const auto source = project(sample_phantom(radius), geometry, job.exposure);
  const StackShape shape = source->shape();
  observer.note(
      fmt::format("phantom: {:.4g} mm in radius, a shell of 0.04 /mm around 0.02 /mm", radius));

  ScanFolder folder(job.folder, std::string(mark), shape);
  read_views(
      *source, {0, shape.views}, [&](int view, const Image& image) { folder.write(view, image); },
      observer);
  folder.commit(settings_of(job, folder.images()));
  return folder.scan_file();
}

}  // namespace conecl::jobs
