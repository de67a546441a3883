#pragma once

#include <algorithm>
#include <conecl/lines.hpp>
#include <limits>

namespace conecl::reference {

/// The squared distance of a voxel from a segment's line, times the segment's squared length.
inline std::int64_t scaled_squared_distance(const Segment& segment, const VoxelIndex& voxel) {
  std::array<std::int64_t, 3> d{};
  std::array<std::int64_t, 3> p{};
  for (int axis = 0; axis < 3; ++axis) {
    d[axis] = segment.to[axis] - segment.from[axis];
    p[axis] = voxel[axis] - segment.from[axis];
  }
  const std::int64_t x = p[1] * d[2] - p[2] * d[1];
  const std::int64_t y = p[2] * d[0] - p[0] * d[2];
  const std::int64_t z = p[0] * d[1] - p[1] * d[0];
  return x * x + y * y + z * z;
}

/// The serial reference: the rule of <conecl/lines.hpp> word for word. It clips nothing.
template <typename Visit>
void walk_plainly(const Segment& segment, const Visit& visit) {
  VoxelIndex here = segment.from;
  visit(here);
  while (here != segment.to) {
    VoxelIndex toward{};
    for (int axis = 0; axis < 3; ++axis) {
      toward[axis] = (segment.to[axis] > here[axis]) - (segment.to[axis] < here[axis]);
    }
    // Bits 2, 1 and 0 of a step stand for x, y and z. The first of equals wins.
    const int possible = (toward[0] & 1) << 2 | (toward[1] & 1) << 1 | (toward[2] & 1);
    const auto after = [&](int step) {
      return VoxelIndex{here[0] + (step >> 2) * toward[0], here[1] + (step >> 1 & 1) * toward[1],
                        here[2] + (step & 1) * toward[2]};
    };
    int best = 0;
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
#pragma GCC unroll 7
    for (int step = 7; step > 0; --step) {
      if ((step & possible) != step) continue;
      const std::int64_t distance = scaled_squared_distance(segment, after(step));
      best = distance < least ? step : best;
      least = std::min(least, distance);
    }
    here = after(best);
    visit(here);
  }
}

}  // namespace conecl::reference
