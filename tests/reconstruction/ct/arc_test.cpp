#include "reconstruction/ct/calibrate/arc.hpp"

#include "reconstruction/ct/calibrate/lit_region.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scans.hpp"

namespace conecl::test {
namespace {

constexpr PixelRegion all_pixels{0, 0, 64, 48};

Circle orbit_over(double arc, int views, double offset = 1.7) {
  return {300, 600, {2, 2}, even_angles(views, arc, 17), offset, 0, 1.5};
}

// As it seems to someone who takes the scan for a full turn.
ct::Motion motion_in(const Phantom& phantom, const Circle& truth, double photons = 1e4) {
  Circle assumed = truth;
  assumed.angles = even_angles(static_cast<int>(truth.angles.size()));
  return ct::read_motion(*project(phantom, make_geometry(truth, 64, 48), {50000, photons}), assumed,
                         {}, all_pixels, {});
}

TEST_CASE("the arc is found with its sign, within its stated error") {
  for (const double arc : {360.0, -360.0, -243.0, 300.0, 720.0}) {
    INFO(arc);
    const ct::ArcFit fit =
        ct::find_arc(motion_in(sample_phantom(26), orbit_over(arc, 150))).value_or(ct::ArcFit{});
    CHECK(std::abs(360 * fit.scale - arc) < 3 * 360 * fit.scale_error);
    CHECK(std::abs(360 * fit.scale - arc) < 1.5);
    CHECK(fit.tells_direction());
    CHECK_FALSE(fit.rival_scale);
  }
}

TEST_CASE("the arc of a half-fan scan is found") {
  const auto fit = ct::find_arc(motion_in(sample_phantom(40), orbit_over(-360, 120, 20)));
  CHECK(std::abs(360 * fit.value_or(ct::ArcFit{}).scale + 360) < 1);
}

TEST_CASE("what the views cannot tell of the arc is not claimed") {
  for (const double arc : {90.0, 140.0, 180.0}) {
    INFO(arc);
    CHECK_FALSE(ct::find_arc(motion_in(sample_phantom(26), orbit_over(arc, 90))));
  }
  const ct::Motion round = motion_in({{{0, 0, 0}, {20, 20, 20}, 0.02}}, orbit_over(360, 90));
  CHECK_FALSE(ct::find_arc(round));
  CHECK_FALSE(ct::moves_across_rows(round));

  Circle parallel = orbit_over(-360, 90);
  parallel.beam = Beam::parallel;
  parallel.pixel = {1, 1};
  const ct::ArcFit either =
      ct::find_arc(motion_in(sample_phantom(26), parallel)).value_or(ct::ArcFit{.scale = 0});
  CHECK(either.scale == doctest::Approx(1).epsilon(0.003));
  CHECK_FALSE(either.tells_direction());

  const Phantom cross{{{0, 0, 0}, {22, 6, 15}, 0.02}, {{0, 0, 0}, {6, 22, 15}, 0.02}};
  const ct::ArcFit symmetric =
      ct::find_arc(motion_in(cross, orbit_over(360, 120))).value_or(ct::ArcFit{});
  CHECK(symmetric.scale == doctest::Approx(1).epsilon(0.003));
  CHECK(symmetric.rival_scale);
}

TEST_CASE("a dark border is left out with its penumbra, and an object's shadow is not") {
  const Normalisation intensities{.kind = ProjectionKind::intensity};
  const auto lit_of = [&](const Phantom& phantom, double offset, bool has_border) {
    TestScan scan = scan_of(phantom, make_geometry(orbit_over(360, 8, offset), 64, 48));
    for (std::size_t i = 0; i < scan.pixels.size(); ++i) {
      const std::size_t column = i % 64, row = i / 64 % 48;
      const bool is_dark = column < 5 || column >= 61 || row < 7;
      const float beam = !has_border ? 1 : is_dark ? 0.1F : column == 5 ? 0.6F : 1;
      scan.pixels[i] = beam * std::exp(-scan.pixels[i]);
    }
    return ct::find_lit_region(scan.source(), intensities).pixels;
  };
  CHECK(lit_of(sample_phantom(20), 0, true) == PixelRegion{6, 7, 55, 41});
  CHECK(lit_of(sample_phantom(20), 0, false) == all_pixels);
  const Phantom dense_rod{{{0, 0, 0}, {35, 35, 500}, 0.1}};
  CHECK(lit_of(dense_rod, 22, false) == all_pixels);
}

}  // namespace
}  // namespace conecl::test
