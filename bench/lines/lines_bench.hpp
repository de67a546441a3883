#pragma once

#include <conecl/device.hpp>

namespace conecl::bench {

struct LinesTiming {
  double seconds = 0;  ///< The whole library call, with its transfers.
  double serial = 0;
  std::uint64_t steps = 0;
  double largest_distance = 0;  ///< Of any voxel from its line, in voxels.
};

/// Segments between random voxels of a cube. Throws Error if the two volumes differ.
LinesTiming time_lines(const Device& device, int segments, int size, int repeats);

}  // namespace conecl::bench
