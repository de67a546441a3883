#include <algorithm>
#include <conecl/align.hpp>
#include <conecl/fdk.hpp>
#include <conecl/scan.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"
#include "tests/support/files.hpp"

namespace conecl::test {
namespace {

Scan open(std::string_view name) { return open_scan(read_scan_settings(data_path(name))); }

Alignment align_without_hint(const Scan& scan) {
  Circle start = scan.circle.value_or(Circle{});
  start.centre_offset_px = start.roll_deg = 0;
  return align(device(), *scan.projections, start, {scan.options.normalisation});
}

struct Rings {
  double ripple = 0;  // RMS of each circle's mean about those of its neighbours, from 3 to 21 mm.
  double wall = 0;    // The highest mean of a circle.
};

Rings measure_rings(const Scan& scan, int ring_width) {
  constexpr int side = 141;
  constexpr int slices = 60;
  constexpr int circles = 65;
  FdkOptions options = scan.options;
  options.corrections.ring_width_px = ring_width;
  const Volume volume = fdk(device(), *scan.projections, scan.geometry,
                            Grid::centred({side, side, slices}, {0.5, 0.5, 1}), options);
  std::vector<double> over_slices(circles);
  double squares = 0;
  for (int z = 0; z < slices; ++z) {
    std::vector<double> means(side);
    std::vector<int> counts(side);
    for (int i = 0; i < side * side; ++i) {
      const int x = i % side - side / 2;
      const int y = i / side - side / 2;
      const auto circle = std::lround(std::hypot(x, y));
      means[circle] += volume.voxels.as<float>()[z * side * side + i];
      ++counts[circle];
    }
    for (int r = 0; r < circles; ++r) over_slices[r] += (means[r] /= counts[r]) / slices;
    for (int r = 6; r < 42; ++r)
      squares += std::pow(means[r] - (means[r - 2] + means[r + 2]) / 2, 2);
  }
  return {std::sqrt(squares / slices / 36),
          *std::max_element(over_slices.begin(), over_slices.end())};
}

}  // namespace

TEST_CASE("the measured cylinder aligns near its stated values") {
  const Alignment found = align_without_hint(open("cylinder"));
  CHECK(std::abs(found.centre_offset_px + 1.31) < 0.3);
  CHECK(std::abs(found.roll_deg - 1.17) < 0.4);
  CHECK_FALSE(found.opposite_direction_fits_better);
}

TEST_CASE("the balls pin the signs of offset, roll and direction") {
  const Alignment found = align_without_hint(open("balls"));
  CHECK(std::abs(found.centre_offset_px - 2.4) < 0.05);
  CHECK(std::abs(found.roll_deg - 1.5) < 0.15);
  CHECK_FALSE(found.opposite_direction_fits_better);
}

TEST_CASE("the measured cylinder loses most of its rings and keeps its wall") {
  const Scan scan = open("cylinder");
  const Rings before = measure_rings(scan, 0);
  const Rings after = measure_rings(scan, 5);
  MESSAGE("ripple ", before.ripple, " to ", after.ripple, ", wall ", before.wall, " to ",
          after.wall);
  CHECK(after.ripple < 0.4 * before.ripple);
  CHECK(std::abs(after.wall / before.wall - 1) < 0.02);
}

}  // namespace conecl::test
