// Reads and writes pixels of any type as floats, LANES at a time. SOURCE_TYPE and TARGET_TYPE are
// the numbers of conecl::PixelType.

#include "lanes.cl"

#define TYPE_0 uchar
#define TYPE_1 char
#define TYPE_2 ushort
#define TYPE_3 short
#define TYPE_4 uint
#define TYPE_5 int
#define TYPE_6 float
#define SOURCE_NAME JOIN(TYPE_, SOURCE_TYPE)
#define TARGET_NAME JOIN(TYPE_, TARGET_TYPE)
#define SOURCE_IS_FLOAT (SOURCE_TYPE == 6)
#define TARGET_IS_FLOAT (TARGET_TYPE == 6)
typedef SOURCE_NAME Source;
typedef TARGET_NAME Target;

#if LANES == 1
#define WIDE(name) name
#else
#define WIDE(name) JOIN(name, LANES)
#endif

#define UNROLLED _Pragma("unroll")

// Adding this leaves a small number's nearest integer in the low bits. rint is slow on PoCL.
#define ROUNDER 12582912.0f

INLINE floatL nearest(floatL x) { return (x + ROUNDER) - ROUNDER; }

INLINE floatL load_values(const __global Source* from) { return TO_FLOATS(LOAD(from)); }

// Integers are rounded to the nearest, ties to even, and saturate.
INLINE void store_values(floatL values, __global Target* to) {
#if TARGET_IS_FLOAT
  STORE(values, to);
#else
  const floatL shifted = within(values, TARGET_LOWEST, TARGET_WHITE) + ROUNDER;
  STORE(WIDE(JOIN(convert_, TARGET_NAME))(WIDE(as_int)(shifted) - as_int(ROUNDER)), to);
#endif
}

// From pixels whose `count` channels lie side by side to a vector for each channel, and back. The
// indices are constants, so compilers turn the gathers into shuffles.
INLINE void load_pixels(const __global Source* from, int count, floatL* channels) {
  float mixed[4 * LANES];
  UNROLLED for (int i = 0; i < 4; ++i) {
    if (i < count) STORE(load_values(from + i * LANES), mixed + i * LANES);
  }
  UNROLLED for (int c = 0; c < 4; ++c) {
    if (c < count) channels[c] = GATHER(mixed, LANE_NUMBERS * count + c);
  }
}

INLINE void store_pixels(const floatL* channels, int count, __global Target* to) {
  float apart[4 * LANES];
  UNROLLED for (int c = 0; c < 4; ++c) {
    if (c < count) STORE(channels[c], apart + c * LANES);
  }
  UNROLLED for (int i = 0; i < 4; ++i) {
    const intL place = LANE_NUMBERS + i * LANES;
    if (i < count)
      store_values(GATHER(apart, place % count * LANES + place / count), to + i * LANES);
  }
}
