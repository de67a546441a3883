// The solvers against exact answers, and against the faults that other tools have had.

#include <conecl/projector.hpp>
#include <conecl/solve.hpp>
#include <numbers>
#include <numeric>

#include "reconstruction/ct/iterative/solvers/steps.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"
#include "tests/support/scans.hpp"

namespace conecl::test {
namespace {

constexpr std::array solvers{Method::cgls, Method::sirt, Method::sart, Method::tv};

FdkOptions by(Method method, std::optional<int> iterations = {}, std::optional<int> subsets = {}) {
  return {.solver = {.method = method, .iterations = iterations, .subsets = subsets}};
}

/// A field of view 80 mm wide.
Circle turn_of(int views, int columns) {
  return {300, 600, {160.0 / columns, 160.0 / columns}, even_angles(views)};
}

Phantom four_balls() {
  return {{{0, 0, 0}, {30, 30, 30}, 0.02},
          {{14, 4, 3}, {7, 7, 7}, 0.02},
          {{-6, 15, -6}, {6, 6, 6}, -0.01},
          {{-9, -12, 7}, {5, 5, 5}, 0.03}};
}

template <typename Value>
std::vector<float> sampled(const Grid& grid, const Value& value) {
  std::vector<float> voxels;
  for (int z = 0; z < grid.size[2]; ++z) {
    for (int y = 0; y < grid.size[1]; ++y) {
      for (int x = 0; x < grid.size[0]; ++x)
        voxels.push_back(static_cast<float>(value(grid.position({1.0 * x, 1.0 * y, 1.0 * z}))));
    }
  }
  return voxels;
}

std::vector<float> voxel_means(const Grid& grid, const Phantom& phantom) {
  return sampled(grid, [&](const Vec3& centre) {
    double sum = 0;
    for (int i = 0; i < 27; ++i) {
      const std::array step{i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};
      sum +=
          attenuation_at(phantom, centre + (grid.spacing.x / 3) *
                                               Vec3{1.0 * step[0], 1.0 * step[1], 1.0 * step[2]});
    }
    return sum / 27;
  });
}

Reconstruction solved(const TestScan& scan, const Grid& grid, FdkOptions options, double air) {
  options.normalisation.air = air;
  return reconstruct(scan, grid, options);
}

TEST_CASE("the solvers' kernels give their known answers" * doctest::test_suite("small")) {
  for (const Device& one : cpu_and_weak_gpu()) {
    CHECK(ct::least_squares_answer(one.runtime()).error() < 1e-4);
    CHECK(ct::variation_answer(one.runtime()).error() < 1e-4);
  }
}

TEST_CASE("vectors on the host give the bits of those on the device" *
          doctest::test_suite("small")) {
  const std::array size{5, 11, 7};
  const auto run = [&](std::uint64_t part_bytes) {
    ocl::VectorSpace space(device().runtime(), part_bytes);
    ocl::Vector volume = space.from(size, ocl::jumbled_values(385));
    ocl::Vector pull = space.zeros(size), change = space.from(size, ocl::jumbled_values(385));
    ct::Flux flux{space.zeros(size), space.zeros(size), space.zeros(size)};
    const double variation = ct::step_flux(space, volume, flux, {1, 2, 3}, 0.5, 0.2F);
    ct::step_volume(space, volume, pull, change, flux, {1, 2, 3}, 0.1F, 2);
    return std::pair(variation, space.values_of(volume));
  };
  CHECK(run(1) == run(0));
  CHECK(run(6000) == run(0));
}

TEST_CASE("a smooth ball's total variation is its contrast times its area") {
  for (const Vec3& spacing : {Vec3{1, 1, 1}, Vec3{0.5, 0.5, 0.5}, Vec3{0.6, 1, 1.5}}) {
    const auto across = [](double side) { return static_cast<int>(56 / side); };
    const Grid grid =
        Grid::centred({across(spacing.x), across(spacing.y), across(spacing.z)}, spacing);
    ocl::VectorSpace space(device().runtime());
    const ocl::Vector ball = space.from(grid.size, sampled(grid, [](const Vec3& point) {
                                          return 0.15 * std::erfc((norm(point) - 20) / 2.5);
                                        }));
    ct::Flux flux{space.zeros(grid.size), space.zeros(grid.size), space.zeros(grid.size)};
    const double variation = ct::step_flux(space, ball, flux, spacing, 1, 1);
    CHECK(std::abs(variation / (0.3 * 4 * std::numbers::pi * 400) - 1) < 0.03);
  }
}

// By Cholesky's factors of the normal equations.
std::vector<double> dense_least_squares(const Projector& projector,
                                        std::span<const float> measured) {
  const std::size_t n = projector.grid().voxels();
  std::vector<std::vector<std::pair<std::size_t, double>>> rows(measured.size());
  std::vector<float> unit(n), column(measured.size());
  for (std::size_t j = 0; j < n; ++j) {
    unit[j] = 1;
    projector.forward(unit, column);
    unit[j] = 0;
    for (std::size_t i = 0; i < column.size(); ++i) {
      if (column[i] != 0) rows[i].emplace_back(j, column[i]);
    }
  }
  std::vector<double> normal(n * n), x(n);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const auto& [j, a] : rows[i]) {
      x[j] += a * measured[i];
      for (const auto& [k, b] : rows[i]) normal[j * n + k] += a * b;
    }
  }
  for (std::size_t j = 0; j < n; ++j) {
    double* const row = &normal[j * n];
    for (std::size_t k = 0; k <= j; ++k) {
      const double left = row[k] - std::transform_reduce(row, row + k, &normal[k * n], 0.0);
      row[k] = k < j ? left / normal[k * n + k] : std::sqrt(left);
    }
    x[j] = (x[j] - std::transform_reduce(row, row + j, x.data(), 0.0)) / row[j];
  }
  for (std::size_t j = n; j-- > 0;) {
    x[j] /= normal[j * n + j];
    for (std::size_t k = 0; k < j; ++k) x[k] -= normal[j * n + k] * x[j];
  }
  return x;
}

