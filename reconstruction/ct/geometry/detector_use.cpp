#include "reconstruction/ct/geometry/detector_use.hpp"

#include <algorithm>

#include "host/base/fail.hpp"
#include "reconstruction/ct/geometry/orbit.hpp"

namespace conecl::ct {

void require_on_detector(std::string_view key, const PixelRegion& region, int columns, int rows) {
  if (region.first_column < 0 || region.first_row < 0 || region.columns < 1 || region.rows < 1 ||
      region.columns > columns - region.first_column || region.rows > rows - region.first_row) {
    fail(
        "{} = [{}, {}, {}, {}] is not a part of the {} x {} detector; it is the first column, the "
        "first row, the count of columns and the count of rows",
        key, region.first_column, region.first_row, region.columns, region.rows, columns, rows);
  }
}

PixelRegion used_region(const Geometry& geometry, const std::optional<PixelRegion>& crop, int bin) {
  PixelRegion region = crop.value_or(PixelRegion{0, 0, geometry.columns, geometry.rows});
  require_on_detector("crop_px", region, geometry.columns, geometry.rows);
  if (bin < 1 || bin > region.columns || bin > region.rows) {
    fail("bin is {}, but must be from 1 to the shorter side of the {} x {} pixels in use", bin,
         region.columns, region.rows);
  }
  region.columns -= region.columns % bin;
  region.rows -= region.rows % bin;
  return region;
}

Geometry cropped_and_binned(const Geometry& geometry, const PixelRegion& region, int bin) {
  Geometry result{region.columns / bin, region.rows / bin, {}, geometry.beam, geometry.detector};
  const double column = region.first_column + (region.columns - 1) / 2.0;
  const double row = region.first_row + (region.rows - 1) / 2.0;
  for (const View& view : geometry.views) {
    const Vec3 centre = geometry.pixel_position(view, column, row);
    Vec3 step = view.column_step;
    if (geometry.detector == Detector::curved) {
      step = norm(step) * unit(geometry.pixel_position(view, column + 1, row) -
                               geometry.pixel_position(view, column - 1, row));
    }
    result.views.push_back(
        {geometry.ray_start(view, centre), centre, bin * step, bin * view.row_step});
  }
  return result;
}

bool is_sideways(const Geometry& geometry) {
  const Orbit orbit = find_orbit(geometry);
  const auto sideways = [&](const View& view) { return frame_of(orbit, view).is_sideways(); };
  return 2 * std::ranges::count_if(geometry.views, sideways) > std::ssize(geometry.views);
}

Geometry turned(const Geometry& geometry) {
  if (geometry.detector == Detector::curved) {
    fail(
        "the rotation axis lies along the rows of a curved detector, but must lie along its "
        "straight columns");
  }
  Geometry result{geometry.rows, geometry.columns, {}, geometry.beam};
  for (const View& view : geometry.views) {
    result.views.push_back({view.source, view.detector_centre, -view.row_step, view.column_step});
  }
  return result;
}

PixelRegion turned(const PixelRegion& region, int rows) {
  return {rows - region.first_row - region.rows, region.first_column, region.rows, region.columns};
}

}  // namespace conecl::ct
