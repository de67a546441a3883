#include "reconstruction/regrid/resample.hpp"

#include <random>

#include "host/opencl/known_answer.hpp"
#include "reconstruction/slabs/uploader.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"

namespace conecl::test {
namespace {

using regrid::Box;
using regrid::Changes;
using regrid::Index;

Volume random_volume(const Index& size, PixelType type) {
  Volume volume{
      {size, {0.5, 0.75, 1.25}, {3, -2, 7}, {{{0.6, 0.8, 0}, {-0.8, 0.6, 0}, {0, 0, 1}}}}};
  volume.voxels = Pixels(type, volume.grid.voxels());
  std::mt19937 random(5);
  visit_pixel_type(type, [&]<typename T>(T /*zero*/) {
    for (T& voxel : volume.voxels.as<T>()) voxel = static_cast<T>(random());
  });
  return volume;
}

slabs::HostVolume stream_of(const Volume& volume) {
  return slabs::HostVolume::of({volume.grid, volume.voxels.type(), volume.voxels.bytes()});
}

// The references go through the world, so they also show that the new grid is true.
Vec3 index_at(const Grid& grid, const Vec3& point) {
  Vec3 index;
  for (int axis = 0; axis < 3; ++axis)
    index[axis] = dot(point - grid.origin, grid.axes[axis]) / grid.spacing[axis];
  return index;
}

std::vector<Vec3> indices_of(const Index& size) {
  std::vector<Vec3> all;
  for (int z = 0; z < size[2]; ++z) {
    for (int y = 0; y < size[1]; ++y) {
      for (int x = 0; x < size[0]; ++x) all.push_back({1.0 * x, 1.0 * y, 1.0 * z});
    }
  }
  return all;
}

std::size_t voxel_at(const Grid& grid, const Vec3& index) {
  return (std::lround(index.z) * grid.size[1] + std::lround(index.y)) * grid.size[0] +
         std::lround(index.x);
}

// With a fill of 0, the edge is repeated.
double trilinear(const Grid& grid, const std::vector<float>& values, const Box& box, const Vec3& at,
                 float fill) {
  double sum = 0;
  for (const Vec3& corner : indices_of({2, 2, 2})) {
    Vec3 tap;
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double first = box.first[axis], last = first + box.size[axis] - 1;
      if (fill != 0 && (at[axis] < first - 0.5 || at[axis] > last + 0.5)) return fill;
      const double whole = std::floor(at[axis]) + corner[axis];
      weight *= 1 - std::abs(at[axis] - whole);
      tap[axis] = std::clamp(whole, first, last);
    }
    sum += weight * values[voxel_at(grid, tap)];
  }
  return sum;
}

void check_copies(const Device& on, const Volume& volume, const Changes& changes) {
  const regrid::Sampling sampling = regrid::sampling_for(volume.grid, changes);
  REQUIRE(sampling.copies());
  const std::size_t each = bytes_per_pixel(volume.voxels.type());
  std::vector<std::byte> expected, found;
  for (const Vec3& index : indices_of(sampling.grid.size)) {
    const Vec3 at = index_at(volume.grid, sampling.grid.position(index));
    const auto voxel = volume.voxels.bytes().subspan(each * voxel_at(volume.grid, at), each);
    expected.insert(expected.end(), voxel.begin(), voxel.end());
  }
  const auto source = stream_of(volume);
  const int slabs = regrid::resample(
      on, source, sampling, {0, sampling.grid.size[2]},
      [&](int, auto voxels) { found.insert(found.end(), voxels.begin(), voxels.end()); },
      3 * regrid::least_memory(on.info(), source, sampling), {});
  CHECK(slabs > 1);
  CHECK(found == expected);
}

void check_means(const Device& on, const Volume& volume, const Changes& changes,
                 const Index& samples) {
  const regrid::Sampling sampling = regrid::sampling_for(volume.grid, changes);
  const std::vector<float> values = volume.voxels.to_float();
  const Box box = changes.crop.value_or(Box{.size = volume.grid.size});
  const std::vector<Vec3> within = indices_of(samples);
  std::vector<double> expected;
  for (const Vec3& index : indices_of(sampling.grid.size)) {
    double sum = 0;
    for (Vec3 at : within) {
      for (int axis = 0; axis < 3; ++axis) at[axis] = (at[axis] + 0.5) / samples[axis] - 0.5;
      sum += trilinear(volume.grid, values, box,
                       index_at(volume.grid, sampling.grid.position(index + at)), changes.fill);
    }
    expected.push_back(sum / static_cast<double>(within.size()));
  }
  const auto source = stream_of(volume);
  for (const int room : {0, 1, 5}) {
    const std::uint64_t memory = room * regrid::least_memory(on.info(), source, sampling);
    CHECK(ocl::worst_error(regrid::resampled(on, source, sampling, memory, {}), expected) < 1e-5);
  }
}

}  // namespace

