// RUN weighted sums along y or z, one after the other, straight from global memory.

#include "filters/tile.cl"

// Sums `first` to `first` + RUN - 1 of a line of `count` values that lie `stride` apart.
INLINE void weighted_run(const __global Source* line, uint stride, int count, int first,
                         __constant float* weights, floatL* sums) {
#define VALUE(i) \
  load_values(line + (size_t)(uint)min(max(first - RUN_REACH + (i), 0), count - 1) * stride)
  UNROLLED for (int r = 0; r < RUN; ++r) sums[r] = 0;
#if RUN_REACH <= 32
  // Each value is read once for all the sums that it counts in.
  UNROLLED for (int i = 0; i < RUN + 2 * RUN_REACH; ++i) {
    const floatL value = VALUE(i);
    UNROLLED for (int r = 0; r < RUN; ++r) {
      if (i >= r && i - r <= 2 * RUN_REACH) sums[r] += weights[i - r] * value;
    }
  }
#else
  floatL held[RUN];
  UNROLLED for (int r = 1; r < RUN; ++r) held[r] = VALUE(r - 1);
#pragma unroll 8
  for (int tap = 0; tap <= 2 * RUN_REACH; ++tap) {
    UNROLLED for (int r = 0; r < RUN; ++r) {
      held[r] = r + 1 < RUN ? held[r + 1] : VALUE(tap + r);
      sums[r] += weights[tap] * held[r];
    }
  }
#endif
}
