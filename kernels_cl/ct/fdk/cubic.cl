// The cubic of Keys, "Cubic convolution interpolation for digital image processing", IEEE Trans.
// ASSP 29(6), 1981.

#include "lanes.cl"

// For the pixels at -1, 0, 1 and 2 from the one before a position.
INLINE void cubic_weights(floatL t, floatL* weights) {
  weights[0] = t * (-0.5f + t * (1.0f - 0.5f * t));
  weights[1] = 1.0f + t * (t * (1.5f * t - 2.5f));
  weights[2] = t * (0.5f + t * (2.0f - 1.5f * t));
  weights[3] = t * (t * (0.5f * t - 0.5f));
}

INLINE int index_below(int index, int count) {
  return index < 0 ? 0 : index < count ? index : count - 1;
}

// Four pixels of a row. Beyond the detector its edge goes on.
INLINE float4 four_from(__global const float* line, int left, int columns) {
  if (left >= 0 && left + 4 <= columns) return vload4(0, line + left);
  return (float4)(line[index_below(left, columns)], line[index_below(left + 1, columns)],
                  line[index_below(left + 2, columns)], line[index_below(left + 3, columns)]);
}
