// A separable mask in one pass. The weights are those along x, then y, then z. tile.cl has the
// other defines.
//
//   RUN            1, 2, 4, 8  Rows of a work-item, and of the tile
//   REACH_Z        0 .. 4      Above 0 only with LANES 1; otherwise along_z.cl runs first
//   TILE_Z         1, 64       Slices that a work-group walks through: 64 with a REACH_Z
//   EQUAL_WEIGHTS  0, 1        The weights along x are a box of over 16 taps, on a CPU
//
//   source                   local memory          registers                   target
//   RUN + 2 REACH_Y  --y-->  RUN rows and  --x-->  RUN sums, and the   --z-->  RUN rows of
//   rows of slice z          their halo            partial sums of             slice z - REACH_Z
//                                                  2 REACH_Z slices

#define RUN_REACH REACH_Y
#include "filters/weighted_run.cl"

#define ALONG_Y (2 * REACH_X + 1)
#define ALONG_Z (ALONG_Y + 2 * REACH_Y + 1)

// `tile` is at the column tile_x(extent).
INLINE void filter_along_y(const __global Source* slice, Extent extent, __constant float* weights,
                           __local float* tile) {
#if LANES == 1
  const int right = min(tile_x(extent) + TILE_X, extent.columns) + HALO;
#pragma unroll 1
  for (int x = tile_x(extent) - HALO + get_local_id(0); x < right; x += GROUP_X) {
    const int column = nearest_column(extent, x);
#else
  FOR_EACH_STAGED_VECTOR(x, extent) {
    const int column = x;
#endif
    floatL sums[RUN];
    weighted_run(slice + column, extent.columns, extent.rows, tile_y(extent), weights, sums);
    UNROLLED for (int r = 0; r < RUN; ++r)
        store_local(sums[r], tile + r * PITCH + (x - tile_x(extent)));
  }
#if LANES > 1
  for (int r = 0; r < RUN; ++r) repeat_edges(extent, tile + r * PITCH);
#endif
}

INLINE void filter_along_x(const __local float* middle, __constant float* weights, floatL* sums) {
  UNROLLED for (int r = 0; r < RUN; ++r) sums[r] =
      weights[0] * load_local(middle + r * PITCH - HALO);
#pragma unroll 8
  for (int tap = 1; tap <= 2 * REACH_X; ++tap) {
    UNROLLED for (int r = 0; r < RUN; ++r) {
      sums[r] += weights[tap] * load_local(middle + r * PITCH - HALO + tap * STEP);
    }
  }
}

#if EQUAL_WEIGHTS
// A CPU adds a wide box's row in groups of 8 pixels, whose sums neighbouring boxes share.
INLINE void sum_eights(const __local float* tile, int width, __local float* eights) {
  for (int r = 0; r < RUN; ++r) {
    for (int i = r * PITCH - MARGIN; i < r * PITCH + width + HALO - 7 * STEP; i += LANES) {
      floatL sum = load_local(tile + i);
      UNROLLED for (int k = 1; k < 8; ++k) sum += load_local(tile + i + k * STEP);
      store_local(sum, eights + i);
    }
  }
}

INLINE void box_along_x(const __local float* middle, const __local float* eights, float weight,
                        floatL* sums) {
  UNROLLED for (int r = 0; r < RUN; ++r) {
    floatL sum = 0;
    int tap = 0;
    for (; tap + 7 <= 2 * REACH_X; tap += 8)
      sum += load_local(eights + r * PITCH - HALO + tap * STEP);
    for (; tap <= 2 * REACH_X; ++tap) sum += load_local(middle + r * PITCH - HALO + tap * STEP);
    sums[r] = weight * sum;
  }
}
#endif

INLINE void store_run(const floatL* sums, Extent extent, int x, int z, __global Target* target) {
  target += place_of(extent, x, tile_y(extent), z);
  UNROLLED for (int r = 0; r < RUN; ++r, target += extent.columns) {
    if (tile_y(extent) + r < extent.rows) store_values(sums[r], target);
  }
}

TILE_KERNEL void filter_separable(const __global Source* source, __global Target* target,
                                  Extent extent, __constant float* weights) {
  const int right = min(tile_x(extent) + TILE_X, extent.columns);
  floatL sums[RUN];
#if REACH_Z == 0
  __local float tile[RUN * PITCH] __attribute__((aligned(64)));
  const int z = tile_z(extent);
  filter_along_y(source + place_of(extent, 0, 0, z + extent.shift), extent, weights + ALONG_Y,
                 tile + MARGIN);
  WAIT_FOR_GROUP();
#if EQUAL_WEIGHTS
  __local float eights[RUN * PITCH] __attribute__((aligned(64)));
  sum_eights(tile + MARGIN, right - tile_x(extent), eights + MARGIN);
#endif
#pragma unroll 1
  for (int next = tile_x(extent) + get_local_id(0); next < right; next += GROUP_X * LANES) {
    const int x = whole_vector(extent, next);
    const int place = MARGIN + x - tile_x(extent);
#if EQUAL_WEIGHTS
    box_along_x(tile + place, eights + place, weights[0], sums);
#else
    filter_along_x(tile + place, weights, sums);
#endif
    store_run(sums, extent, x, z, target);
  }
#else
  // The tile is double-buffered, so that one barrier per slice is enough.
  __local float tiles[2][RUN * PITCH];
  const int x = tile_x(extent) + get_local_id(0), first = tile_z(extent);
  const int end = min(first + TILE_Z, extent.target_slices);
  float partial_sums[2 * REACH_Z][RUN] = {{0}};
#pragma unroll 1
  for (int z = first - REACH_Z; z < end + REACH_Z; ++z) {
    __local float* const tile = tiles[z & 1] + MARGIN;
    filter_along_y(source + place_of(extent, 0, 0, nearest_slice(extent, z)), extent,
                   weights + ALONG_Y, tile);
    WAIT_FOR_GROUP();
    if (x < right) {
      filter_along_x(tile + get_local_id(0), weights, sums);
      UNROLLED for (int r = 0; r < RUN; ++r) {
        const float value = sums[r];
        sums[r] = partial_sums[0][r] + weights[ALONG_Z + 2 * REACH_Z] * value;
        UNROLLED for (int k = 1; k < 2 * REACH_Z; ++k) {
          partial_sums[k - 1][r] = partial_sums[k][r] + weights[ALONG_Z + 2 * REACH_Z - k] * value;
        }
        partial_sums[2 * REACH_Z - 1][r] = weights[ALONG_Z] * value;
      }
      if (z - REACH_Z >= first) store_run(sums, extent, x, z - REACH_Z, target);
    }
  }
#endif
}