TEST_CASE("CGLS never raises its residual, and ends at the dense least squares") {
  const Grid grid = Grid::centred({12, 12, 12}, {4, 4, 4});
  TestScan scan = noise_scan(make_geometry(turn_of(30, 26), 26, 22));
  const Projector projector(device(), scan.geometry, grid);
  std::vector<float> clean(scan.pixels.size()), truth = ocl::jumbled_values(grid.voxels());
  for (float& voxel : truth) voxel = 0.01F + 0.02F * voxel;
  projector.forward(truth, clean);
  for (std::size_t i = 0; i < clean.size(); ++i)
    scan.pixels[i] = clean[i] + 0.02F * (scan.pixels[i] - 0.5F);

  std::vector<double> residuals;
  FdkOptions options = by(Method::cgls, 200);
  options.solver.on_iteration = [&](const Iteration& now) {
    residuals.push_back(now.residual);
    return true;
  };
  const Reconstruction result = reconstruct(scan, grid, options);
  REQUIRE(residuals.size() == 200);
  CHECK(std::ranges::adjacent_find(residuals, [](double before, double after) {
          return !(after <= before * (1 + 1e-6));
        }) == residuals.end());
  CHECK(relative_rms(result.voxels, dense_least_squares(projector, scan.pixels)) < 1e-3);
}

TEST_CASE("any voxel and any unit give the true attenuation") {
  const Phantom ball{{{}, {13, 13, 13}, 0.02}};
  const Circle circle{300, 600, {2, 2}, even_angles(40)};
  const TestScan scan = scan_of(ball, make_geometry(circle, 32, 32));
  TestScan tiny = scan;
  tiny.geometry = make_geometry({0.3, 0.6, {0.002, 0.002}, circle.angles}, 32, 32);
  for (const Method method : solvers) {
    CAPTURE(to_string(method));
    for (const double side : {0.5, 1.0, 2.0}) {
      CAPTURE(side);
      const int count = static_cast<int>(32 / side);
      const Grid grid = Grid::centred({count, count, 2}, {side, side, side});
      const Reconstruction result = reconstruct(scan, grid, by(method));
      CHECK(std::abs(mean_near(grid, result.voxels, {}, 8) / 0.02 - 1) < 0.01);
      if (side != 1) continue;
      Reconstruction shrunk =
          reconstruct(tiny, Grid::centred(grid.size, {0.001, 0.001, 0.001}), by(method));
      for (float& voxel : shrunk.voxels) voxel /= 1000;
      CHECK(relative_rms(shrunk.voxels, result.voxels) < 1e-3);
      CHECK(shrunk.report.solver.iterations == result.report.solver.iterations);
    }
  }
}

