// Circular convolution of complex values with a real, even kernel, in place. The forward transform
// is decimation in frequency and the inverse is its mirror image, so the spectrum stays in
// digit-reversed order and nothing is ever sorted. ramp_spectrum.cpp lays out the tables to match.
//
//   FFT_SIZE      LEAD * 8^k  The length, with k at least 2
//   LEAD          1 .. 7      The radix of the outermost pass; 1 leaves that pass out
//   GROUP         1 .. 512    Work-items that share a transform; item i takes butterflies i,
//                             i + GROUP and so on
//   LANES         1, 8, 16    Independent transforms, one in each lane of a Complex
//   FFT_IN_LOCAL  0, 1        The data is in local memory, or else in a global scratch buffer
//
// The passes for FFT_SIZE = 3 * 8^3. A butterfly's `radix` inputs lie `span` apart.
//
//           forward      multiply_by_spectrum      inverse
//   radix   3    8    8  [ 8,  product,  8 ]  8    8    3
//   span   512   64   8  [ 1             1 ]  8    64  512

#include "lanes.cl"

#if FFT_IN_LOCAL
#define FFT_SPACE __local
#define FFT_FENCE CLK_LOCAL_MEM_FENCE
#else
#define FFT_SPACE __global
#define FFT_FENCE CLK_GLOBAL_MEM_FENCE
#endif

#if GROUP == 1
#define GROUP_FOR(i, count) for (int i = 0; i < (count); ++i)
#define SYNC()
#else
#define GROUP_FOR(i, count) for (int i = get_local_id(0); i < (count); i += GROUP)
#define SYNC() barrier(FFT_FENCE)
#endif

// Mesa's Rusticl 25.0 miscompiles dft8 on a struct of two floats.
#if LANES == 1
typedef float2 Complex;
#define re x
#define im y
#else
typedef struct __attribute__((aligned(2 * sizeof(floatL)))) {
  floatL re, im;
} Complex;
#endif

// Permutes the indices within each 16, so that every stride of a pass spreads over all banks.
INLINE int swizzle(int i) { return LANES == 1 ? i ^ (i >> 3 & 15) : i; }

INLINE Complex complex_of(floatL real, floatL imaginary) {
  const Complex c = {real, imaginary};
  return c;
}
INLINE Complex plus(Complex a, Complex b) { return complex_of(a.re + b.re, a.im + b.im); }
INLINE Complex minus(Complex a, Complex b) { return complex_of(a.re - b.re, a.im - b.im); }
INLINE Complex times_minus_i(Complex a) { return complex_of(a.im, -a.re); }
INLINE Complex times(Complex a, float2 b) {
  return complex_of(a.re * b.x - a.im * b.y, a.re * b.y + a.im * b.x);
}

INLINE void dft4(Complex* a, Complex* b, Complex* c, Complex* d) {
  const Complex even_sum = plus(*a, *c), even_difference = minus(*a, *c);
  const Complex odd_sum = plus(*b, *d), odd_difference = times_minus_i(minus(*b, *d));
  *a = plus(even_sum, odd_sum);
  *b = plus(even_difference, odd_difference);
  *c = minus(even_sum, odd_sum);
  *d = minus(even_difference, odd_difference);
}

INLINE void dft8(Complex* x) {
  dft4(x, x + 2, x + 4, x + 6);
  dft4(x + 1, x + 3, x + 5, x + 7);
  const Complex even[4] = {x[0], x[2], x[4], x[6]};
  const Complex odd[4] = {x[1], times(x[3], (float2)(M_SQRT1_2_F, -M_SQRT1_2_F)),
                          times_minus_i(x[5]), times(x[7], (float2)(-M_SQRT1_2_F, -M_SQRT1_2_F))};
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    x[k] = plus(even[k], odd[k]);
    x[k + 4] = minus(even[k], odd[k]);
  }
}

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

// The last forward pass, the product with the spectrum and the first inverse pass, in registers.
INLINE void multiply_by_spectrum(FFT_SPACE Complex* data, __global const float* spectrum) {
  GROUP_FOR(butterfly, FFT_SIZE / 8) {
    Complex x[8];
#pragma unroll
    for (int k = 0; k < 8; ++k) x[k] = data[swizzle(8 * butterfly + k)];
    dft8(x);
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      const float gain = spectrum[k * (FFT_SIZE / 8) + butterfly];
      x[k] = complex_of(gain * x[k].im, gain * x[k].re);
    }
    dft8(x);
#pragma unroll
    for (int k = 0; k < 8; ++k) data[swizzle(8 * butterfly + k)] = x[k];
  }
  SYNC();
}

// Leaves the result with re and im exchanged, since that makes a forward transform an inverse one.
// `table` is LEAD roots of unity and then each pass's twiddles. Those of the passes with spans
// below s take s - 8 entries, so those of span s start at LEAD + s - 8.
INLINE void convolve(FFT_SPACE Complex* data, __global const float2* table,
                     __global const float* spectrum) {
  const int top = FFT_SIZE / LEAD;
  __global const float2* twiddles = table + LEAD - 8;
  SYNC();
  if (LEAD > 1) fft_pass(data, LEAD, top, false, table, twiddles + top);
#pragma unroll
  for (int span = top / 8; span > 1; span /= 8)
    fft_pass(data, 8, span, false, table, twiddles + span);
  multiply_by_spectrum(data, spectrum);
#pragma unroll
  for (int span = 8; span < top; span *= 8) fft_pass(data, 8, span, true, table, twiddles + span);
  if (LEAD > 1) fft_pass(data, LEAD, top, true, table, twiddles + top);
}
