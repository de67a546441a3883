#include <conecl/field_of_view.hpp>
#include <conecl/projections.hpp>

#include "tests/support/checks.hpp"

namespace conecl::test {
namespace {

const Circle skewed{.source_to_axis = 300,
                    .source_to_detector = 600,
                    .pixel = {0.5, 0.7},
                    .angles = even_angles(12, -360, 90),
                    .centre_offset_px = 2.25,
                    .row_offset_px = -3,
                    .roll_deg = 4};

std::array<double, 2> pixel_of(const ProjectionMatrix& m, const Vec3& p) {
  const auto row = [&](std::size_t r) {
    return dot({m[4 * r], m[4 * r + 1], m[4 * r + 2]}, p) + m[4 * r + 3];
  };
  return {row(0) / row(2), row(1) / row(2)};
}

TEST_CASE("a circle follows the documented convention") {
  const Geometry geometry = make_geometry(skewed, 101, 60);
  const View& view = geometry.views.front();
  CHECK(norm(view.source - Vec3{300, 0, 0}) < 1e-9);
  const ProjectionMatrix matrix = projection_matrix(geometry, view);
  const auto origin = pixel_of(matrix, {});
  CHECK(origin[0] == doctest::Approx(52.25));
  CHECK(origin[1] == doctest::Approx(26.5));
  // One millimetre up is two on the detector: toward row 0 and, with this roll, toward column 0.
  const auto above = pixel_of(matrix, {0, 0, 1});
  CHECK(above[0] - origin[0] == doctest::Approx(-2 * 0.0697565 / 0.5));
  CHECK(above[1] - origin[1] == doctest::Approx(-2 * 0.9975641 / 0.7));
  CHECK(pixel_of(matrix, {0, 1, 0})[0] > origin[0] + 3.9);
}

TEST_CASE("matrices of any scale and sign give the views back") {
  const Geometry geometry = make_geometry(skewed, 101, 60);
  std::vector<ProjectionMatrix> matrices;
  for (const View& view : geometry.views) {
    const double scale = matrices.size() % 2 == 0 ? -1e-3 : 70;
    for (double& entry : matrices.emplace_back(projection_matrix(geometry, view))) entry *= scale;
  }
  const Geometry back = make_geometry(matrices, 0.5, 101, 60);
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    const auto& [source, centre, column_step, row_step] = geometry.views[i];
    CHECK(norm(back.views[i].source - source) < 1e-8);
    CHECK(norm(back.views[i].detector_centre - centre) < 1e-8);
    CHECK(norm(back.views[i].column_step - column_step) < 1e-10);
    CHECK(norm(back.views[i].row_step - row_step) < 1e-10);
  }
  matrices[3] = {};
  check_mentions(error_of([&] { make_geometry(matrices, 0.5, 101, 60); }), "view 3");
}

TEST_CASE("impossible circles are refused by name") {
  const auto error_with = [](double Circle::*field, double value) {
    Circle circle = skewed;
    circle.*field = value;
    return error_of([&] { make_geometry(circle, 101, 60); });
  };
  check_mentions(error_with(&Circle::source_to_axis, 700), "swapped", "700", "600");
  check_mentions(error_with(&Circle::source_to_axis, 0), "source_to_axis", "millimetres");
  check_mentions(error_with(&Circle::source_to_detector, std::nan("")), "source_to_detector");
  // The axis's column typed in place of its offset, or the wrong unit.
  check_mentions(error_with(&Circle::centre_offset_px, 52.25), "centre_offset_px", "pixels");
  check_mentions(error_with(&Circle::row_offset_px, -31), "row_offset_px", "60 rows");
}

TEST_CASE("the default volume is the field of view at the detector's resolution") {
  Circle circle{300, 600, {0.5, 0.8}, even_angles(90), 1.3};
  const Geometry geometry = make_geometry(circle, 100, 40);
  const Grid grid = make_grid(geometry);
  CHECK(grid.size == std::array{100, 100, 40});
  CHECK(norm(grid.spacing - Vec3{0.25, 0.25, 0.4}) < 1e-9);
  CHECK(norm(grid.centre()) < 1e-9);
  CHECK(make_grid(geometry, {.size = {{50, 50, 50}}}).spacing.z == doctest::Approx(0.5));
  CHECK(make_grid(geometry, {.size = {{50, 50, 1}}}).spacing.z == doctest::Approx(0.5));
  CHECK(make_grid(geometry, {.voxel = Vec3{1, 1, 1}}).size == std::array{25, 25, 16});
  CHECK(make_grid(geometry, {}, {.corrections = {.bin = 2}}).size == std::array{50, 50, 20});
  check_mentions(error_of([&] {
                   make_grid(geometry, {.voxel = Vec3{1e-5, 1, 1}});
                 }),
                 "limit is 65536");
  check_mentions(error_of([&] { make_grid(geometry, {.size = {{8, 100000, 8}}}); }), "100000");
  check_mentions(error_of([&] {
                   make_grid(geometry, {}, {.corrections = {.crop_px = {{60, 0, 30, 40}}}});
                 }),
                 "crop_px", "axis");
  check_mentions(error_of([&] {
                   make_grid(make_geometry({0.3, 0.6, {0.5, 0.5}, even_angles(9)}, 100, 40));
                 }),
                 "millimetres", "pixel");
  for (const double offset : {-40, 40}) {
    circle.centre_offset_px = offset;
    CHECK(make_grid(make_geometry(circle, 100, 40)).size == std::array{180, 180, 40});
  }
}

TEST_CASE("quarter turns go clockwise") {
  const std::array<std::uint8_t, 6> pixels{1, 2, 3, 4, 5, 6};
  const auto source = std::make_shared<MemorySource>(std::as_bytes(std::span(pixels)),
                                                     StackShape{1, 3, 2, PixelType::uint8});
  const auto after = [&](int turns) {
    std::array<std::uint8_t, 6> out{};
    const auto rotated = turned(source, turns);
    rotated->read(0, {0, rotated->shape().rows}, std::as_writable_bytes(std::span(out)));
    return out;
  };
  CHECK(after(1) == std::array<std::uint8_t, 6>{4, 1, 5, 2, 6, 3});
  CHECK(after(2) == std::array<std::uint8_t, 6>{6, 5, 4, 3, 2, 1});
  CHECK(after(-1) == std::array<std::uint8_t, 6>{3, 6, 2, 5, 1, 4});
  CHECK(after(4) == pixels);
}

}  // namespace
}  // namespace conecl::test