TEST_CASE("a tiny volume is copied and interpolated" * doctest::test_suite("small")) {
  const Volume volume = random_volume({7, 5, 4}, PixelType::uint16);
  check_copies(device(), volume, {.flip = {false, true}, .turns = {{1, 90}}});
  check_means(device(), volume, {.turns = {{0, 25}}, .bin = Index{2, 1, 1}, .fill = 9}, {2, 1, 1});
}

TEST_CASE("crops, flips and quarter turns keep every bit, and every place") {
  const Volume volume = random_volume({67, 13, 11}, PixelType::uint32);
  for (const Device& on : cpu_and_weak_gpu()) {
    check_copies(on, volume, {});
    check_copies(on, volume, {.crop = Box{{1, 2, 3}, {65, 9, 7}}, .flip = {true, false, true}});
    check_copies(on, volume, {.turns = {{0, 30}, {0, 60}, {1, -90}, {2, 540}}});
  }
}

TEST_CASE("turns, bins and new voxels equal a plain reference in any memory") {
  const Volume volume = random_volume({67, 13, 11}, PixelType::int16);
  const Box box{{1, 2, 1}, {65, 9, 10}};
  for (const Device& on : cpu_and_weak_gpu()) {
    check_means(on, volume, {.flip = {false, false, true}, .bin = Index{3, 2, 4}}, {3, 2, 4});
    check_means(on, volume, {.crop = box, .voxel = Vec3{0.8, 0.4, 2.9}}, {2, 1, 3});
    check_means(on, volume, {.turns = {{1, 40}}, .bin = Index{3, 1, 2}, .fill = 1}, {3, 1, 2});
    check_means(on, volume, {.turns = {{2, 33}}, .fill = -500}, {1, 1, 1});
    check_means(
        on, volume,
        {.crop = box, .turns = {{0, 17}, {1, -71}}, .voxel = Vec3{0.9, 0.9, 0.9}, .fill = 70},
        {2, 2, 2});
  }
}

TEST_CASE("a NaN stays within its bin") {
  Volume volume = random_volume({6, 6, 6}, PixelType::float32);
  volume.voxels.as<float>()[(3 * 6 + 3) * 6 + 3] = NAN;
  const auto sampling = regrid::sampling_for(volume.grid, {.bin = Index{3, 3, 3}});
  const std::vector<float> found = regrid::resampled(device(), stream_of(volume), sampling, 0, {});
  CHECK(std::ranges::count_if(found, [](float value) { return std::isnan(value); }) == 1);
  CHECK(std::isnan(found.back()));
}

TEST_CASE("changes that do not fit the volume are refused") {
  const Volume volume = random_volume({6, 5, 4}, PixelType::uint8);
  const auto refusal = [&](const Changes& changes, std::uint64_t memory = 0) {
    return error_of([&] {
      regrid::resampled(device(), stream_of(volume), regrid::sampling_for(volume.grid, changes),
                        memory, {});
    });
  };
  check_mentions(refusal({.crop = Box{{0, 2, 0}, {6, 4, 4}}}), "crop", "along y", "0 to 4");
  check_mentions(refusal({.bin = Index{1, 1, 5}}), "bin", "along z");
  check_mentions(refusal({.voxel = Vec3{1e-6, 1, 1}}), "larger", "voxel");
  check_mentions(refusal({.voxel = Vec3{1, 100, 1}}), "spans only 3.75 mm");
  check_mentions(refusal({}, 10), "too little");
}

}  // namespace conecl::test
