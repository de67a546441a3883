#include <algorithm>
#include <random>

#include "tests/reconstruction/ct/poses.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"
#include "tests/support/scans.hpp"

namespace conecl::test {
namespace {

// The detector sees 31.6 mm to each side of the axis, in a fan of 12.1 degrees.
Geometry orbit_of(std::vector<double> angles, double offset = 0) {
  return make_geometry({300, 600, {1, 1}, std::move(angles), offset}, 127, 5);
}

const Phantom phantom = soft_phantom(28);
const Grid mid_plane = Grid::centred({71, 83, 1}, {0.7, 0.7, 0.7});

Reconstruction through(const std::vector<double>& angles, const Weighting& weighting = {}) {
  return reconstruct(scan_of(phantom, orbit_of(angles)), mid_plane, {.weighting = weighting});
}

double error_in(const Reconstruction& result) { return flat_error(result, phantom, 1.5); }

TEST_CASE("Parker, half-fan and edge weights are safe at any size" * doctest::test_suite("small")) {
  const Phantom wide{{{}, {15, 15, 1e3}, 0.02}};
  const Grid grid = Grid::centred({7, 7, 1}, {2, 2, 1});
  std::vector<double> with_gap = even_angles(40, 220);
  with_gap.erase(with_gap.begin() + 20, with_gap.begin() + 23);
  for (const Geometry& geometry :
       {sweeps_of({{}}, with_gap, 21, 3), sweeps_of({{-3}}, even_angles(16), 21, 3),
        sweeps_of({{3}, {-3}}, even_angles(16, 200), 21, 3)}) {
    const TestScan scan = scan_of(wide, geometry);
    for (const Kernel kernel : {Kernel::coalesced, Kernel::cpu}) {
      CHECK(flat_error(reconstruct(scan, grid, {.kernel = kernel}), wide, 1) < 0.03);
    }
  }
}

TEST_CASE("short scans, either way round and from any start") {
  for (const double arc : {193.0, -200.0, 270.0, -330.0}) {
    for (const double start : {0.0, 251.0}) {
      CAPTURE(arc);
      CAPTURE(start);
      const Reconstruction result =
          through(even_angles(static_cast<int>(std::abs(arc) * 1.5), arc, start));
      check_mentions(result.notes, "short scan", "with Parker");
      CHECK(result.warnings.empty());
      CHECK(error_in(result) < 0.015);
    }
  }
  const Reconstruction unweighted = through(even_angles(330, 220), {.parker = Choice::off});
  CHECK(error_in(unweighted) > 0.03);
  CHECK(error_in(through(even_angles(400), {.parker = Choice::on})) < 0.015);
}

TEST_CASE("the first and last views of a short scan count") {
  const TestScan scan = scan_of(phantom, orbit_of(even_angles(50, 200)));
  const auto before = reconstruct(scan, mid_plane).voxels;
  for (const std::size_t view : {0, 49}) {
    TestScan changed = scan;
    for (int row = 0; row < 5; ++row) changed.at(view, row, 63) += 1;
    CHECK(relative_rms(reconstruct(changed, mid_plane).voxels, before) > 1e-3);
  }
}

TEST_CASE("a sparse, jittered full turn is not a short scan") {
  std::mt19937 random(23);
  for (int trial = 0; trial < 20; ++trial) {
    std::vector<double> angles = even_angles(23);
    for (double& angle : angles) angle += 7 * (random() / 2147483648.0 - 1);
    check_mentions(through(angles).notes, "a full turn, without Parker");
  }
}

TEST_CASE("too short an arc is finite, with a warning") {
  const Circle nearly_parallel{1e5, 1.0001e5, {0.5, 0.5}, even_angles(300, 180)};
  const Reconstruction result =
      reconstruct(scan_of(phantom, make_geometry(nearly_parallel, 127, 5)), mid_plane);
  check_mentions(result.warnings, "too short", "180");
  CHECK(error_in(result) < 0.025);
  const Reconstruction cone = through(even_angles(300, 180));
  check_mentions(cone.warnings, "too short", "192.1");
  CHECK(error_in(cone) < 0.1);
  check_mentions(through(even_angles(100, 6.283)).warnings, "radians");
}

TEST_CASE("repeated, unordered, uneven and missing angles") {
  const auto even = through(even_angles(360)).voxels;
  CHECK(relative_rms(through(even_angles(361, 361)).voxels, even) < 2e-4);
  CHECK(relative_rms(through(even_angles(1080, 1080)).voxels, even) < 2e-4);
  std::vector<double> angles = even_angles(360);
  std::shuffle(angles.begin(), angles.end(), std::mt19937(1));
  CHECK(relative_rms(through(angles).voxels, even) < 2e-4);

  angles = even_angles(600);
  for (double& angle : angles) angle += 15 * std::sin(angle * 0.0349066);
  CHECK(error_in(through(angles)) < 0.015);
  CHECK(error_in(through(angles, {.angular_weights = Choice::off})) > 0.03);

  angles = even_angles(600);
  std::erase_if(angles, [](double angle) {
    return (angle > 40 && angle < 44) || (angle > 200 && angle < 203);
  });
  CHECK(error_in(through(angles)) < 0.025);
  std::erase_if(angles, [](double angle) { return angle > 100 && angle < 125; });
  CHECK(error_in(through(angles)) < 0.025);
  std::erase_if(angles, [](double angle) { return angle > 250 && angle < 270; });
  const Reconstruction filled = through(angles);
  CHECK(filled.warnings == "");
  CHECK(error_in(filled) < 0.025);
  std::erase_if(angles, [](double angle) { return angle > 280 && angle < 305; });
  check_mentions(through(angles).warnings, "gap of 2");
}

std::vector<double> arcs_of(int views, double arc, const std::vector<double>& starts) {
  std::vector<double> angles;
  for (const double start : starts)
    std::ranges::copy(even_angles(views, arc, start), back_inserter(angles));
  return angles;
}

TEST_CASE("arcs that together measure every line are one whole scan") {
  std::vector<double> with_stray_view = even_angles(315, 210);
  with_stray_view.push_back(280);
  for (const auto& angles : {arcs_of(135, 90, {0, 120, 240}), with_stray_view}) {
    const Reconstruction result = through(angles);
    CHECK(result.warnings == "");
    CHECK(error_in(result) < 0.015);
  }
  check_mentions(through(arcs_of(110, 110, {0, 180})).warnings, "no opposite ray fills");
}

TEST_CASE("views in clumps keep their mean value, and draw a warning") {
  for (const auto& [clumps, warning] : {std::pair{24, "gap of 13"}, {40, "unevenly spread"}}) {
    const Reconstruction result = through(arcs_of(5, 2.5, even_angles(clumps)));
    check_mentions(result.warnings, warning);
    CHECK(std::abs(mean_near(mid_plane, result.voxels, {0, -14, 0}, 6) / 0.02 - 1) < 0.01);
  }
}

TEST_CASE("sweeps with the detector in several places equal one of a wide detector") {
  const Grid grid = Grid::centred({35, 41, 1}, {1.4, 1.4, 1});
  for (const double arc : {220.0, 360.0}) {
    const std::vector<double> angles = even_angles(static_cast<int>(arc / 2), arc);
    const auto wide = reconstruct(scan_of(phantom, sweeps_of({{}}, angles, 80, 3)), grid).voxels;
    for (const Geometry& geometry :
         {sweeps_of({{16}, {-16}}, angles, 48, 3), sweeps_of({{-24}, {0}, {24}}, angles, 32, 3)}) {
      const Reconstruction result = reconstruct(scan_of(phantom, geometry), grid);
      CHECK(result.warnings == "");
      CHECK(result.notes.find("edge extension") == std::string::npos);
      CHECK(relative_rms(result.voxels, wide) < 1e-3);
      CHECK(make_grid(geometry).size[0] >= 79);
    }
    const Geometry touching = sweeps_of({{20}, {-20}}, angles, 40, 3);
    CHECK(relative_rms(reconstruct(scan_of(phantom, touching), grid).voxels, wide) < 1e-3);
  }

  // The start of the arc fills the gap only in part.
  Geometry gapped = sweeps_of({{10}, {-10}}, even_angles(100, 200), 56, 3);
  gapped.views.erase(gapped.views.begin() + 84, gapped.views.begin() + 93);
  check_mentions(reconstruct(scan_of(phantom, gapped), grid).warnings, "a gap of 20");

  Geometry alternating{48, 3};
  Geometry switching{48, 3};
  for (int angle = 0; angle < 360; ++angle) {
    alternating.views.push_back(view_in({angle % 2 == 0 ? 16.0 : -16.0}, angle));
    switching.views.push_back(view_in({angle < 180 ? 16.0 : -16.0}, angle));
  }
  const Geometry zoomed = sweeps_of({{}, {.radius = 150}}, even_angles(180), 72, 3);
  for (const Geometry& geometry : {alternating, zoomed})
    CHECK(flat_error(reconstruct(scan_of(phantom, geometry), grid), phantom, 2.5) < 0.015);
  // Each half of the turn measures the same half of the lines.
  check_mentions(reconstruct(scan_of(phantom, switching), grid).warnings, "within 8 mm");
}

TEST_CASE("a wide cylinder stays flat with the detector shifted to either side") {
  for (const double shift : {0.25, -0.25, 0.4, -0.4, 0.07}) {
    CAPTURE(shift);
    const double radius = 29 + 58 * std::abs(shift);
    const Phantom cylinder{{{1, 0, 0}, {radius - 1, radius - 1, 1e3}, 0.02},
                           {{-20, 9, 0}, {6, 6, 6}, 0.01}};
    const Geometry geometry = orbit_of(even_angles(500, shift > 0.3 ? -360 : 360), 127 * shift);
    const Grid whole = make_grid(geometry);
    CHECK(whole.size[0] * whole.spacing.x > 2 * radius);
    const Reconstruction result =
        reconstruct(scan_of(cylinder, geometry), Grid::centred({101, 101, 1}, {1.1, 1.1, 1}));
    check_mentions(result.notes, "half-fan weights");
    CHECK(result.warnings.empty());
    CHECK(flat_error(result, cylinder, 2) < 0.01);
    CHECK(std::abs(mean_near(result.grid, result.voxels, {}, 1.2) / 0.02 - 1) < 0.01);
  }
  const TestScan short_and_shifted = scan_of(phantom, orbit_of(even_angles(100, 220), 30));
  check_mentions(reconstruct(short_and_shifted, mid_plane).warnings, "need a full turn");
}

TEST_CASE("an object wider than the detector") {
  for (const Phantom& wide :
       {Phantom{{{}, {38, 38, 1e3}, 0.02}}, Phantom{{{}, {50, 50, 1e3}, 0.02}},
        Phantom{{{4, -2, 0}, {44, 30, 1e3}, 0.02, 20}, {{10, 5, 0}, {8, 8, 8}, 0.01}}}) {
    const TestScan scan = scan_of(wide, orbit_of(even_angles(400)));
    const Reconstruction extended = reconstruct(scan, mid_plane);
    check_mentions(extended.notes, "edge extension is on");
    CHECK(flat_error(extended, wide, 1.5, 30) < 0.025);
    CHECK(flat_error(reconstruct(scan, mid_plane, {.weighting = {.extend_edges = Choice::off}}),
                     wide, 1.5, 30) > 0.05);
  }
  const Phantom coin{{{}, {45, 45, 1.5}, 0.02}};
  const Geometry tall = make_geometry({300, 600, {1, 1}, even_angles(30)}, 127, 90);
  check_mentions(reconstruct(scan_of(coin, tall), mid_plane).notes, "edge extension is on");
  const TestScan noisy = scan_of(phantom, orbit_of(even_angles(50)), {.photons = 300});
  CHECK(reconstruct(noisy, mid_plane).notes.find("edge extension") == std::string::npos);
}

TEST_CASE("a slight helix is left to FDK, with a warning") {
  const auto helix = [](double rise) {
    Geometry geometry = make_geometry({300, 600, {1, 1}, even_angles(90)}, 127, 60);
    double z = -rise / 2;
    for (View& view : geometry.views) view.source.z = view.detector_centre.z = z += rise / 90;
    return scan_of(phantom, geometry);
  };
  check_mentions(reconstruct(helix(16), mid_plane).notes, "weighted backprojection");
  const Reconstruction low = reconstruct(helix(6), mid_plane);
  check_mentions(low.notes, "weighted backprojection");
  CHECK(error_in(low) < 0.025);
  const Reconstruction slight = reconstruct(helix(2.5), mid_plane);
  check_mentions(slight.notes, "a full turn");
  check_mentions(slight.warnings, "climbs 2.47 mm");
}

}  // namespace
}  // namespace conecl::test
