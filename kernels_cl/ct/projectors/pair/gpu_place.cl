// Finds a place p in a line of n values by their running sums S, in four instructions.
//
// A place is given as t = (p + 1/2) / (n + 1), so that the clamp to [0, 1] is free. Adding 2^23
// rounds t (n + 1) to m, the border after p, from 0 to n + 1, and leaves it in the float's low
// bits. The sum up to p is then S[m] + back * value[m - 1]. The values before and after the line
// are 0.

#define LANES 1
#include "ct/projectors/pair/footprint.cl"

#define INTEGER_BIAS 8388608.0f

typedef struct {
  uint biased;  // The bits of 2^23 + m.
  float back;   // p - m, from -1 to 0.
} Place;

INLINE Place place_at(float first, float step, float steps, float n_and_one) {
  float t;
#if NVIDIA_GENERATION > 0
  __asm__("fma.rn.sat.f32 %0, %1, %2, %3;" : "=f"(t) : "f"(step), "f"(steps), "f"(first));
#else
  t = clamp(first + step * steps, 0.0f, 1.0f);
#endif
  const float biased = fma(t, n_and_one, INTEGER_BIAS);
  const Place place = {as_uint(biased), fma(t, n_and_one, (INTEGER_BIAS - 0.5f) - biased)};
  return place;
}

// The address of element m, where elements are `bytes` apart.
INLINE __global const char* element_at(__global const void* first, Place place, uint bytes) {
#if NVIDIA_GENERATION > 0
  // One instruction; the bias is taken off once for a line. The compiler would use three.
  const ulong before = (ulong)first - (ulong)as_uint(INTEGER_BIAS) * bytes;
  ulong address;
  __asm__("mad.wide.u32 %0, %1, %2, %3;"
          : "=l"(address)
          : "r"(place.biased), "r"(bytes), "l"(before));
  return (__global const char*)address;
#else
  return (__global const char*)first + (size_t)(place.biased - as_uint(INTEGER_BIAS)) * bytes;
#endif
}