TEST_CASE("rays that graze or miss leave finite values, and unseen voxels keep their start") {
  const TestScan scan = scan_of({{{}, {8, 8, 8}, 0.02}}, make_geometry(turn_of(8, 40), 40, 11));
  const Grid grid = Grid::centred({11, 11, 31}, {2, 2, 2});
  const std::vector<float> start(grid.voxels(), 0.004F);
  for (const Method method : solvers) {
    CAPTURE(to_string(method));
    FdkOptions options = by(method, 10);
    options.solver.start = start;
    const Reconstruction result = reconstruct(scan, grid, options);
    CHECK(std::ranges::all_of(result.voxels, [](float v) { return std::abs(v) < 0.05F; }));
    // The penalty reaches into what no ray sees.
    if (method != Method::tv) CHECK(result.voxels.front() == start.front());
  }
}

TEST_CASE("a region equals the crop of the whole") {
  const TestScan scan = scan_of(soft_phantom(36), make_geometry(turn_of(30, 40), 40, 40));
  const Grid whole = Grid::centred({40, 40, 40}, {2, 2, 2});
  for (const auto& pair : {std::pair{Method::cgls, 32}, {Method::tv, 6}, {Method::cgls, 1}}) {
    const Method method = pair.first;
    const Grid region =
        Grid::centred({16, 16, pair.second}, {2, 2, 2}, {4, -2, 8.0 + pair.second % 2});
    CAPTURE(to_string(method));
    const std::vector<float> all = reconstruct(scan, whole, by(method)).voxels;
    const std::vector<float> crop = sampled(region, [&](const Vec3& point) {
      const Vec3 index = 0.5 * (point - whole.origin);
      return all[std::lround(index.x + 40 * index.y + 1600 * index.z)];
    });
    // A few slices have rows of their own, so CGLS stops elsewhere on its way to fitting the edges.
    const double limit = method == Method::cgls && pair.second == 1 ? 0.03 : 0.02;
    CHECK(relative_rms(reconstruct(scan, region, by(method)).voxels, crop) < limit);
  }
}

TEST_CASE("a rod longer than the cone is right in every fully seen slice") {
  const Phantom rod{{{3, 0, 0}, {28, 28, 5000}, 0.02}};
  const TestScan scan = scan_of(rod, make_geometry({150, 300, {4, 4}, even_angles(40)}, 40, 20));
  const Grid grid = Grid::centred({40, 40, 16}, {2, 2, 2});
  for (const Method method : solvers) {
    CAPTURE(to_string(method));
    const std::vector<float> voxels = reconstruct(scan, grid, by(method)).voxels;
    for (const int z : {0, 1, 8, 15}) {
      const auto slice = voxels.begin() + z * std::ptrdiff_t{1600};
      const Grid one = Grid::centred({40, 40, 1}, grid.spacing, {0, 0, 2.0 * z - 15});
      CHECK_MESSAGE(flat_error({one, {slice, slice + 1600}}, rod, 8) < 0.03, "slice ", z);
    }
  }
}

TEST_CASE("an object wider than the detector leaves no bright rim") {
  const Phantom disc{{{}, {52, 48, 500}, 0.02}};
  const TestScan scan = scan_of(disc, make_geometry(turn_of(60, 40), 40, 8));
  const Grid grid = Grid::centred({40, 40, 2}, {2, 2, 2});
  CHECK(flat_error(reconstruct(scan, grid, by(Method::tv)), disc, 2, 36) < 0.06);
  CHECK(flat_error(reconstruct(scan, grid, by(Method::cgls)), disc, 2, 36) < 0.15);
}

