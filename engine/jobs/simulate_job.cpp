#include "engine/jobs/simulate_job.hpp"

#include <algorithm>
#include <conecl/image_io.hpp>
#include <conecl/scan_settings.hpp>
#include <fstream>

#include "engine/io/volume/draft_folder.hpp"
#include "host/base/fail.hpp"
#include "host/base/ranges.hpp"
#include "host/files/atomic_file.hpp"
#include "host/files/scratch_folder.hpp"
#include "host/threads/heartbeat.hpp"
#include "host/threads/parallel.hpp"

namespace conecl::jobs {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view mark = "# A scan of the sample phantom, made by conecl simulate.";

// The files of an earlier simulation. Other files with such names are an Error.
std::vector<fs::path> earlier_simulation(const fs::path& folder) {
  std::vector<fs::path> files;
  bool all_numbered = true;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    if (name == "scan.toml" || (name.starts_with("proj_") && name.ends_with(".tif"))) {
      files.push_back(entry.path());
      all_numbered = all_numbered && (name == "scan.toml" ||
                                      name.find_first_not_of("0123456789", 5) == name.size() - 4);
    }
  }
  std::string first_line;
  std::getline(std::ifstream(folder / "scan.toml"), first_line);
  if (!files.empty() && (first_line != mark || !all_numbered)) {
    fail("{} already holds files that simulate did not make; choose another folder",
         folder.string());
  }
  for (const fs::path& file : files) file_behind(file);  // Any may be write-protected.
  return files;
}

std::string view_name(int view) { return fmt::format("proj_{:04}.tif", view); }

void write_views(const ProjectionSource& source, const fs::path& folder, const Observer& observer) {
  const StackShape shape = source.shape();
  // Large views are shared out in bands, so that a batch is short and progress is heard.
  const std::vector<Range> bands =
      cut_into({0, shape.rows}, std::max(1, (1 << 16) / shape.columns));
  const int batch =
      std::clamp<int>(std::size_t{16} * host_threads() / bands.size(), 1, shape.views);
  for (const Range views : cut_into({0, shape.views}, batch)) {
    observer.progress(1.0 * views.first / shape.views);
    parallel_for(views.count, [&](std::size_t i) {
      const int view = views.first + static_cast<int>(i);
      Image image{shape.columns, shape.rows, Pixels(shape.type, shape.view_pixels())};
      parallel_for(bands.size(), [&](std::size_t band) {
        heartbeat();
        const Range rows = bands[band];
        source.read(view, rows,
                    image.pixels.bytes().subspan(rows.first * shape.row_bytes(),
                                                 rows.count * shape.row_bytes()));
      });
      write_image(folder / view_name(view), image);
    });
  }
  observer.progress(1);
}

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

std::string scan_text(const SimulateJob& job, const fs::path& folder) {
  const Circle& circle = job.circle;
  ScanSettings settings{.files = folder / "proj_*.tif",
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
  return fmt::format("{}\n\n{}", mark, to_toml(settings, folder));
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

  std::error_code error;
  fs::create_directories(job.folder, error);
  if (error) fail("cannot create the folder {}: {}", job.folder.string(), error.message());
  const std::vector<fs::path> replaced = earlier_simulation(job.folder);
  require_free_space(job.folder / "scan.toml", shape.row_bytes() * shape.rows * shape.views);
  io::DraftFolder held(job.folder / ".scan.draft", job.folder);
  const ScratchFolder draft(held.start_over());
  write_views(*source, draft.path(), observer);
  AtomicFile scan_file(job.folder / "scan.toml");
  scan_file.append(scan_text(job, absolute(job.folder)));
  // The earlier scan file goes first, so that it is never read with a mixture of views.
  scan_file.remove_earlier();
  for (const fs::path& old : replaced) {
    if (old.extension() == ".toml") continue;
    copy_permissions(old, draft.path() / old.filename());
    fs::remove(old);
  }
  for (int view = 0; view < job.views; ++view)
    move_into_place(draft / view_name(view), job.folder / view_name(view));
  scan_file.commit();
  return job.folder / "scan.toml";
}

}  // namespace conecl::jobs
