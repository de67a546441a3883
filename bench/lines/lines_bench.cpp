#include <cstring>
#include <random>

#include "bench/benches.hpp"
#include "engine/diagnostics/timing.hpp"
#include "host/base/fail.hpp"
#include "host/threads/parallel.hpp"
#include "reconstruction/lines/plain_chain.hpp"

namespace conecl::bench {
namespace {

std::vector<Segment> random_segments(int count, int size) {
  std::mt19937 random(1);
  std::vector<Segment> segments(count);
  for (Segment& segment : segments) {
    for (VoxelIndex* end : {&segment.from, &segment.to}) {
      for (std::int32_t& index : *end) index = static_cast<std::int32_t>(random() % size);
    }
  }
  return segments;
}

Pixels draw_serially(std::span<const Segment> segments, const Grid& grid) {
  Pixels pixels(PixelType::uint8, grid.voxels());
  const std::span voxels = pixels.as<std::uint8_t>();
  std::fill(voxels.begin(), voxels.end(), 0);
  const std::size_t side = grid.size[0];
  for (const Segment& segment : segments) {
    reference::walk_plainly(
        segment, [&](const VoxelIndex& v) { voxels[(v[2] * side + v[1]) * side + v[0]] = 1; });
  }
  return pixels;
}

/// Counts the voxels of the device's chains, and finds their largest distance from the true lines.
Json measure_chains(const Device& device, std::span<const Segment> segments, const Grid& grid) {
  std::uint64_t steps = 0;
  double largest = 0;
  while (!segments.empty()) {
    const auto part = segments.first(std::min<std::size_t>(segments.size(), 1 << 15));
    segments = segments.subspan(part.size());
    const Chains chains = trace_chains(device, part, grid);
    std::vector<double> distances(part.size());
    parallel_for(part.size(), [&](std::size_t i) {
      std::int64_t most = 0;
      for (std::size_t v = chains.starts[i]; v < chains.starts[i + 1]; ++v) {
        most = std::max(most, reference::scaled_squared_distance(part[i], chains.voxels[v]));
      }
      const auto& [from, to] = part[i];
      const double length = std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]);
      distances[i] = most == 0 ? 0 : std::sqrt(most) / length;
    });
    steps += chains.voxels.size();
    largest = std::max(largest, std::ranges::max(distances));
  }
  return {{"steps", steps}, {"largest_distance", largest}};
}

}  // namespace

Json time_lines(const Device& device, int segments, int size, int repeats) {
  const std::vector<Segment> all = random_segments(segments, size);
  const Grid grid{.size = {size, size, size}};
  Volume drawn;
  Pixels expected;
  const double seconds =
      diagnostics::median_seconds(repeats, [&] { drawn = voxelise(device, all, grid); });
  const double serial = diagnostics::seconds_of([&] { expected = draw_serially(all, grid); });
  if (std::memcmp(drawn.voxels.bytes().data(), expected.bytes().data(), grid.voxels()) != 0) {
    fail("the volume from {} differs from the serial reference's", device.info().name);
  }
  Json timing{{"seconds", seconds},
              {"serial_seconds", serial},
              {"speedup", serial / seconds},
              {"segments", segments},
              {"size", size}};
  timing.update(measure_chains(device, all, grid));
  return timing;
}

}  // namespace conecl::bench
