#include <algorithm>
#include <thread>

#include "engine/diagnostics/reference/fdk_reference.hpp"
#include "reconstruction/ct/geometry/detector_use.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"
#include "tests/support/scans.hpp"

namespace conecl::test {
namespace {

const FdkOptions plain{.normalisation = {.kind = ProjectionKind::line_integral},
                       .weighting = {.extend_edges = Choice::off}};

FdkOptions plain_with(Kernel kernel) {
  FdkOptions options = plain;
  options.kernel = kernel;
  return options;
}

Geometry skewed_circle(int columns, int rows, int views) {
  return make_geometry({100, 180, {60.0 / columns, 1.3}, even_angles(views, -360, 7), 0.7, 0.4, 1},
                       columns, rows);
}

TEST_CASE("FDK equals the textbook, through both filters" * doctest::test_suite("small")) {
  const TestScan scan = noise_scan(skewed_circle(29, 5, 9));
  const Grid grid = Grid::centred({9, 7, 3}, {2, 2.5, 1}, {1, -2, 0.2});
  const auto exact = reference::fdk(scan.pixels, scan.geometry, grid);
  for (const Kernel kernel : {Kernel::coalesced, Kernel::cpu}) {
    CHECK(relative_rms(reconstruct(scan, grid, plain_with(kernel)).voxels, exact) < 1e-4);
  }
}

TEST_CASE("every length of transform equals direct convolution") {
  const Grid grid = Grid::centred({23, 9, 2}, {1.1, 2, 0.5});
  // Leading radices 2 to 7, then three passes; the last is too long for a GPU's local memory.
  for (const int columns : {33, 96, 127, 160, 191, 223, 255, 4100}) {
    CAPTURE(columns);
    const TestScan scan =
        scan_of(sample_phantom(12), skewed_circle(columns, columns > 4000 ? 4 : 3, 5));
    const auto exact = reference::fdk(scan.pixels, scan.geometry, grid);
    for (const Kernel kernel : {Kernel::coalesced, Kernel::cpu}) {
      CHECK(relative_rms(reconstruct(scan, grid, plain_with(kernel)).voxels, exact) <
            (columns > 4000 ? 1e-3 : 1e-4));
    }
    if (columns > 4000) CHECK(relative_rms(reconstruct(scan, grid, plain).voxels, exact) < 2e-3);
  }
}

TEST_CASE("windows and the cut-off") {
  const TestScan scan = noise_scan(skewed_circle(127, 5, 9));
  const Grid grid = Grid::centred({31, 29, 2}, {0.7, 0.7, 1});
  FdkOptions options = plain_with(Kernel::cpu);
  for (const std::string name : {"shepp-logan", "cosine", "hamming", "hann"}) {
    CAPTURE(name);
    options.window = parse_ramp_window(name);
    options.cutoff = options.window == RampWindow::hann ? 0.6 : 1;
    const auto exact =
        reference::fdk(scan.pixels, scan.geometry, grid, options.window, options.cutoff);
    CHECK(relative_rms(reconstruct(scan, grid, options).voxels, exact) < 2e-3);
  }
}

TEST_CASE("flat regions are within 1.5 % of the truth on every kernel") {
  const Phantom phantom = soft_phantom(28);
  const TestScan scan =
      scan_of(phantom, make_geometry({300, 600, {1, 1}, even_angles(360), 1.3, 0, 0.8}, 127, 15));
  const Grid grid = Grid::centred({71, 83, 2}, {0.7, 0.7, 1});
  for (const Kernel kernel :
       {Kernel::texture, Kernel::coalesced, Kernel::cpu, Kernel::local, Kernel::hybrid}) {
    if (!device().info().images && (kernel == Kernel::texture || kernel == Kernel::hybrid))
      continue;
    CAPTURE(to_string(kernel));
    const Reconstruction result = reconstruct(scan, grid, {.kernel = kernel});
    CHECK(result.report.kernel == kernel);
    CHECK(flat_error(result, phantom, 1.5) < 0.015);
  }
}

TEST_CASE("values depend on neither view count nor magnification, and air is zero") {
  const Phantom ball{{{}, {10, 10, 10}, 0.03}};
  const Grid grid = Grid::centred({41, 41, 1}, {0.7, 0.7, 0.7});
  for (const int views : {275, 625}) {
    for (const double magnification : {1.2, 10.0}) {
      const double pixel = 0.25 * magnification;
      const Circle circle{100, 100 * magnification, {pixel, pixel}, even_angles(views)};
      const auto result = reconstruct(scan_of(ball, make_geometry(circle, 127, 3)), grid);
      CHECK(std::abs(mean_near(grid, result.voxels, {}, 7) / 0.03 - 1) < 0.003);
      CHECK(std::abs(mean_near(grid, result.voxels, {9, 9, 0}, 1.5)) < 0.0002);
    }
  }
}

TEST_CASE("cosine weights follow large offsets at short distances") {
  const Phantom rod{{{2, 1, 0}, {12, 12, 1e4}, 0.02}};
  const TestScan scan =
      scan_of(rod, make_geometry({50, 80, {0.8, 0.8}, even_angles(360), 25, -24}, 127, 63));
  const Grid grid = Grid::centred({31, 31, 4}, {0.8, 0.8, 5}, {0, 0, -7.5});
  for (const Choice half_fan : {Choice::off, Choice::automatic}) {
    CHECK(flat_error(reconstruct(scan, grid, {.weighting = {.half_fan = half_fan}}), rod, 2) <
          0.01);
  }
}

TEST_CASE("a raised source is placed rightly") {
  const Phantom balls{{{5, -3, 30}, {6, 6, 6}, 0.02}, {{-8, 4, 20}, {4, 4, 4}, 0.04}};
  Geometry geometry = make_geometry({200, 400, {0.8, 0.8}, even_angles(180)}, 96, 96);
  for (View& view : geometry.views) {
    view.source.z += 30;
    view.detector_centre.z += 18;
  }
  const Grid grid = Grid::centred({37, 31, 33}, {0.8, 0.8, 0.8}, {0, 0, 26});
  const Reconstruction result = reconstruct(scan_of(balls, geometry), grid);
  CHECK(flat_error(result, balls, 1.2) < 0.015);
  CHECK(std::abs(mean_near(grid, result.voxels, {5, -3, 20}, 2)) < 0.001);
}

TEST_CASE("the images' orientation, the axis's direction and the scale do not matter") {
  const Phantom phantom = sample_phantom(14);
  const Geometry geometry = skewed_circle(96, 47, 60);
  const Grid grid = Grid::centred({21, 23, 19}, {1.2, 1.2, 1.2});
  const auto expected = reconstruct(scan_of(phantom, geometry), grid).voxels;

  const Reconstruction sideways = reconstruct(scan_of(phantom, ct::turned(geometry)), grid);
  check_mentions(sideways.notes, "each image is turned");
  CHECK(relative_rms(sideways.voxels, expected) < 5e-4);

  Geometry mirrored = geometry;
  for (View& view : mirrored.views) view.row_step = -view.row_step;
  CHECK(relative_rms(reconstruct(scan_of(phantom, mirrored), grid).voxels, expected) < 5e-4);

  // The same scan with 1.2 um voxels, about the y axis, far from the origin.
  const auto moved = [](const Vec3& v) { return 1e-3 * Vec3{v.x, v.z, -v.y}; };
  const Vec3 far{40, -70, 25};
  TestScan tiny = scan_of(phantom, geometry);
  for (View& v : tiny.geometry.views) {
    v = {moved(v.source) + far, moved(v.detector_centre) + far, moved(v.column_step),
         moved(v.row_step)};
  }
  const Grid tiny_grid{grid.size,
                       1e-3 * grid.spacing,
                       moved(grid.origin) + far,
                       {{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}}};
  std::string warning;
  error_of([&] {
    plan_fdk(device().info(), tiny.source(), tiny.geometry, Grid::centred({1, 1, 1}, {1, 1, 1}), {},
             {.on_warning = [&](const std::string& text) { warning = text; }});
  });
  check_mentions(warning, "centre = 40 -70 25");
  auto voxels = reconstruct(tiny, tiny_grid).voxels;
  for (float& voxel : voxels) voxel *= 1e-3F;
  CHECK(relative_rms(voxels, expected) < 5e-4);
}

TEST_CASE("any split gives the volume of one pass, on either kind of memory") {
  TestScan scan = scan_of(sample_phantom(14), skewed_circle(96, 47, 21), {.photons = 1e4});
  for (int row = 0; row < 47; row += 3) scan.at(row % 21, row, 40) = std::nanf("");
  const Grid grid = Grid::centred({75, 71, 97}, {0.4, 0.4, 0.4});
  FdkOptions options{.corrections = {.outlier_threshold = 0.2}};
  const Reconstruction whole = reconstruct(scan, grid, options);
  CHECK(whole.report.slabs == 1);
  const Device other = device_as_if([](DeviceInfo& info) { info.discrete = !info.discrete; });
  for (const Device& on : {device(), other}) {
    for (const std::uint64_t memory :
         {std::uint64_t{0}, whole.report.memory / 10 * 9, std::uint64_t{600000}}) {
      CAPTURE(memory);
      options.memory = memory;
      const Reconstruction split = reconstruct(on, scan.source(), scan.geometry, grid, options);
      CHECK(relative_rms(split.voxels, whole.voxels) <
            (whole.report.kernel == Kernel::cpu ? 2e-5 : 2e-3));
      CHECK(split.report.repaired_pixels == 16);
      if (memory > 0) CHECK(split.report.memory <= memory);
      if (memory == 600000) CHECK(split.report.passes > 3);
    }
  }
  const Device small_buffers = device_as_if([](DeviceInfo& info) { info.max_buffer = 1500000; });
  options.memory = 0;
  const Reconstruction resident =
      reconstruct(small_buffers, scan.source(), scan.geometry, grid, options);
  CHECK(resident.report.passes == 1);
  CHECK(resident.report.slabs > 1);
  CHECK(relative_rms(resident.voxels, whole.voxels) < 1e-5);
}

TEST_CASE("a failing source, sink or observer ends the job, and the device works on") {
  struct FailingSink final : VolumeSink {
    bool finished = false;
    void begin(const Grid& /*grid*/) override {}
    void write(int /*first*/, std::span<const float> /*voxels*/) override {
      throw Error("disk full");
    }
    void finish() override { finished = true; }
  };
  struct FailingSource final : ProjectionSource {
    StackShape shape() const override { return {60, 96, 47}; }
    void read(int view, Range /*rows*/, std::span<std::byte> out) const override {
      if (view == 41) throw Error("view 41 is cut off");
      std::fill(out.begin(), out.end(), std::byte{});
    }
  };
  const TestScan scan = scan_of(sample_phantom(14), skewed_circle(96, 47, 60));
  const Grid grid = Grid::centred({21, 23, 19}, {1.2, 1.2, 1.2});
  const auto expected = reconstruct(scan, grid).voxels;
  FailingSink sink;
  CHECK(error_of([&] { fdk(device(), scan.source(), scan.geometry, grid, sink); }) == "disk full");
  CHECK(error_of([&] { fdk(device(), FailingSource(), scan.geometry, grid, sink); }) ==
        "view 41 is cut off");
  const Observer cancel{.on_progress = [](double share) {
    if (share > 0) throw Error("cancelled");
  }};
  CHECK(error_of([&] { fdk(device(), scan.source(), scan.geometry, grid, {}, cancel); }) ==
        "cancelled");
  CHECK(!sink.finished);

  std::vector<float> from_thread;
  std::thread thread([&] { from_thread = reconstruct(scan, grid).voxels; });
  CHECK(reconstruct(scan, grid).voxels == expected);
  thread.join();
  CHECK(from_thread == expected);
}

TEST_CASE("jobs that cannot work are refused by cause") {
  const TestScan scan = noise_scan(skewed_circle(29, 5, 9));
  const Grid grid = Grid::centred({8, 8, 2}, {1, 1, 1});
  const auto error_with = [&](const Geometry& geometry, const Grid& volume,
                              const FdkOptions& options) {
    return error_of([&] { plan_fdk(device().info(), scan.source(), geometry, volume, options); });
  };
  check_mentions(error_with(skewed_circle(29, 5, 10), grid, {}), "9 projections", "10 views");
  check_mentions(error_with(skewed_circle(30, 5, 9), grid, {}), "29 x 5", "30 x 5");
  check_mentions(error_with(scan.geometry, Grid::centred({8, 8, 2}, {50, 50, 1}), {}),
                 "reaches the source");
  check_mentions(error_with(scan.geometry, Grid::centred({8, 8, 2}, {1, 1, 1}, {0, 0, 90}), {}),
                 "outside the beam");
  check_mentions(error_with(scan.geometry, grid, {.cutoff = 1.5}), "cutoff");
  check_mentions(error_with(scan.geometry, grid, {.water = 1000}), "water", "1/mm");
  check_mentions(error_with(scan.geometry, grid, {.corrections = {.crop_px = {{20, 0, 10, 5}}}}),
                 "crop_px", "29 x 5");
  check_mentions(error_with(scan.geometry, grid, {.corrections = {.bin = 6}}), "bin is 6");
  check_mentions(error_with(scan.geometry, grid, {.normalisation = {.flat = {1, 2}}}),
                 "flat has 2 pixels");
  check_mentions(
      error_with(scan.geometry, grid, {.normalisation = {ProjectionKind::line_integral, 5}}),
      "line-integral");
}

}  // namespace
}  // namespace conecl::test
