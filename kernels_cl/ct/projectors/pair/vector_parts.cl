// The first `count` lanes of a vector, whose values may lie `stride` apart.

#include "lanes.cl"

// The other lanes are 0.
INLINE floatL load_part(__global const float* first, long stride, int count) {
  if (stride == 1 && count >= LANES) return LOAD(first);
  float lanes[LANES];
#pragma nounroll
  for (int i = 0; i < LANES; ++i) lanes[i] = i < count ? first[i * stride] : 0.0f;
  return LOAD(lanes);
}

INLINE void store_part(floatL values, __global float* first, long stride, int count, int add) {
  if (stride == 1 && count >= LANES) {
    STORE(add ? LOAD(first) + values : values, first);
    return;
  }
  float lanes[LANES];
  STORE(values, lanes);
#pragma nounroll
  for (int i = 0; i < min(count, LANES); ++i)
    first[i * stride] = (add ? first[i * stride] : 0.0f) + lanes[i];
}
