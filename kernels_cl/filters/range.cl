// White where every channel lies within its limits. Parameters: low and high for each channel.

#define ALWAYS_IN_RANGE 1
#include "filters/point.cl"

INLINE void filter_pixel(const floatL* in, __constant float* parameters, floatL* out) {
  out[0] = TARGET_WHITE;
  UNROLLED for (int c = 0; c < SOURCE_CHANNELS; ++c) {
    out[0] = (in[c] >= parameters[2 * c] & in[c] <= parameters[2 * c + 1]) ? out[0] : (floatL)0;
  }
}