TEST_CASE("a detector shifted by 40 % leaves no ring at the overlap's edge") {
  const Phantom rod{{{}, {60, 60, 500}, 0.02}};
  Circle circle = turn_of(120, 40);
  circle.centre_offset_px = 16;
  const TestScan scan = scan_of(rod, make_geometry(circle, 40, 6));
  const Grid grid = Grid::centred({66, 66, 2}, {2, 2, 2});
  for (const Method method : solvers) {
    for (const int iterations : {10, 100}) {
      CAPTURE(to_string(method));
      CAPTURE(iterations);
      const std::vector<float> voxels = reconstruct(scan, grid, by(method, iterations)).voxels;
      // The overlap ends 8 mm from the axis.
      std::array<double, 9> sums{}, counts{};
      const std::vector<float> radii =
          sampled(grid, [](const Vec3& p) { return std::hypot(p.x, p.y); });
      for (std::size_t i = 0; i < radii.size(); ++i) {
        if (radii[i] >= 18) continue;
        sums.at(static_cast<int>(radii[i] / 2)) += voxels[i];
        ++counts.at(static_cast<int>(radii[i] / 2));
      }
      for (int ring = 2; ring < 8; ++ring)
        CHECK(std::abs(sums[ring] / counts[ring] / (sums[8] / counts[8]) - 1) < 0.02);
    }
  }
}

TEST_CASE("every geometry is solved") {
  const Phantom phantom = soft_phantom(28);
  const Circle usual = turn_of(30, 32);
  Circle parallel{.pixel = {2.5, 2.5}, .angles = even_angles(30, 180), .beam = Beam::parallel};
  Circle curved = usual, helix = usual, steep = usual, limited = usual;
  curved.detector = Detector::curved;
  curved.roll_deg = 3;
  helix.angles = even_angles(90, 1080);
  helix.feed_per_turn = 25;
  steep.angles = even_angles(60, 720);
  steep.feed_per_turn = 42;
  limited.angles = even_angles(30, 130);
  const Grid grid = Grid::centred({30, 30, 8}, {2.5, 2.5, 2.5});
  for (const auto& [circle, rows] :
       {std::pair{parallel, 32}, {curved, 32}, {helix, 12}, {steep, 12}, {limited, 32}}) {
    const double last_angle = circle.angles.back();
    CAPTURE(last_angle);
    const TestScan scan = scan_of(phantom, make_geometry(circle, 32, rows));
    CHECK(flat_error(reconstruct(scan, grid, by(Method::tv)), phantom, 5) < 0.04);
  }
  Circle slanted = usual;
  slanted.elevation_deg = 30;
  const TestScan scan = scan_of(phantom, make_geometry(slanted, 32, 32));
  CHECK(flat_error(reconstruct(scan, grid, by(Method::tv)), phantom, 5) < 0.1);
}

TEST_CASE("devices and slabs change a solver's volume only by rounding") {
  const TestScan scan = scan_of(soft_phantom(30), make_geometry(turn_of(12, 24), 24, 21));
  const Grid grid = Grid::centred({23, 22, 19}, {3.3, 3.4, 3.5});
  const std::vector<Device> three(3, device_as_if([](DeviceInfo& info) { info.discrete = false; }));
  for (FdkOptions options : {by(Method::tv, 3, 12), by(Method::cgls, 5), by(Method::sart, 2, 5)}) {
    CAPTURE(to_string(options.solver.method));
    // Texture units would round the first guess by the plan.
    options.kernel =
        device().info().type == DeviceType::cpu ? Kernel::automatic : Kernel::coalesced;
    const Reconstruction one = reconstruct(scan, grid, options);
    check_mentions(one.notes, "stay on device");
    for (const std::size_t count : {2, 3}) {
      std::vector<float> shared(grid.voxels(), NAN);
      MemorySink sink(shared);
      solve(std::span(three).first(count), scan.source(), scan.geometry, grid, sink, options);
      CHECK(relative_rms(shared, one.voxels) < 1e-4);
    }
    options.memory = options.solver.method == Method::tv ? 300 << 10 : 150 << 10;
    const Reconstruction parts = reconstruct(scan, grid, options);
    check_mentions(parts.notes, "in parts");
    CHECK(parts.report.memory <= options.memory);
    CHECK(relative_rms(parts.voxels, one.voxels) < 1e-4);
  }
}

