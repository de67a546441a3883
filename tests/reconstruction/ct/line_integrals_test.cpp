#include "reconstruction/ct/preprocess/line_integrals.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"
#include "tests/support/scans.hpp"

namespace conecl::test {
namespace {

constexpr int columns = 37;
constexpr int rows = 13;
constexpr std::size_t pixels = std::size_t{columns} * rows;

TestScan small_noise() {
  return noise_scan(make_geometry({100, 200, {1, 1}, even_angles(3)}, columns, rows));
}

struct Prepared {
  std::vector<float> values;
  std::uint64_t repaired = 0;
  std::uint64_t starved = 0;
};

Prepared prepare(const ProjectionSource& source, ct::Preparation preparation) {
  if (preparation.region.rows == 0) preparation.region = {0, 0, columns, rows};
  const int width = preparation.region.columns / preparation.bin;
  const int height = preparation.region.rows / preparation.bin;
  slabs::StageClock clock;
  ct::LineIntegrals stream(device().runtime(), source, preparation, clock);
  Prepared result;
  stream.stream({{0, height}, 2}, [&](const cl::Buffer& images, Range views) {
    const auto part =
        device().runtime().download<float>(images, std::size_t{1} * views.count * width * height);
    result.values.insert(result.values.end(), part.begin(), part.end());
  });
  result.repaired = stream.repairs().total();
  for (const auto& view : stream.repairs().views) result.starved += view.starved;
  return result;
}

TEST_CASE("flat, dark and logarithm, with repairs" * doctest::test_suite("small")) {
  TestScan scan = small_noise();
  Normalisation fields{
      ProjectionKind::intensity, {}, std::vector<float>(pixels), std::vector<float>(pixels)};
  std::vector<float> expected;
  for (std::size_t i = 0; i < scan.pixels.size(); ++i) {
    fields.dark[i % pixels] = 100 + i % pixels % 7;
    fields.flat[i % pixels] = 4000 + 3 * (i % pixels);
    // A plane, so that the mean of a pixel's neighbours is the pixel.
    const std::size_t row = i / columns;
    expected.push_back(0.1 + 0.02 * (i % columns) + 0.03 * row);
    scan.pixels[i] = fields.dark[i % pixels] +
                     (fields.flat[i % pixels] - fields.dark[i % pixels]) * std::exp(-expected[i]);
  }
  scan.at(0, 3, 5) = 0;
  scan.at(1, 6, 20) = std::nanf("");
  scan.at(2, 11, 35) = INFINITY;
  fields.flat[8 * columns + 9] = fields.dark[8 * columns + 9];
  const Prepared result = prepare(scan.source(), {fields});
  CHECK(result.repaired == 6);
  CHECK(relative_rms(result.values, expected) < 1e-6);
}

TEST_CASE("outliers, offsets, beam hardening, crop and bin" * doctest::test_suite("small")) {
  TestScan scan = small_noise();
  const ct::Preparation steps{.normalisation = {ProjectionKind::line_integral},
                              .outlier_threshold = 0.4,
                              .view_offsets = {0.1F, -0.2F, 0.3F},
                              .pixel_offsets = {scan.pixels.begin(), scan.pixels.begin() + pixels},
                              .beam_hardening = {1.1, 0.3, -0.05},
                              .region = {1, 0, 36, 9},
                              .bin = 3};
  std::vector<double> expected(std::size_t{3} * 12 * 3);
  for (int view = 0; view < 3; ++view) {
    for (int row = 0; row < 9; ++row) {
      for (int column = 1; column < columns; ++column) {
        std::array<float, 9> around{};
        for (int i = 0; i < 9; ++i) {
          around[i] = scan.at(view, std::max(row + i / 3 - 1, 0),
                              std::min(column + i % 3 - 1, columns - 1));
        }
        std::sort(around.begin(), around.end());
        double p = scan.at(view, row, column);
        if (std::abs(p - around[4]) > 0.4) p = around[4];
        p -= steps.view_offsets[view] + scan.at(0, row, column);
        expected[(view * 3 + row / 3) * 12 + (column - 1) / 3] +=
            (1.1 * p + 0.3 * p * p - 0.05 * p * p * p) / 9;
      }
    }
  }
  CHECK(relative_rms(prepare(scan.source(), steps).values, expected) < 1e-6);
}

TEST_CASE("every pixel type") {
  for (const char* name : {"uint8", "int8", "uint16", "int16", "uint32", "int32"}) {
    CAPTURE(name);
    const PixelType type = parse_pixel_type(name);
    Pixels raw(type, pixels);
    visit_pixel_type(type, [&](auto value) {
      using Limits = std::numeric_limits<decltype(value)>;
      for (std::size_t i = 0; i < pixels; ++i) {
        raw.as<decltype(value)>()[i] =
            Limits::lowest() + (1.0 * Limits::max() - Limits::lowest()) * i / pixels;
      }
    });
    const MemorySource source(raw.bytes(), {1, columns, rows, type});
    CHECK(prepare(source, {{ProjectionKind::line_integral}}).values == raw.to_float());
  }
}

TEST_CASE("a dead border stays air, a wide gap is bridged, and a blank view is air" *
          doctest::test_suite("small")) {
  TestScan scan = small_noise();
  std::vector<float> expected(3 * pixels);
  for (std::size_t i = 0; i < 3 * pixels; ++i) {
    const std::size_t column = i % columns;
    const bool dead = i >= 2 * pixels || column < 6 || (column >= 20 && column < 31);
    expected[i] = i >= 2 * pixels || column < 14 ? 0 : 2;
    scan.pixels[i] = dead ? 0 : 1000 * std::exp(-expected[i]);
  }
  CHECK(relative_rms(prepare(scan.source(), {{ProjectionKind::intensity, 1000}}).values, expected) <
        1e-6);
}

TEST_CASE("two flats are blended by each view's place in the original stack" *
          doctest::test_suite("small")) {
  TestScan scan = noise_scan(make_geometry({100, 200, {1, 1}, even_angles(6)}, columns, rows));
  Normalisation fields{.kind = ProjectionKind::intensity, .dark = std::vector<float>(pixels, 50)};
  for (std::size_t i = 0; i < pixels; ++i) {
    fields.flat.push_back(4000 + 3 * i);
    fields.flat_after.push_back(3000 - i % 11 * 40);
  }
  std::vector<double> expected;
  for (std::size_t i = 0; i < scan.pixels.size(); ++i) {
    const std::size_t view = i / pixels;
    const double p = 0.1 + 0.02 * (i % columns);
    const double flat =
        std::lerp(fields.flat[i % pixels], fields.flat_after[i % pixels], view / 5.0);
    scan.pixels[i] = 50 + (flat - 50) * std::exp(-p);
    if (view == 1 || view == 2 || view == 4) expected.push_back(p);
  }
  fields.flat_after[5 * columns + 7] = 0;
  const auto some = selected(std::make_shared<MemorySource>(scan.source()), {1, 2, 4});
  const Prepared result = prepare(*some, {fields});
  CHECK(result.repaired == 3);
  CHECK(relative_rms(result.values, expected) < 1e-6);
}

TEST_CASE("starved rays get one count, and pixels that drop out are repaired" *
          doctest::test_suite("small")) {
  TestScan scan = small_noise();
  std::ranges::fill(scan.pixels, 500.0F);
  std::vector<double> expected(3 * pixels, std::log(2));
  const auto starve = [&](int view, int row, int column, float signal) {
    scan.at(view, row, column) = signal;
    expected[(view * rows + row) * columns + column] = std::log(1000 / std::max(signal, 1.0F));
  };
  // In view 0 a sharp clump, and in view 1 one pixel among dim ones.
  for (int i = 0; i < 9 * 10; ++i) starve(0, 2 + i / 10, 11 + i % 10, -(i % 3));
  for (int i = 0; i < 9; ++i) starve(1, 4 + i / 3, 34 + i % 3, i == 4 ? 0 : 3);
  scan.at(1, 9, 5) = 0;
  std::fill_n(&scan.at(2, 6, 0), columns, 0.0F);
  const Prepared result =
      prepare(scan.source(), {.normalisation = {ProjectionKind::intensity, 1000},
                              .faults = {.one_count = 1, .clumps_are_starved = true}});
  CHECK(result.starved == 91);
  CHECK(result.repaired == 91 + 1 + columns);
  CHECK(relative_rms(result.values, expected) < 1e-6);
}

TEST_CASE("a tall gap of known pixels is bridged along the columns" *
          doctest::test_suite("small")) {
  TestScan scan = small_noise();
  ct::Preparation steps{.normalisation = {ProjectionKind::line_integral},
                        .faults = {.dead = std::vector<std::uint8_t>(pixels), .tallest_gap = 9}};
  for (std::size_t i = 0; i < 3 * pixels; ++i) {
    const std::size_t row = i / columns % rows;
    steps.faults.dead[i % pixels] = row >= 2 && row < 11 ? 1 : 0;
    scan.pixels[i] = steps.faults.dead[i % pixels] != 0 ? 65535 : 0.1 * row + 0.02 * (i % columns);
  }
  const Prepared result = prepare(scan.source(), steps);
  CHECK(result.repaired == 3 * 9 * columns);
  for (int i = 5 * columns; i < 8 * columns; ++i) {
    const int row = i / columns;
    CHECK(std::abs(result.values[pixels + i] - 0.1 * row - 0.02 * (i % columns)) < 1e-6);
  }
}

const Phantom soft_object = soft_phantom(28);
const Geometry circle = make_geometry({300, 600, {1, 1}, even_angles(300), 1.5}, 127, 9);
const Grid middle_slice = Grid::centred({51, 61, 1}, {1, 1, 1});

TEST_CASE("bad pixels give a finite, right volume, and are counted") {
  TestScan scan = scan_of(soft_object, circle, {.air = 30000});
  FdkOptions options{.normalisation = {.flat = std::vector<float>(std::size_t{127} * 9, 30000),
                                       .dark = std::vector<float>(std::size_t{127} * 9)}};
  scan.at(10, 4, 60) = 0;
  scan.at(200, 4, 33) = std::nanf("");
  options.normalisation.flat[4 * 127 + 85] = 0;
  const Reconstruction result = reconstruct(scan, middle_slice, options);
  CHECK(result.report.repaired_pixels == 302);
  check_mentions(result.notes, "repaired 302");
  CHECK(flat_error(result, soft_object, 1.5) < 0.015);
}

TEST_CASE("a blank view is named, and swapped flat and dark are refused") {
  TestScan scan = scan_of(soft_object, circle, {.air = 30000});
  std::fill_n(&scan.at(17, 0, 0), 127 * 9, 0.0F);
  check_mentions(reconstruct(scan, middle_slice, {.normalisation = {.air = 30000}}).warnings,
                 "blank", ": 17.");
  const FdkOptions swapped{
      .normalisation = {.flat = std::vector<float>(std::size_t{127} * 9, 10),
                        .dark = std::vector<float>(std::size_t{127} * 9, 30000)}};
  check_mentions(error_of([&] { reconstruct(scan, middle_slice, swapped); }), "100 %", "swapped");
}

TEST_CASE("the air level is estimated through noise, and said") {
  const auto source = project(soft_object, circle, {.air = 30000, .photons = 5000});
  const Reconstruction result = reconstruct(device(), *source, circle, middle_slice);
  CHECK(std::abs(result.report.air.value_or(0) / 30000 - 1) < 0.004);
  check_mentions(result.notes, "assumed kind = intensity", "assumed air = ");
  check_mentions(reconstruct(scan_of(soft_object, circle, {.air = 30000}), middle_slice).warnings,
                 "kind = intensity");
}

TEST_CASE("Hounsfield units") {
  const auto hu = reconstruct(scan_of(soft_object, circle), middle_slice, {.water = 0.02}).voxels;
  CHECK(std::abs(mean_near(middle_slice, hu, {0, -8, 0}, 2)) < 8);
  CHECK(std::abs(mean_near(middle_slice, hu, {22, 18, 0}, 2) + 1000) < 8);
}

TEST_CASE("crop and bin keep the geometry, and a bin that matches coarse voxels saves dose") {
  const FdkOptions cropped{.corrections = {.crop_px = {{5, 1, 119, 7}}, .bin = 2}};
  CHECK(flat_error(reconstruct(scan_of(soft_object, circle), middle_slice, cropped), soft_object,
                   2.5) < 0.015);

  const TestScan noisy = scan_of(soft_object, circle, {.photons = 500});
  const Grid coarse = Grid::centred({35, 41, 1}, {1.5, 1.5, 1.5});
  const Reconstruction unbinned = reconstruct(noisy, coarse);
  check_mentions(unbinned.notes, "bin = auto");
  const Reconstruction binned = reconstruct(noisy, coarse, {.corrections = {.bin = 0}});
  check_mentions(binned.notes, "bin = 3");
  CHECK(flat_error(binned, soft_object, 3) < flat_error(unbinned, soft_object, 3) / 3);
}

TEST_CASE("a polynomial undoes beam hardening, and outlier removal zingers") {
  TestScan scan = scan_of(soft_object, circle);
  for (float& p : scan.pixels) p = (std::sqrt(1 + 0.8F * p) - 1) / 0.4F;
  CHECK(flat_error(reconstruct(scan, middle_slice), soft_object, 1.5) > 0.1);
  FdkOptions options{.corrections = {.beam_hardening = {1, 0.2}}};
  CHECK(flat_error(reconstruct(scan, middle_slice, options), soft_object, 1.5) < 0.015);
  for (int view = 0; view < 300; view += 7) scan.at(view, 4, 20 + view % 83) -= 1.5F;
  CHECK(flat_error(reconstruct(scan, middle_slice, options), soft_object, 1.5) > 0.03);
  options.corrections.outlier_threshold = 0.3;
  CHECK(flat_error(reconstruct(scan, middle_slice, options), soft_object, 1.5) < 0.015);
}

}  // namespace
}  // namespace conecl::test
