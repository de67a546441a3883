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

// A filter whose results cannot leave the type's range may define this as 1 before the #include.
#ifndef ALWAYS_IN_RANGE
#define ALWAYS_IN_RANGE 0
#endif

// Adding this leaves a small number's nearest integer in the low bits. rint is slow on PoCL.
#define ROUNDER 12582912.0f

#define NEAREST(x) (((x) + ROUNDER) - ROUNDER)

// Filters work on floats, unless they only choose among values and ask with KEEPS_TYPE for those as
// they are. Narrow integers make a CPU several times faster.
#if KEEPS_TYPE
typedef Source Value;
#if LANES == 1
typedef Source ValueL;
#else
typedef Source ValueL __attribute__((ext_vector_type(LANES)));  // OpenCL's own end at 16 lanes.
#endif
typedef ValueL SourceL, TargetL;
#else
typedef float Value;
typedef floatL ValueL;
typedef WIDE(SOURCE_NAME) SourceL;
typedef WIDE(TARGET_NAME) TargetL;
#endif

// Vectors at any address. PoCL takes vload and vstore apart into single values.
#if LANES == 1
#define LOOSE(type) \
  struct {          \
    type vector;    \
  }
#else
#define LOOSE(type)                \
  struct __attribute__((packed)) { \
    type vector;                   \
  }
#endif
typedef LOOSE(SourceL) LooseSource;
typedef LOOSE(TargetL) LooseTarget;
typedef LOOSE(ValueL) LooseValues;

INLINE ValueL load_local(const __local Value* from) {
  return ((const __local LooseValues*)from)->vector;
}
INLINE void store_local(ValueL values, __local Value* to) {
  ((__local LooseValues*)to)->vector = values;
}

INLINE ValueL load_values(const __global Source* from) {
#if KEEPS_TYPE
  return ((const __global LooseSource*)from)->vector;
#else
  return TO_FLOATS(((const __global LooseSource*)from)->vector);
#endif
}

// Integers are rounded to the nearest, ties to even, and saturate.
INLINE void store_values(ValueL values, __global Target* to) {
#if TARGET_IS_FLOAT || KEEPS_TYPE
  ((__global LooseTarget*)to)->vector = values;
#else
  if (!ALWAYS_IN_RANGE) values = within(values, TARGET_LOWEST, TARGET_WHITE);
  ((__global LooseTarget*)to)->vector =
      WIDE(JOIN(convert_, TARGET_NAME))(WIDE(as_int)(values + ROUNDER) - as_int(ROUNDER));
#endif
}

// PICK(vectors, PLACE, k) is a vector whose lane i has place PLACE(k, i) of four vectors laid end
// to end. Every compiler for CPUs has this built-in, and makes poor code of anything else.
#if LANES == 1 || SOURCE_CHANNELS * TARGET_CHANNELS == 1
#define PICK(vectors, PLACE, k) vectors[PLACE(k, 0)]
#else
#define EACH_4(F, PLACE, k, i) \
  F(PLACE(k, i), i), F(PLACE(k, i + 1), i + 1), F(PLACE(k, i + 2), i + 2), F(PLACE(k, i + 3), i + 3)
#define EACH_8(F, PLACE, k, i) EACH_4(F, PLACE, k, i), EACH_4(F, PLACE, k, i + 4)
#define EACH_16(F, PLACE, k, i) EACH_8(F, PLACE, k, i), EACH_8(F, PLACE, k, i + 8)
#define IN_PAIR(place, i) (place) % (2 * LANES)
#define OF_PAIR(place, i) (i) + ((place) < 2 * LANES ? 0 : LANES)
#define SHUFFLE(a, b, F, PLACE, k) __builtin_shufflevector(a, b, JOIN(EACH_, LANES)(F, PLACE, k, 0))
#define PICK(v, PLACE, k)                                                                          \
  SHUFFLE(SHUFFLE(v[0], v[1], IN_PAIR, PLACE, k), SHUFFLE(v[2], v[3], IN_PAIR, PLACE, k), OF_PAIR, \
          PLACE, k)
#endif
#define PICK_ALL(to, from, count, PLACE)       \
  to[0] = PICK(from, PLACE, 0);                \
  if (count > 1) to[1] = PICK(from, PLACE, 1); \
  if (count > 1) to[2] = PICK(from, PLACE, 2); \
  if (count > 3) to[3] = PICK(from, PLACE, 3)

// From pixels whose channels lie side by side to a vector for each channel, and back.
#define IN_PIXELS(channel, i) ((i)*SOURCE_CHANNELS + (channel))
#define IN_CHANNELS(k, i) \
  (((k)*LANES + (i)) % TARGET_CHANNELS * LANES + ((k)*LANES + (i)) / TARGET_CHANNELS)

INLINE void load_pixels(const __global Source* from, ValueL* channels) {
  ValueL mixed[4] = {0};
  UNROLLED for (int i = 0; i < SOURCE_CHANNELS; ++i) mixed[i] = load_values(from + i * LANES);
  PICK_ALL(channels, mixed, SOURCE_CHANNELS, IN_PIXELS);
}

INLINE void store_pixels(const ValueL* channels, __global Target* to) {
  ValueL apart[4] = {0}, mixed[4];
  UNROLLED for (int c = 0; c < TARGET_CHANNELS; ++c) apart[c] = channels[c];
  PICK_ALL(mixed, apart, TARGET_CHANNELS, IN_CHANNELS);
  UNROLLED for (int i = 0; i < TARGET_CHANNELS; ++i) store_values(mixed[i], to + i * LANES);
}
