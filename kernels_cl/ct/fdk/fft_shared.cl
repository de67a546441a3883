// The passes of fft.cl for a GPU: a work-group shares a transform, whose length is compiled in.
//
//   FFT_SIZE, LEAD  The members of FftSize

#include "ct/fdk/fft.cl"

INLINE int fft_length(FftSize fft) { return FFT_SIZE; }

// The DFT of length LEAD, from its roots of unity. Outputs k and LEAD - k share their sums.
INLINE void dft_lead(Complex* x, __global const float2* roots) {
  Complex y[LEAD];
#pragma unroll
  for (int k = 0; 2 * k <= LEAD; ++k) {
    Complex even = x[0], odd = complex_of(0.0f, 0.0f);
    if (LEAD % 2 == 0) even = k % 2 ? minus(even, x[LEAD / 2]) : plus(even, x[LEAD / 2]);
#pragma unroll
    for (int j = 1; 2 * j < LEAD; ++j) {
      const float2 root = roots[j * k % LEAD];
      const Complex sum = plus(x[j], x[LEAD - j]), difference = minus(x[j], x[LEAD - j]);
      even = complex_of(even.re + root.x * sum.re, even.im + root.x * sum.im);
      odd = complex_of(odd.re - root.y * difference.im, odd.im + root.y * difference.re);
    }
    y[(LEAD - k) % LEAD] = minus(even, odd);
    y[k] = plus(even, odd);
  }
#pragma unroll
  for (int k = 0; k < LEAD; ++k) x[k] = y[k];
}

// One pass of butterflies whose inputs are `span` apart.
INLINE void fft_pass(FFT_SPACE Complex* data, int radix, int span, bool inverse,
                     __global const float2* roots, __global const float2* twiddles) {
  GROUP_FOR(butterfly, FFT_SIZE / radix) {
    const int j = (uint)butterfly % span, first = (butterfly - j) * radix + j;
    Complex x[8];
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      if (k < radix) x[k] = data[swizzle(first + k * span)];
      if (k < radix && k > 0 && inverse) x[k] = times(x[k], twiddles[(k - 1) * span + j]);
    }
    if (radix == 8) {
      dft8(x);
    } else {
      dft_lead(x, roots);
    }
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      if (k < radix && k > 0 && !inverse) x[k] = times(x[k], twiddles[(k - 1) * span + j]);
      if (k < radix) data[swizzle(first + k * span)] = x[k];
    }
  }
  SYNC();
}

INLINE void convolve(FFT_SPACE Complex* data, FftSize fft, __global const float2* table,
                     __global const float* spectrum) {
  const int top = FFT_SIZE / LEAD;
  __global const float2* twiddles = table + LEAD - 8;
  SYNC();
  if (LEAD > 1) fft_pass(data, LEAD, top, false, table, twiddles + top);
#pragma unroll
  for (int span = top / 8; span > 1; span /= 8)
    fft_pass(data, 8, span, false, table, twiddles + span);
  multiply_by_spectrum(data, FFT_SIZE, spectrum);
#pragma unroll
  for (int span = 8; span < top; span *= 8) fft_pass(data, 8, span, true, table, twiddles + span);
  if (LEAD > 1) fft_pass(data, LEAD, top, true, table, twiddles + top);
}
