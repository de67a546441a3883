// Picks each lane's value from a window of 1, 2 or 4 registers. Only the low bits of an index
// count.

#include "lanes.cl"

// Without the x86 built-ins this is right but slow, and the host prefers view_by_pairs.cl.
INLINE floatL permute(floatL values, intL index) {
#if USE_AVX512
  return __builtin_ia32_permvarsf512(values, index);
#elif USE_AVX2
  return __builtin_ia32_permvarsf256(values, index);
#else
  return shuffle(values, JOIN(as_uint, LANES)(index));
#endif
}

INLINE floatL permute_two(floatL low, floatL high, intL index) {
#if USE_AVX512
  return __builtin_ia32_vpermi2varps512(low, index, high);
#elif USE_AVX2
  return __builtin_ia32_blendvps256(permute(low, index), permute(high, index),
                                    as_float8(index << 28));
#else
  return shuffle2(low, high, JOIN(as_uint, LANES)(index));
#endif
}

// `registers` is a constant at every call, so REGISTER(i) is evaluated only for those in use.
#define PICK(REGISTER, index, registers)                      \
  ((registers) == 1 ? permute(REGISTER(0), index)             \
   : (registers) == 2                                         \
       ? permute_two(REGISTER(0), REGISTER(1), index)         \
       : select(permute_two(REGISTER(0), REGISTER(1), index), \
                permute_two(REGISTER(2), REGISTER(3), index), ((index)&2 * LANES) != 0))
