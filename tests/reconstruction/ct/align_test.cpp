#include <algorithm>
#include <conecl/align.hpp>
#include <conecl/phantom.hpp>
#include <random>

#include "reconstruction/ct/calibrate/direction.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"

namespace conecl::test {
namespace {

constexpr int side = 160;
constexpr Exposure noisy{.air = 50000, .photons = 10000};

Circle circle_of(std::vector<double> angles, double offset, double roll, double row_offset = 0) {
  return {300, 600, {1, 1}, std::move(angles), offset, row_offset, roll};
}

Circle without_hint(Circle circle) {
  circle.centre_offset_px = circle.roll_deg = 0;
  return circle;
}

Phantom long_cylinder(double radius) {
  return {{{2, -1, 0}, {0.8 * radius, 0.8 * radius, 2000}, 0.02},
          {{0.3 * radius, 0.2 * radius, 0}, {0.15 * radius, 0.15 * radius, 2000}, 0.02},
          {{-0.4 * radius, 0.1 * radius, 0}, {0.1 * radius, 0.1 * radius, 2000}, -0.02}};
}

std::vector<double> jittered_and_shuffled(std::vector<double> angles) {
  std::minstd_rand random(3);
  for (double& angle : angles) angle += std::uniform_real_distribution(-2.0, 2.0)(random);
  std::shuffle(angles.begin(), angles.end(), random);
  return angles;
}

struct Found : Alignment {
  std::string warnings;
};

Found run(const ProjectionSource& source, const Circle& start, const AlignOptions& options = {}) {
  std::string warnings;
  const Alignment alignment = align(device(), source, start, options,
                                    {.on_warning = [&](const auto& text) { warnings += text; }});
  return {alignment, warnings};
}

auto noisy_scan_of(const Phantom& phantom, const Circle& truth, int columns = side,
                   int rows = side) {
  return project(phantom, make_geometry(truth, columns, rows), noisy);
}

void check_close(const Alignment& found, const Circle& truth) {
  const double offset_error = std::abs(found.centre_offset_px - truth.centre_offset_px);
  const double roll_error = std::abs(found.roll_deg - truth.roll_deg);
  CHECK(offset_error < 0.15);
  CHECK(roll_error < 0.15);
  CHECK(offset_error <= 3 * found.centre_offset_uncertainty_px);
  CHECK(roll_error <= 3 * found.roll_uncertainty_deg);
  CHECK(found.centre_offset_uncertainty_px < 0.2);
  CHECK(found.roll_uncertainty_deg < 0.6);
}

}  // namespace

TEST_CASE("offset and roll are found with no hint on full, short and half-fan scans") {
  struct Case {
    std::string name;
    Circle truth;
    double radius;
  };
  const std::vector<Case> cases{
      {"full", circle_of(even_angles(180), 3.3, 1.7), 34},
      {"backward, raised", circle_of(even_angles(181, -360, 40), -5.7, -3.1, 11.4), 34},
      {"uneven", circle_of(jittered_and_shuffled(even_angles(180)), 0.45, 0.3), 34},
      {"short", circle_of(even_angles(200, 200, 300), 2.6, -1.2), 34},
      {"short, backward", circle_of(even_angles(120, -240, 15), -4.2, 2.1, -6), 34},
      {"half-fan 25 %", circle_of(even_angles(180), 40.3, 2.2, 5), 48},
      {"half-fan 45 %", circle_of(even_angles(180, -360), -71.8, -0.8), 60}};
  for (const Case& scan : cases) {
    for (const Phantom& phantom : {sample_phantom(scan.radius), long_cylinder(scan.radius)}) {
      INFO(scan.name, ", ellipsoids: ", phantom.size());
      const Found found = run(*noisy_scan_of(phantom, scan.truth), without_hint(scan.truth));
      check_close(found, scan.truth);
      CHECK_FALSE(found.opposite_direction_fits_better);
    }
  }
}

TEST_CASE("half a turn in a nearly parallel beam is aligned, less surely") {
  for (const double first_angle : {0.0, 50.0, 100.0}) {
    const Circle truth{9000, 9100, {0.5, 0.5}, even_angles(180, 180, first_angle), 3.3, 0, 1.2};
    const Found found = run(*noisy_scan_of(sample_phantom(34), truth), without_hint(truth));
    CHECK(std::abs(found.centre_offset_px - 3.3) < 2 * found.centre_offset_uncertainty_px);
    CHECK(std::abs(found.roll_deg - 1.2) < 2 * found.roll_uncertainty_deg);
    CHECK(found.centre_offset_uncertainty_px < 0.2);
    CHECK_FALSE(found.opposite_direction_fits_better);
  }
}

TEST_CASE("parallel beams, curved detectors, a shifted axis and helices are aligned") {
  const auto wide = [](std::vector<double> angles, Detector detector, double axis_offset,
                       double feed) {
    return Circle{100,      200,  {1, 1}, std::move(angles), 3.3, 2, 1.2, Beam::cone,
                  detector, feed, 0,      axis_offset};
  };
  const auto parallel = [](std::vector<double> angles, double axis_offset, double feed = 0) {
    return Circle{0, 0,          {0.5, 0.5},     std::move(angles), -4.6,
                  0, 1.2,        Beam::parallel, Detector::flat,    feed,
                  0, axis_offset};
  };
  const std::vector<std::pair<std::string, Circle>> cases{
      {"half a turn", parallel(even_angles(360, 180), 0)},
      {"half a turn and its end", parallel(even_angles(181, -181, 90), 2)},
      {"parallel, far off centre", parallel(even_angles(120), 25)},
      {"parallel helix", parallel(even_angles(240, 720), 0, 40)},
      {"curved", wide(even_angles(120), Detector::curved, 0, 0)},
      {"curved, short", wide(even_angles(150, -270), Detector::curved, 0, 0)},
      {"curved, shifted axis", wide(even_angles(120), Detector::curved, -20, 0)},
      {"flat, shifted axis", wide(even_angles(120), Detector::flat, 20, 0)},
      {"helix", wide(even_angles(360, 1080), Detector::flat, 0, 80)},
      {"curved helix", wide(even_angles(360, -1080), Detector::curved, 0, -50)}};
  for (const auto& scan : cases) {
    INFO(scan.first);
    const Circle& truth = scan.second;
    // Opposite views of a helix share too little of a round object to tell the roll.
    const Phantom phantom = truth.feed_per_turn == 0 ? sample_phantom(34) : long_cylinder(34);
    const Found found = run(*noisy_scan_of(phantom, truth), without_hint(truth));
    check_close(found, truth);
    CHECK_FALSE(found.opposite_direction_fits_better);
  }
}

TEST_CASE("align, apply, align again: no change") {
  const Circle truth = circle_of(even_angles(120), -2.37, 1.4);
  const auto source = noisy_scan_of(sample_phantom(34), truth);
  const Found first = run(*source, without_hint(truth));
  const Found second =
      run(*source, circle_of(truth.angles, first.centre_offset_px, first.roll_deg));
  check_close(first, truth);
  CHECK(first.warnings == "");
  CHECK(std::abs(second.centre_offset_px - first.centre_offset_px) < 0.005);
  CHECK(std::abs(second.roll_deg - first.roll_deg) < 0.01);
}

TEST_CASE("results are in raw pixels whatever the crop, bin, pixel shape or detector size") {
  Circle truth = circle_of(even_angles(90), 13.3, -1.6, 4);
  truth.pixel = {0.15, 1.5};
  const auto source = noisy_scan_of(long_cylinder(34), truth, 1101, 75);
  check_close(run(*source, without_hint(truth)), truth);
  const Corrections corrections{.crop_px = PixelRegion{131, 20, 950, 53}, .bin = 3};
  check_close(run(*source, without_hint(truth), {.corrections = corrections}), truth);
}

TEST_CASE("either value can be held") {
  const Circle truth = circle_of(even_angles(90), 4.6, 7.5);
  const auto source = noisy_scan_of(long_cylinder(34), truth);
  const Found offset = run(*source, circle_of(truth.angles, 0, 7.5), {.find_roll = false});
  check_close(offset, truth);
  CHECK(offset.roll_uncertainty_deg == 0);
  const Found roll = run(*source, circle_of(truth.angles, 4.6, 5), {.find_centre_offset = false});
  check_close(roll, truth);
  CHECK(roll.centre_offset_uncertainty_px == 0);
}

TEST_CASE("the wrong turning direction is noticed, and does not spoil the values") {
  for (const double arc : {360.0, 210.0}) {
    const Circle truth = circle_of(even_angles(140, -arc), 3.3, 1.2);
    const Found found =
        run(*noisy_scan_of(sample_phantom(34), truth), circle_of(even_angles(140, arc), 0, 0));
    check_close(found, truth);
    CHECK(found.opposite_direction_fits_better);
    check_mentions(found.warnings, "opposite turning direction");
  }
}

TEST_CASE("the quick check of the direction speaks only where the data can tell") {
  const auto contradicted = [](const Phantom& phantom, double true_arc, double stated_arc) {
    const auto source =
        noisy_scan_of(phantom, circle_of(even_angles(60, true_arc), 3.3, 0.5), side, 24);
    return ct::turns_against_its_angles(device(), *source,
                                        circle_of(even_angles(60, stated_arc), 0, 0), {}, {});
  };
  for (const double arc : {360.0, -215.0}) {
    CHECK(contradicted(sample_phantom(34), arc, -arc));
    CHECK_FALSE(contradicted(sample_phantom(34), arc, arc));
    CHECK_FALSE(contradicted({{{}, {30, 30, 30}, 0.02}}, arc, -arc));
    CHECK_FALSE(contradicted({}, arc, -arc));
  }
  CHECK_FALSE(contradicted(sample_phantom(34), 120, -120));
}

TEST_CASE("what the scan cannot tell is left alone, with a warning") {
  const Circle truth = circle_of(even_angles(90), 3.3, 1.2);
  const Circle start = circle_of(truth.angles, 1, 0.5);
  const auto check_nothing_found = [](const Found& found, std::string_view why) {
    CHECK(found.centre_offset_px == 1);
    CHECK(found.roll_deg == 0.5);
    CHECK(std::isinf(found.centre_offset_uncertainty_px));
    CHECK(std::isinf(found.roll_uncertainty_deg));
    check_mentions(found.warnings, "cannot be aligned", why);
  };
  const auto check_only_offset_found = [](const Found& found) {
    CHECK(std::abs(found.centre_offset_px - 3.3) < 0.15);
    CHECK(found.roll_deg == 0.5);
    CHECK(std::isinf(found.roll_uncertainty_deg));
    CHECK_FALSE(found.opposite_direction_fits_better);
    check_mentions(found.warnings, "cannot tell the roll");
  };
  check_nothing_found(run(*noisy_scan_of({}, truth), start), "blank");
  check_nothing_found(run(*project({}, make_geometry(truth, side, side)), start), "blank");
  for (const auto& angles : {even_angles(60, 120), even_angles(1)}) {
    const Circle too_short = circle_of(angles, 1, 0.5);
    check_nothing_found(run(*noisy_scan_of(sample_phantom(34), too_short), too_short),
                        "no opposite rays");
  }
  check_only_offset_found(run(*noisy_scan_of({{{}, {30, 30, 30}, 0.02}}, truth), start));
  check_only_offset_found(run(*noisy_scan_of(long_cylinder(34), truth, side, 1), start));
}

TEST_CASE("a scan that alignment cannot take is refused by name") {
  const Circle circle = circle_of(even_angles(30), 0, 0);
  const auto source = noisy_scan_of(sample_phantom(34), circle);
  const AlignOptions narrow{.corrections = {.crop_px = PixelRegion{70, 0, 9, side}}};
  check_mentions(error_of([&] { run(*source, circle, narrow); }), "16 columns");
  check_mentions(error_of([&] { run(*source, circle_of(even_angles(31), 0, 0)); }), "31 angles");
  check_mentions(error_of([&] { run(*source, circle_of(circle.angles, 0, 90)); }), "quarter_turns");
  Circle raised = circle;
  raised.elevation_deg = 30;
  check_mentions(error_of([&] { run(*source, raised); }), "laminography", "opposite rays");
}

}  // namespace conecl::test
