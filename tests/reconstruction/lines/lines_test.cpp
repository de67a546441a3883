#include <algorithm>
#include <random>

#include "reconstruction/lines/plain_chain.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"
#include "tests/support/meshes.hpp"

namespace conecl::test {
namespace {

Chains plain_chains(const std::vector<Segment>& segments, const Grid& grid) {
  Chains chains{.starts = {0}};
  for (const Segment& segment : segments) {
    reference::walk_plainly(segment, [&](const VoxelIndex& v) {
      const auto inside = [&](int axis) { return v[axis] >= 0 && v[axis] < grid.size[axis]; };
      if (inside(0) && inside(1) && inside(2)) chains.voxels.push_back(v);
    });
    chains.starts.push_back(chains.voxels.size());
  }
  return chains;
}

void check_against_plain(const Device& device, const std::vector<Segment>& segments,
                         const Grid& grid, const LineOptions& options = {}) {
  const Chains expected = plain_chains(segments, grid);
  CHECK(trace_chains(device, segments, grid, options) == expected);
  std::vector<float> volume(grid.voxels());
  for (const auto& [x, y, z] : expected.voxels)
    volume[(z * grid.size[1] + y) * grid.size[0] + x] = 1;
  CHECK(voxelise(device, segments, grid, options).voxels.to_float() == volume);
  std::vector<float> streamed(grid.voxels(), NAN);
  MemorySink sink(streamed);
  CHECK(voxelise(device, segments, grid, sink, options) == std::ranges::count(volume, 1.0F));
  CHECK(streamed == volume);
}

std::vector<Segment> random_segments(int count, int low, int high) {
  std::mt19937 random(5);
  const auto point = [&] {
    VoxelIndex voxel{};
    for (std::int32_t& index : voxel) index = low + static_cast<int>(random() % (high - low + 1));
    return voxel;
  };
  std::vector<Segment> segments(count);
  for (Segment& segment : segments) segment = {point(), point()};
  return segments;
}

}  // namespace

TEST_SUITE("small") {
  TEST_CASE("a few segments match the serial reference") {
    check_against_plain(device(), random_segments(9, -2, 9), {{7, 5, 6}});
  }
}

TEST_CASE("chains that can be worked out by hand") {
  const auto chain = [](const Segment& segment) {
    return trace_chains(device(), std::vector{segment}, {{9, 9, 9}}).voxels;
  };
  using Voxels = std::vector<VoxelIndex>;
  CHECK(chain({{4, 4, 4}, {4, 4, 4}}) == Voxels{{4, 4, 4}});
  CHECK(chain({{2, 0, 2}, {0, 2, 0}}) == Voxels{{2, 0, 2}, {1, 1, 1}, {0, 2, 0}});
  // A tie, which the step that also moves along y wins.
  CHECK(chain({{0, 0, 0}, {2, 1, 0}}) == Voxels{{0, 0, 0}, {1, 1, 0}, {2, 1, 0}});
  // The nearest neighbour is not always the one that gets furthest.
  CHECK(chain({{0, 0, 0}, {5, 4, 0}}) ==
        Voxels{{0, 0, 0}, {1, 1, 0}, {2, 2, 0}, {3, 2, 0}, {4, 3, 0}, {5, 4, 0}});
  CHECK(chain({{-5, 1, 1}, {1, 1, 1}}) == Voxels{{0, 1, 1}, {1, 1, 1}});
  CHECK(chain({{-5, 3, 1}, {3, -5, 1}}).empty());
}

TEST_CASE("every short segment, with all its ties, is a 26-connected chain from end to end") {
  std::vector<Segment> segments(std::size_t{17} * 17 * 17);
  for (int i = 0; i < std::ssize(segments); ++i)
    segments[i] = {{8, 8, 8}, {i % 17, i / 17 % 17, i / 289}};
  const Grid grid{{17, 17, 17}};
  const Chains chains = trace_chains(device(), segments, grid);
  REQUIRE(chains == plain_chains(segments, grid));
  int faults = 0;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    faults += chains.voxels[chains.starts[i]] != segments[i].from ||
              chains.voxels[chains.starts[i + 1] - 1] != segments[i].to;
    for (std::size_t v = chains.starts[i] + 1; v < chains.starts[i + 1]; ++v) {
      const VoxelIndex &a = chains.voxels[v - 1], &b = chains.voxels[v];
      faults +=
          std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])}) != 1;
    }
  }
  CHECK(faults == 0);
}

TEST_CASE("clipped segments match the reference, also in slabs and batches") {
  for (const Device& device : cpu_and_weak_gpu()) {
    check_against_plain(device, random_segments(301, -30, 90), {{61, 47, 53}});
    check_against_plain(device, random_segments(301, -30, 90), {{61, 47, 53}}, {20'000});
  }
  check_against_plain(device(), {}, {{3, 2, 1}});
}

TEST_CASE("the longest segments for 32 bits, and the longest of all, are exact") {
  const Grid grid{{max_side, max_side, max_side}};
  const int far = max_segment_index;
  for (const auto& segments :
       {random_segments(200, 0, 1182), random_segments(20, 0, max_side),
        std::vector<Segment>{{{0, 0, 0}, {1182, 1181, 1183}}, {{0, 0, 0}, {2047, 1, 2}}},
        std::vector<Segment>{{{-far, -far, 7 - far}, {far, far - 999, far}}}}) {
    const Chains chains = trace_chains(device(), segments, grid);
    CHECK(chains.voxels.size() > 1000);
    CHECK(chains == plain_chains(segments, grid));
  }
  check_mentions(error_of([&] {
                   trace_chains(device(), std::vector<Segment>{{}, {{0, far + 1, 0}}}, grid);
                 }),
                 "segment 1", "1000001");
}

}  // namespace conecl::test
