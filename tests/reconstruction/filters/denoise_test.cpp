#include <cmath>
#include <random>

#include "engine/diagnostics/reference/filter_cases.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"

// Most cases are float volumes with the same windows, so that they share their programs.

namespace conecl::test {
namespace {

using reference::Field;

// More than a tile along each axis. A CPU's last tile is less than a vector.
const reference::Noise awkward_volume{{67, 19, 9}, 1, PixelType::float32};

Field plain_tv(const Field& field) {
  return reference::total_variation(field, 0.075, {1, 0.5, 0.25}, 4);
}
const std::string tv_step = "tv:noise=0.25,strength=0.5,iterations=4,spacing=0.1,0.2,0.4";

Field plain_nlm(const Field& field) {
  return reference::non_local_means(field, {7, 3, 5}, {3, 3, 3}, 0.125, 0.2);
}
const std::string nlm_step = "nlm:noise=0.125,strength=2,size=7,3,5";

Volume volume_of(const std::array<int, 3>& size,
                 const std::function<double(int, int)>& at_x_and_z) {
  Volume volume{{size}, Pixels(PixelType::float32, Grid{size}.voxels())};
  int i = 0;
  for (float& value : volume.voxels.as<float>()) {
    value = static_cast<float>(at_x_and_z(i % size[0], i / (size[0] * size[1])));
    ++i;
  }
  return volume;
}

Field field_of(const Volume& volume) {
  return reference::as_field(volume.voxels, volume.grid.size);
}

}  // namespace

TEST_CASE("tv and nlm equal their definitions, with other settings along each axis") {
  CHECK(reference::error_share(device(), {tv_step, awkward_volume, plain_tv}) <= 1);
  CHECK(reference::error_share(device(), {nlm_step, awkward_volume, plain_nlm}) <= 1);
}

TEST_CASE("tv and nlm take integers, colour pictures and rows shorter than a vector") {
  const auto tv = [](double weight) {
    return [=](const Field& f) { return reference::total_variation(f, weight, {1, 1, 0}, 20); };
  };
  const auto nlm = [](reference::Sides search, reference::Sides patch, double noise) {
    return [=](const Field& f) {
      return reference::non_local_means(f, search, patch, noise, 0.8 * noise);
    };
  };
  const std::vector<reference::FilterCase> cases{
      {"tv:noise=30", {{23, 9, 1}, 3}, tv(18)},
      {"tv:noise=9000", {{3, 5, 1}, 1, PixelType::int16}, tv(5400)},
      {"nlm:noise=60,size=9,5,patch=5,3", {{69, 9, 1}, 3}, nlm({9, 5, 1}, {5, 3, 1}, 60)},
      {"nlm:noise=9000,patch=1,1,3",
       {{3, 2, 5}, 1, PixelType::int16},
       nlm({7, 7, 7}, {1, 1, 3}, 9000)}};
  for (const reference::FilterCase& test : cases) {
    INFO(test.step);
    CHECK(reference::error_share(device(), test) <= 1);
  }
}

TEST_CASE("tv and nlm leave NaN and infinity where they are") {
  Volume volume{{awkward_volume.size}, awkward_volume.pixels()};
  const std::size_t nan_at = 5000;
  volume.voxels.as<float>()[nan_at] = NAN;
  volume.voxels.as<float>()[66] = INFINITY;
  for (const auto& [step, plain] : {std::pair{tv_step, &plain_tv}, {nlm_step, &plain_nlm}}) {
    Pixels found = filter(device(), volume, FilterChain(step)).volume.voxels;
    Field exact = plain(field_of(volume));
    CHECK(std::isnan(found.as<float>()[nan_at]));
    exact.values[nan_at] = found.as<float>()[nan_at] = 0;
    CHECK(reference::error_share(found, exact) <= 1);
  }
}

TEST_CASE("tv reaches the known minimum for a step") {
  const Volume volume = volume_of({67, 5, 10}, [](int, int z) { return z < 4 ? 0 : 1; });
  const FilterChain chain("tv:noise=1,iterations=300,spacing=1,1,2");
  const Field found = field_of(filter(device(), volume, chain).volume);
  // Each side moves by the weight, 0.6, over its depth in units of the finest spacing.
  for (int z = 0; z < 10; ++z) {
    CHECK(std::abs(found.at(30, 2, z, 0) - (z < 4 ? 0.6 / 8 : 1 - 0.6 / 12)) < 1e-3);
  }
}

TEST_CASE("given only the noise, tv and nlm remove most of it and keep an edge, in any unit") {
  for (const double noise : {1e-3, 200.0}) {
    std::mt19937 random(1);
    std::normal_distribution<double> normal;
    const auto truth = [&](int x) { return x < 30 ? 0 : 8 * noise; };
    const Volume volume =
        volume_of({67, 16, 16}, [&](int x, int) { return truth(x) + noise * normal(random); });
    for (const std::string name : {"tv", "nlm"}) {
      INFO(name, " at a noise of ", noise);
      const FilterChain chain(name + ":noise=" + std::to_string(noise));
      const std::vector<float> found = filter(device(), volume, chain).volume.voxels.to_float();
      double squares = 0, edge = 0;
      for (int i = 0; i < std::ssize(found); ++i) {
        squares += std::pow(found[i] - truth(i % 67), 2) / found.size();
        if (i % 67 == 30) edge += (found[i] - found[i - 1]) / (16 * 16);
      }
      CHECK(std::sqrt(squares) < 0.2 * noise);
      CHECK(edge > 0.9 * truth(30));
    }
  }
}

TEST_CASE("tv and nlm refuse what they cannot use") {
  const auto refusal = [](const char* step) {
    return error_of([&] { filter(device(), make_image({4, 4}).view(), FilterChain(step)); });
  };
  check_mentions(refusal("tv"), "step tv", "noise=", "standard deviation");
  check_mentions(refusal("nlm:size=5"), "step nlm", "noise=", "standard deviation");
  check_mentions(refusal("tv:noise=0"), "noise must be", "'0'");
  check_mentions(refusal("tv:noise=1,spacing=1,0"), "spacing must be");
  check_mentions(refusal("tv:noise=1,spacing=1,1,2"), "along z");
  check_mentions(refusal("nlm:noise=1,patch=4"), "patch must be odd");
  check_mentions(refusal("nlm:noise=1,size=5,5,5"), "along z");
}

}  // namespace conecl::test
