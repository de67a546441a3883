// The passes of fft.cl for a CPU: one work-item makes a transform, and one program serves every
// length.

#include "ct/fdk/fft.cl"

INLINE int fft_length(FftSize fft) { return fft.size; }

// The inverse transform has its twiddles before each butterfly, and the forward one after it.
INLINE Complex input_of(FFT_SPACE const Complex* first, int k, int span, bool inverse,
                        __global const float2* twiddles) {
  return inverse && k > 0 ? times(first[k * span], twiddles[(k - 1) * span]) : first[k * span];
}

INLINE void set_output(FFT_SPACE Complex* first, int k, int span, bool inverse,
                       __global const float2* twiddles, Complex value) {
  first[k * span] = !inverse && k > 0 ? times(value, twiddles[(k - 1) * span]) : value;
}

// DFTs of length `lead`, from their roots of unity. Outputs k and lead - k share their sums.
COMPILED_ONCE void lead_pass(FFT_SPACE Complex* data, int lead, int span, bool inverse,
                             __global const float2* roots, __global const float2* twiddles) {
  const Complex zero = complex_of(0.0f, 0.0f);
  for (int butterfly = 0; butterfly < span; ++butterfly, ++data, ++twiddles) {
    const Complex start = *data;
    const Complex middle = lead % 2 ? zero : input_of(data, lead / 2, span, inverse, twiddles);
    Complex sums[4], differences[4];
#pragma unroll 1
    for (int j = 1; 2 * j < lead; ++j) {
      const Complex low = input_of(data, j, span, inverse, twiddles);
      const Complex high = input_of(data, lead - j, span, inverse, twiddles);
      sums[j] = plus(low, high);
      differences[j] = minus(low, high);
    }
#pragma unroll 1
    for (int k = 0; 2 * k <= lead; ++k) {
      Complex even = k % 2 ? minus(start, middle) : plus(start, middle), odd = zero;
#pragma unroll 1
      for (int j = 1, power = k; 2 * j < lead; ++j, power += power + k < lead ? k : k - lead) {
        const float2 root = roots[power];
        even = complex_of(even.re + root.x * sums[j].re, even.im + root.x * sums[j].im);
        odd = complex_of(odd.re - root.y * differences[j].im, odd.im + root.y * differences[j].re);
      }
      set_output(data, k, span, inverse, twiddles, plus(even, odd));
      if (k > 0 && 2 * k < lead)
        set_output(data, lead - k, span, inverse, twiddles, minus(even, odd));
    }
  }
}

COMPILED_ONCE void radix_8_pass(FFT_SPACE Complex* data, int size, int span, bool inverse,
                                __global const float2* twiddles) {
  for (int block = 0; block < size; block += 8 * span) {
    for (int j = 0; j < span; ++j) {
      Complex x[8];
#pragma unroll
      for (int k = 0; k < 8; ++k) x[k] = input_of(data + block + j, k, span, inverse, twiddles + j);
      dft8(x);
#pragma unroll
      for (int k = 0; k < 8; ++k)
        set_output(data + block + j, k, span, inverse, twiddles + j, x[k]);
    }
  }
}

INLINE void convolve(FFT_SPACE Complex* data, FftSize fft, __global const float2* table,
                     __global const float* spectrum) {
  const int top = fft.size / fft.lead;
  __global const float2* twiddles = table + fft.lead - 8;
  if (fft.lead > 1) lead_pass(data, fft.lead, top, false, table, twiddles + top);
  for (int span = top / 8; span > 1; span /= 8)
    radix_8_pass(data, fft.size, span, false, twiddles + span);
  multiply_by_spectrum(data, fft.size, spectrum);
  for (int span = 8; span < top; span *= 8)
    radix_8_pass(data, fft.size, span, true, twiddles + span);
  if (fft.lead > 1) lead_pass(data, fft.lead, top, true, table, twiddles + top);
}