TEST_CASE("tv serves 24 noisy views with no setting") {
  const TestScan scan =
      scan_of(four_balls(), make_geometry(turn_of(24, 80), 80, 80), {12000, 12000});
  const Grid grid = Grid::centred({80, 80, 80}, {1, 1, 1});
  const Reconstruction result = solved(scan, grid, by(Method::tv), 12000);
  CHECK(flat_error(result, four_balls(), 2) < 0.01);
  CHECK(flat_error(solved(scan, grid, {}, 12000), four_balls(), 2) > 0.08);
  CHECK(std::ranges::min(result.voxels) >= 0);
  check_mentions(result.notes, "from a trial", "by their counts");
}

TEST_CASE("the automatic strength is near the best") {
  const Grid grid = Grid::centred({40, 40, 4}, {2, 2, 2});
  const std::vector<float> truth = voxel_means(grid, four_balls());
  for (const auto& [views, photons] : {std::pair{12, 20000.0}, {24, 500.0}, {72, 5000.0}}) {
    const TestScan scan =
        scan_of(four_balls(), make_geometry(turn_of(views, 40), 40, 10), {40000, photons});
    std::vector<double> errors;
    for (const double strength : {1.0, 0.25, 0.5, 2.0, 4.0}) {
      FdkOptions options = by(Method::tv);
      options.solver.strength = strength;
      errors.push_back(relative_rms(solved(scan, grid, options, 40000).voxels, truth));
    }
    CHECK(errors[0] <= 1.2 * std::ranges::min(errors));
    CHECK(errors[0] < std::max(errors[1], errors[4]));
  }
}

TEST_CASE("the streaks of a metal ball fall to a third") {
  const Phantom water{{{}, {32, 32, 32}, 0.02}};
  const Phantom metal{{{12, 5, 0}, {4, 4, 4}, 0.5}, {{-14, -8, 0}, {3, 3, 3}, 0.5}};
  const Geometry geometry = make_geometry(turn_of(90, 64), 64, 14);
  TestScan scan = scan_of(water, geometry);
  // The beam hardens in the metal.
  const std::vector<float> paths = scan_of(metal, geometry).pixels;
  for (std::size_t i = 0; i < paths.size(); ++i) scan.pixels[i] += 2 * std::log1p(paths[i] / 2);
  const Grid grid = Grid::centred({64, 64, 2}, {1.25, 1.25, 1.25});
  const auto streaks = [&](const Reconstruction& result) {
    Phantom known = water;
    for (const Ellipsoid& ball : metal) known.push_back({ball.centre, ball.radii, -0.02});
    return flat_error(result, known, 3);
  };
  const double before = streaks(reconstruct(scan, grid));
  FdkOptions discounted = by(Method::tv);
  discounted.solver.metal = true;
  for (const FdkOptions& options : {by(Method::metal), discounted}) {
    const Reconstruction result = reconstruct(scan, grid, options);
    CHECK(streaks(result) < before / 3);
    CHECK(mean_near(grid, result.voxels, metal[0].centre, 2) > 0.2);
  }
  const Reconstruction plain = reconstruct(scan_of(water, geometry), grid, by(Method::metal));
  check_mentions(plain.warnings, "no metal is corrected");
  CHECK(flat_error(plain, water, 3) < 0.02);
}

