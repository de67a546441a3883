// Swaps red and blue, or makes three equal channels of grey.

#define KEEPS_TYPE 1
#include "filters/point.cl"

INLINE void filter_pixel(const ValueL* in, __constant float* parameters, ValueL* out) {
  UNROLLED for (int c = 0; c < TARGET_CHANNELS; ++c) {
    out[c] = in[SOURCE_CHANNELS == 1 ? 0 : c == 3 ? 3 : 2 - c];
  }
}
