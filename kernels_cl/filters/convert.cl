// Parameters: a factor, and an offset to add after it.

#include "filters/point.cl"

INLINE void filter_pixel(const floatL* in, __constant float* parameters, floatL* out) {
  out[0] = in[0] * parameters[0] + parameters[1];
}