TEST_CASE("a dense spot changes neither the settings nor what is taken for the object") {
  const Phantom light{{{}, {30, 30, 30}, 0.002}};
  const TestScan clean = scan_of(light, make_geometry(turn_of(24, 40), 40, 40), {60000, 60000});
  const Grid region = Grid::centred({14, 14, 3}, {2, 2, 2});
  TestScan stuck = clean;
  for (int view = 0; view < 24; ++view) stuck.at(view, 2, 11) = 3;
  Phantom with_bead = light;
  with_bead.push_back({{8, 0, 22}, {2, 2, 2}, 0.5});
  for (const TestScan& scan : {stuck, scan_of(with_bead, clean.geometry, {60000, 60000})}) {
    for (const Method method : {Method::cgls, Method::tv}) {
      const Reconstruction result = solved(scan, region, by(method), 60000);
      CHECK(std::abs(mean_near(region, result.voxels, {}, 12) / 0.002 - 1) < 0.03);
      if (method != Method::tv) continue;
      const double usual =
          solved(clean, region, by(method), 60000).report.solver.penalty.value_or(0);
      CHECK(std::abs(result.report.solver.penalty.value_or(0) / usual - 1) < 0.3);
    }
  }
}

TEST_CASE("what counts as metal depends on the whole object, and a wall is none") {
  const Geometry geometry = make_geometry(turn_of(60, 48), 48, 32);
  const auto threshold = [&](const Phantom& phantom, double z) {
    const Grid slice = Grid::centred({48, 48, 1}, {1.7, 1.7, 1.7}, {0, 0, z});
    return reconstruct(scan_of(phantom, geometry), slice, by(Method::metal))
        .report.solver.metal_threshold.value_or(0);
  };
  const Phantom steel{{{}, {15, 15, 15}, 0.02}, {{5, 0, 0}, {4, 4, 4}, 1}};
  CHECK(threshold(steel, 0) > 0.2);
  CHECK(threshold(steel, 10) > 0.2);
  CHECK(threshold({{{}, {22, 22, 22}, 0.04}, {{}, {19, 19, 19}, -0.036}}, 0) == 0);
}

TEST_CASE("a solver refuses what it cannot do, and never gives a wrong volume in silence") {
  TestScan scan = scan_of(soft_phantom(30), make_geometry(turn_of(6, 16), 16, 8));
  const Grid grid = Grid::centred({16, 16, 4}, {5, 5, 5});
  const auto refusal = [&](const FdkOptions& options) {
    return error_of([&] { reconstruct(scan, grid, options); });
  };
  check_mentions(refusal(by(Method::cgls, 0)), "iterations is 0");
  check_mentions(refusal(by(Method::sart, 1, 7)), "only 6 views");
  FdkOptions options = by(Method::sirt, 3);
  options.slices = Range{1, 2};
  check_mentions(refusal(options), "slices", "sirt");
  options = by(Method::cgls, 3);
  options.memory = 100;
  check_mentions(refusal(options), "too little");
  check_mentions(
      error_of([&] { fdk(device(), scan.source(), scan.geometry, grid, by(Method::tv)); }),
      "solve()");
  check_mentions(reconstruct(scan, grid, by(Method::cgls, 1, 3)).warnings, "subsets", "nothing");

  options = by(Method::cgls, 3);
  options.memory = 100 << 10;
  options.filter = FilterChain("box:size=3 box:size=3 tv:noise=1,iterations=30");
  options.solver.on_iteration = [](const Iteration& /*now*/) -> bool { throw Error("it ran"); };
  check_mentions(error_of([&] {
                   reconstruct(scan, Grid::centred({16, 16, 64}, {5, 5, 0.5}), options);
                 }),
                 "too little");

  const std::vector<float> huge(grid.voxels(), 1e37F);
  for (const Method method : solvers) {
    options = by(method, 3);
    options.solver.start = huge;
    check_mentions(refusal(options), "not finite", "no volume");
  }
  std::ranges::fill(scan.pixels, 0);
  options = by(Method::tv);
  options.normalisation.kind = ProjectionKind::line_integral;
  CHECK(reconstruct(scan, grid, options).voxels == std::vector<float>(grid.voxels()));
}

}  // namespace
}  // namespace conecl::test
