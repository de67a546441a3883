#include "reconstruction/lines/lines_answer.hpp"

#include <fmt/core.h>

#include "reconstruction/lines/plain_chain.hpp"

namespace conecl::lines {
namespace {

bool walks_rightly(const Device& device, bool as_chains, bool wide) {
  const Grid grid{{13, 11, 7}};
  std::vector<Segment> segments;
  if (wide) segments.push_back({{-3, 2, 1}, {2100, 700, 400}});
  for (int i = 0; i < 9; ++i)
    segments.push_back({{i, 5 * i % 11, 3 * i % 7}, {14 - i * i % 13, 7 * i % 11, 6 - i % 7}});
  std::vector<VoxelIndex> chained;
  std::vector<float> drawn(grid.voxels());
  for (const Segment& segment : segments) {
    reference::walk_plainly(segment, [&](const VoxelIndex& voxel) {
      for (int axis = 0; axis < 3; ++axis) {
        if (voxel[axis] < 0 || voxel[axis] >= grid.size[axis]) return;
      }
      chained.push_back(voxel);
      drawn[(voxel[2] * grid.size[1] + voxel[1]) * grid.size[0] + voxel[0]] = 1;
    });
  }
  return as_chains ? trace_chains(device, segments, grid).voxels == chained
                   : voxelise(device, segments, grid).voxels.to_float() == drawn;
}

}  // namespace

ocl::KnownAnswer lines_answer(const Device& device, bool as_chains, bool wide) {
  return {.what = "the walk along segments",
          .variant = fmt::format("{} {}", as_chains, wide),
          .error = [=, &device] { return walks_rightly(device, as_chains, wide) ? 0.0 : 1.0; }};
}

}  // namespace conecl::lines
