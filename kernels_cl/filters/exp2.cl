// The weights of filters that compare values. Include it after values.cl.

// 2^x for x up to 0. The built-in is several times slower on CPUs.
INLINE floatL exp2_of_negative(floatL x) {
#if NVIDIA_GENERATION > 0
  return native_exp2(x);
#else
  x = most(x, -64);  // Avoids denormals, which slow a CPU down.
  const floatL shifted = x + ROUND_BIAS;
  const floatL y = (x - (shifted - ROUND_BIAS)) * M_LN2_F;
  const floatL series =
      1 + y * (1 + y * (0.5f + y * (1.0f / 6 + y * (1.0f / 24 + y * (1.0f / 120)))));
  return WIDE(as_float)(WIDE(as_int)(series) + (WIDE(as_int)(shifted) << 23));
#endif
}
