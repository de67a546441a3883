#include <conecl/scan.hpp>
#include <conecl/volume_io.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"
#include "tests/support/program.hpp"
#include "tests/support/scans.hpp"

namespace conecl::test {
namespace {

Volume reconstructed(std::string_view scan, const std::string& flags = {}) {
  const ScratchFolder folder;
  const Outcome run =
      run_conecl(folder, "reconstruct '" + data_path(scan).string() + "' -o v.mha " + flags);
  REQUIRE_MESSAGE(run.status == 0, run.err);
  return read_volume(folder / "v.mha");
}

TEST_CASE("each ball is in its place, unmirrored") {
  const Volume volume = reconstructed("balls/scan.toml");
  const Phantom inserts{{{14, 4, 3}, {7, 7, 7}, 0.02},
                        {{-6, 15, -6}, {6, 6, 6}, -0.01},
                        {{-9, -12, 7}, {5, 5, 5}, 0.03}};
  for (const Ellipsoid& ball : inserts) {
    const auto around = [&](const Vec3& point, double radius) {
      return mean_near(volume.grid, volume.voxels.as<float>(), point, radius);
    };
    CHECK(std::abs(around(ball.centre, ball.radii.x - 2) - 0.02 - ball.attenuation) < 0.0005);
    // Opposite poles are equally far into the edge only if the ball is not displaced.
    for (const Vec3& pole : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
      const Vec3 reach = ball.radii.x * pole;
      CHECK(std::abs(around(ball.centre + reach, 2) - around(ball.centre - reach, 2)) <
            0.1 * std::abs(ball.attenuation));
    }
  }
}

TEST_CASE("tv comes twice as near to the whole molar as FDK, from a fifteenth of its views") {
  const auto slices = [](const std::string& flags) {
    return reconstructed("molar/scan.toml", "--size 100 100 8 --voxel 0.31 " + flags)
        .voxels.to_float();
  };
  const std::vector<float> all = slices("");
  CHECK(relative_rms(slices("--every 15 --method tv"), all) <
        relative_rms(slices("--every 15"), all) / 2);
}

TEST_CASE("the measured cylinder has its wall, and its insert where the picture shows it") {
  const Volume volume = reconstructed("cylinder/scan.toml");
  CHECK(volume.grid.size == std::array{175, 175, 175});
  const auto voxels = volume.voxels.as<float>();
  std::array<double, 80> sums{};
  std::array<double, 80> counts{};
  for (std::size_t i = 60 * volume.grid.slice_voxels(); i < 80 * volume.grid.slice_voxels(); ++i) {
    const std::size_t y = i / 175 % 175;
    const std::size_t ring =
        std::lround(std::hypot(i % 175 - 87.0, y - 87.0) * volume.grid.spacing.x);
    sums.at(ring) += voxels[i];
    ++counts.at(ring);
  }
  CHECK(std::abs(sums[26] / counts[26] - 0.026) < 0.004);
  CHECK(std::abs(sums[33] / counts[33]) < 0.003);
  CHECK(mean_near(volume.grid, voxels, {10, 12, 12}, 1.5) > 0.02);
  CHECK(mean_near(volume.grid, voxels, {-10, 12, 12}, 1.5) < 0.012);
}

TEST_CASE("the Elekta orbit, uneven and half-fan, gives a flat cylinder") {
  const ScratchFolder folder;
  constexpr int pixels = 128;
  folder.write("blank.raw", std::string(std::size_t{691} * pixels * pixels, '\1'));
  ScanSettings settings = read_scan_settings(data_path("scanners/rtk/v3_elekta_halffan.xml"));
  settings.files = folder / "blank.raw";
  settings.columns = settings.rows = pixels;
  settings.pixel_type = PixelType::uint8;
  settings.pixel = {3.2, 3.2};
  const Geometry geometry = open_scan(settings).geometry;

  const Phantom cylinder{{{}, {170, 170, 1e4}, 0.02}};
  const Reconstruction result = reconstruct(device(), *project(cylinder, geometry), geometry,
                                            Grid::centred({91, 91, 1}, {4, 4, 4}));
  check_mentions(result.notes, "half-fan weights", "angular weights", "a full turn");
  CHECK(result.warnings.empty());
  CHECK(flat_error(result, cylinder, 8) < 0.01);
}

}  // namespace
}  // namespace conecl::test
