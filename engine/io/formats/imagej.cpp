#include "engine/io/formats/imagej.hpp"

#include <conecl/geometry.hpp>

#include "engine/io/files/fields.hpp"
#include "engine/io/files/text_file.hpp"
#include "host/base/fail.hpp"

namespace conecl::io {
namespace {

constexpr std::string_view axis_names = "xyz";

void read_placement(const Fields& fields, const std::array<double, 2>& resolution,
                    StackInfo& info) {
  Grid& grid = info.grid;
  const std::string common_unit = fields.word_or("unit", "");
  if (millimetres_in(common_unit) == 0) return;  // ImageJ's "pixel": no scale was set.
  info.has_spacing = resolution[0] > 0 && resolution[1] > 0;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name(1, axis_names[axis]);
    const std::string unit = fields.word_or(name + "unit", common_unit);
    const double millimetres = millimetres_in(unit);
    if (millimetres == 0) fail("its {}unit, '{}', is not a unit of length", name, excerpt(unit));
    const double side = axis == 2              ? std::abs(fields.number_or("spacing", 1))
                        : resolution[axis] > 0 ? 1 / resolution[axis]
                                               : 1;
    grid.spacing[axis] = fields.number_or(name + "spacing", side) * millimetres;
    // ImageJ's origin is the index at which the coordinate is 0.
    grid.origin[axis] = 0 - fields.number_or(name + "origin", 0) * grid.spacing[axis];
    if (fields.has(name + "direction")) {
      const std::vector<double> direction = fields.numbers(name + "direction", 3);
      grid.axes[axis] = {direction[0], direction[1], direction[2]};
    }
  }
}

}  // namespace

std::string imagej_description(const StackInfo& info) {
  const Grid& grid = info.grid;
  std::string text = "ImageJ=1.11a\n";
  if (grid.size[2] > 1) text += fmt::format("images={0}\nslices={0}\n", grid.size[2]);
  if (info.scaling != Scaling{}) {
    text += fmt::format("cf=0\nc0={}\nc1={}\nvunit=value\n", info.scaling.intercept,
                        info.scaling.slope);
  }
  if (!info.has_spacing) return text;
  // xspacing, yspacing and the directions are our own keys, which ImageJ ignores. The first two
  // keep the digits that TIFF's resolution tags round off.
  text += fmt::format("unit=mm\nspacing={}\nxspacing={}\nyspacing={}\n", grid.spacing.z,
                      grid.spacing.x, grid.spacing.y);
  for (int axis = 0; axis < 3; ++axis) {
    const char name = axis_names[axis];
    text += fmt::format("{}origin={}\n", name, 0 - grid.origin[axis] / grid.spacing[axis]);
    if (const Vec3& along = grid.axes[axis]; along != Grid{}.axes[axis]) {
      text += fmt::format("{}direction={} {} {}\n", name, along.x, along.y, along.z);
    }
  }
  return text;
}

int read_imagej_description(std::string_view description, const std::array<double, 2>& resolution,
                            StackInfo& info) {
  if (description.size() > max_header_bytes) {
    fail("its ImageJ description of {} bytes is too long", description.size());
  }
  const std::string text = decode_text(description);
  Fields fields;
  for (const std::string_view line : split_lines(text)) fields.add_line(line);
  int long_axes = 0;
  for (const std::string_view key : {"channels", "slices", "frames"}) {
    if (fields.number_or(key, 1) > 1) ++long_axes;
  }
  if (long_axes > 1) fail("it is a hyperstack; save one channel and time point as a plain stack");
  read_placement(fields, resolution, info);
  if (fields.has("cf")) {
    constexpr double straight_line = 0;
    if (fields.number("cf") != straight_line) {
      fail("its values have a curved calibration; convert it to 32 bit in ImageJ");
    }
    // ImageJ keeps a calibration in the text of a float image, but does not apply it.
    if (info.type != PixelType::float32) info.scaling = {fields.number("c1"), fields.number("c0")};
  }
  return fields.has("images") ? static_cast<int>(fields.integer("images", 1, max_views)) : 1;
}

}  // namespace conecl::io
