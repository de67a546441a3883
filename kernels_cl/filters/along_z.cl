// The z pass of a separable mask, where separable.cl cannot do it in registers. A work-item makes
// RUN consecutive slices of its columns in one row: 8 in vectors, or else 16. tile.cl has the
// defines.

#define RUN_REACH REACH_Z
#include "filters/weighted_run.cl"

TILE_KERNEL void filter_along_z(const __global Source* source, __global Target* target,
                                Extent extent, __constant float* weights) {
  const int y = tile_y(extent), z = tile_z(extent);
  const int right = min(tile_x(extent) + TILE_X, extent.columns);
#pragma unroll 1
  for (int next = tile_x(extent) + get_local_id(0); next < right; next += GROUP_X * LANES) {
    const int x = whole_vector(extent, next);
    floatL sums[RUN];
    weighted_run(source + place_of(extent, x, y, 0), (uint)extent.columns * extent.rows,
                 extent.source_slices, z + extent.shift, weights, sums);
    UNROLLED for (int r = 0; r < RUN; ++r) {
      if (z + r < extent.target_slices)
        store_values(sums[r], target + place_of(extent, x, y, z + r));
    }
  }
}
