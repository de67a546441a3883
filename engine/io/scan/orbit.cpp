#include "engine/io/scan/orbit.hpp"

#include "engine/io/files/input_file.hpp"
#include "engine/io/scan/scan_images.hpp"
#include "engine/io/scanners/scanners.hpp"
#include "engine/io/scanners/view_lists.hpp"
#include "host/base/fail.hpp"
#include "host/base/vocabulary.hpp"
#include "reconstruction/ct/geometry/angles.hpp"

namespace conecl::io {
namespace {

template <typename T>
const T& required(const std::optional<T>& value, std::string_view name, std::string_view meaning) {
  if (value) return *value;
  fail("{} is missing: {}, in millimetres. Set it under [geometry], or pass {}", name, meaning,
       vocabulary.option(name));
}

const std::array<double, 2>& required_pixel(const ScanSettings& settings) {
  return required(settings.pixel, "pixel", "the detector's pitch");
}

bool nearly_equal(double a, double b) { return std::abs(a - b) <= 1e-3 * std::abs(b); }

std::vector<View> on_pixels(std::vector<View> frames, const Grid& pixels) {
  const Vec3 middle = pixels.position({(pixels.size[0] - 1) / 2.0, (pixels.size[1] - 1) / 2.0, 0});
  for (View& view : frames) {
    const auto along = [frame = view](const Vec3& millimetres) {
      return millimetres.x * frame.column_step + millimetres.y * frame.row_step;
    };
    view = {view.source, view.detector_centre + along(middle),
            along(pixels.spacing.x * pixels.axes[0]), along(pixels.spacing.y * pixels.axes[1])};
  }
  return frames;
}

void describe_views(const std::vector<View>& views, bool true_scale, ScanDescription& description) {
  double to_axis = 0;
  double to_detector = 0;
  std::vector<double> angles;
  for (const View& view : views) {
    const Vec3 normal = unit(cross(view.column_step, view.row_step));
    to_axis += std::hypot(view.source.x, view.source.y);
    to_detector += std::abs(dot(view.detector_centre - view.source, normal));
    angles.push_back(ct::degrees(std::atan2(view.source.x, -view.source.y)));
  }
  description.source_to_axis = to_axis / views.size();
  if (true_scale) description.source_to_detector = to_detector / views.size();
  description.arc = arc_of(angles);
}

std::array<double, 2> pitches_of(const View& view) {
  return {norm(view.column_step), norm(view.row_step)};
}

}  // namespace

ScanOrbit::ScanOrbit(ScanSettings settings, Observer observer)
    : settings_(std::move(settings)), observer_(std::move(observer)), angles_(settings_.angles) {
  if (!settings_.angles_file.empty())
    angles_ = read_angles(file_ = settings_.angles_file, observer_);
  if (!settings_.vectors.empty()) views_ = read_vectors(file_ = settings_.vectors);
  if (!settings_.matrices.empty()) matrices_ = read_matrices(file_ = settings_.matrices);
  if (!settings_.rtk.empty()) views_ = read_rtk_frames(file_ = settings_.rtk, observer_);
  if (!views_.empty()) about(file_, [&] { validate(Geometry{1, 1, views_}); });
  if (settings_.arc == 0)
    fail("arc is 0, but must be the degrees that the views cover, such as 360");
  if (const auto listed = listed_views(); listed && listed != settings_.views.value_or(*listed)) {
    fail("views is {}, but there are {} {}", settings_.views.value_or(0), *listed, list_name());
  }
}

std::optional<int> ScanOrbit::listed_views() const {
  const std::size_t count = angles_.size() + views_.size() + matrices_.size();
  return count > 0 ? std::optional<int>(count) : std::nullopt;
}

std::string ScanOrbit::list_name() const {
  const std::string what = !angles_.empty() ? "angles" : !matrices_.empty() ? "matrices" : "views";
  return file_.empty() ? what : fmt::format("{} in {}", what, file_.string());
}

int ScanOrbit::views_among(int images) const {
  const int stated = settings_.views.value_or(images);
  const double arc = angles_.empty() ? settings_.arc.value_or(360) : arc_of(angles_);
  const bool circular = views_.empty() && matrices_.empty();
  if (images == stated + 1 && circular && std::abs(std::abs(arc) - 360) < 180.0 / stated) {
    observer_.note(
        fmt::format("there are {} images for {} views of a full turn; the last repeats the first "
                    "and is left out",
                    images, stated));
    return stated;
  }
  if (images != stated) {
    fail("views is {}, but {} has {} images{}", stated, settings_.files.string(), images,
         images > stated ? ". To use only some, give their whole count and skip_views" : "");
  }
  if (const auto listed = listed_views(); listed && *listed != images) {
    fail("there are {} {}, but {} has {} images; each image needs one", *listed, list_name(),
         settings_.files.string(), images);
  }
  return images;
}

Circle ScanOrbit::circle(int views) const {
  Circle circle{required(settings_.source_to_axis, "source_to_axis",
                         "the distance from the source to the rotation axis"),
                required(settings_.source_to_detector, "source_to_detector",
                         "the distance from the source to the detector"),
                required_pixel(settings_),
                angles_,
                settings_.find_centre_offset ? 0 : settings_.centre_offset_px,
                settings_.row_offset_px,
                settings_.find_roll ? 0 : settings_.roll_deg};
  const double arc = angles_.empty() ? settings_.arc.value_or(360) : arc_of(angles_);
  if (angles_.empty()) {
    circle.angles = even_angles(views, arc, settings_.first_angle.value_or(0));
    if (!settings_.arc)
      observer_.note("no arc is given, so the views are taken to cover 360 degrees evenly");
    const bool one_above_round_count = views > 100 && (views % 100 == 1 || views % 90 == 1);
    if (one_above_round_count && std::abs(arc) == 360 && !settings_.views) {
      observer_.note(fmt::format("if the last of the {} images repeats the first, set views = {}",
                                 views, views - 1));
    }
  }
  if (views > 3 && std::abs(arc) < 2.2 * ct::pi) {
    observer_.warn(fmt::format("the views cover only {:.3g} degrees; are the angles in radians?",
                               std::abs(arc)));
  }
  return circle;
}

std::optional<Grid> ScanOrbit::rtk_pixels(const StackInfo* stored, int columns, int rows) const {
  const std::optional<std::array<double, 2>>& pixel = settings_.pixel;
  // The origin of a stored image is not that of a turned one.
  const bool placed = stored != nullptr && stored->has_spacing && stored->itk_reads_origin &&
                      settings_.quarter_turns % 4 == 0;
  if (placed) {
    Grid grid = stored->grid;
    if (!pixel ||
        (nearly_equal((*pixel)[0], grid.spacing.x) && nearly_equal((*pixel)[1], grid.spacing.y))) {
      observer_.note(
          fmt::format("the images give a pitch of {:g} x {:g} mm and an origin of {:g}, {:g} mm",
                      grid.spacing.x, grid.spacing.y, grid.origin.x, grid.origin.y));
      return grid;
    }
    observer_.warn(fmt::format(
        "the images state a pitch of {:g} x {:g} mm, but pixel overrides that and their origin",
        grid.spacing.x, grid.spacing.y));
  }
  if (!pixel) return std::nullopt;
  observer_.note("the middle of each image is taken as the origin of RTK's detector");
  return Grid::centred({columns, rows, 1}, {(*pixel)[0], (*pixel)[1], 1});
}

void ScanOrbit::place(Scan& scan, const StackInfo& stored) const {
  const StackShape shape = scan.projections->shape();
  if (!matrices_.empty()) {
    const std::array<double, 2>& pixel = required_pixel(settings_);
    scan.geometry =
        about(file_, [&] { return make_geometry(matrices_, pixel[0], shape.columns, shape.rows); });
    const double row_pitch = pitches_of(scan.geometry.views[0])[1];
    if (pixel[0] != pixel[1] && std::abs(row_pitch / pixel[1] - 1) > 0.02) {
      observer_.warn(
          fmt::format("the matrices give a row pitch of {:g} mm, not {:g}", row_pitch, pixel[1]));
    }
  } else if (!settings_.rtk.empty()) {
    const std::optional<Grid> pixels = rtk_pixels(&stored, shape.columns, shape.rows);
    scan.geometry = {shape.columns, shape.rows,
                     on_pixels(views_, required(pixels, "pixel", "the detector's pitch"))};
    about(stored.files[0], [&] { validate(scan.geometry); });
  } else if (!views_.empty()) {
    scan.geometry = {shape.columns, shape.rows, views_};
  } else {
    scan.geometry =
        make_geometry(scan.circle.emplace(circle(shape.views)), shape.columns, shape.rows);
  }
}

void ScanOrbit::describe(ScanDescription& description, const StackInfo* stored) const {
  if (!description.views) description.views = listed_views();
  const int stored_views = description.views.value_or(1);
  const std::vector<int> used =
      description.views ? views_in_use(settings_, stored_views) : std::vector{0};
  if (description.views) description.views = static_cast<int>(used.size());
  description.pixel = settings_.pixel;
  if (!matrices_.empty()) {
    const double pitch = settings_.pixel.value_or(std::array{1.0, 1.0})[0];
    const Geometry geometry = about(file_, [&] { return make_geometry(matrices_, pitch, 1, 1); });
    describe_views(picked(geometry.views, used), settings_.pixel.has_value(), description);
    if (settings_.pixel) description.pixel = pitches_of(geometry.views[0]);
  } else if (!views_.empty()) {
    describe_views(picked(views_, used), true, description);
    if (settings_.rtk.empty()) {
      description.pixel = pitches_of(views_[0]);
    } else if (const auto pixels = rtk_pixels(stored, 1, 1)) {
      description.pixel = {pixels->spacing.x, pixels->spacing.y};
    }
  } else {
    description.source_to_axis = settings_.source_to_axis;
    description.source_to_detector = settings_.source_to_detector;
    description.arc = angles_.empty() ? settings_.arc : arc_of(angles_);
    if (settings_.source_to_axis && settings_.source_to_detector && settings_.pixel) {
      // The circle is complete, so what a reconstruction would refuse is refused here too.
      make_geometry(circle(stored_views), description.columns.value_or(max_side),
                    description.rows.value_or(max_side));
      description.arc = description.arc.value_or(360);
    }
    if (description.arc && std::ssize(used) < stored_views) {
      description.arc = arc_of(
          picked(angles_.empty() ? even_angles(stored_views, *description.arc) : angles_, used));
    }
  }
}

}  // namespace conecl::io
