// The lowest and highest value and the count of NaNs, gathered with integer atomics.
#include "group.cl"
#include "lanes.cl"

typedef struct {
  int lowest, highest;  // As ordered_bits.
  uint nans, nan_wraps;
} Tally;

// Integers that sort as the floats do.
INLINE int ordered_bits(float value) {
  const int bits = as_int(value);
  return bits < 0 ? bits ^ INT_MAX : bits;
}

// Every work-item of the group must call this.
COMPILED_ONCE void add_to_tally(floatL lowest, floatL highest, intL nans, SHARED Tally* group,
                                global Tally* total) {
  float lows[LANES], highs[LANES];
  int counts[LANES];
  STORE(lowest, lows);
  STORE(highest, highs);
  STORE(nans, counts);
#pragma unroll
  for (int i = 1; i < LANES; ++i) {
    lows[0] = lows[i] < lows[0] ? lows[i] : lows[0];
    highs[0] = highs[i] > highs[0] ? highs[i] : highs[0];
    counts[0] += counts[i];
  }
#if GROUP == 1
  *group = (Tally){ordered_bits(lows[0]), ordered_bits(highs[0]), counts[0], 0};
#else
  if (LOCAL_ID == 0) {
    group->lowest = INT_MAX;
    group->highest = INT_MIN;
    group->nans = 0;
  }
  LOCAL_BARRIER();
  atomic_min(&group->lowest, ordered_bits(lows[0]));
  atomic_max(&group->highest, ordered_bits(highs[0]));
  if (counts[0] != 0) atomic_add(&group->nans, counts[0]);
  LOCAL_BARRIER();
#endif
  if (LOCAL_ID == 0) {
    atomic_min(&total->lowest, group->lowest);
    atomic_max(&total->highest, group->highest);
    if (group->nans != 0 && atomic_add(&total->nans, group->nans) > UINT_MAX - group->nans) {
      atomic_inc(&total->nan_wraps);
    }
  }
}
