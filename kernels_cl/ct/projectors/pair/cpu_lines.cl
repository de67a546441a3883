// What both directions share on a CPU. Lines of voxels, and columns of cells, lie contiguous as
// running sums, and a vector takes LANES neighbouring borders of the other side from them. Each
// border lies between an even and an odd sum, so with those apart a register reaches twice as far:
//
//   [ S0 = 0 | S2 | S4 | ... ][ S1 | S3 | ... ]    Each half is pitch / 2, and ends in Sn
//
// Four more vectors follow the last line, for windows that overhang it. The including file defines
// BLENDS, and MOST_VECTORS of borders in a line.

#include "ct/projectors/cpu/permute.cl"
#include "ct/projectors/pair/footprint.cl"
#include "ct/projectors/pair/vector_parts.cl"

// Sums LANES lines, of which `count` exist. Those of a panel, from `column` on, are weighted.
INLINE void sum_strip(__global float* lines, int pitch, __global const float* values, long aside,
                      long along, int count, int n, __global const Panel* panel, int column) {
  floatL sum = 0.0f;
  for (int first = 0; first < pitch; first += 2 * LANES) {
    floatL squares[2][LANES];
#pragma nounroll
    for (int k = 0; k < 2 * LANES; ++k) {
      squares[k % 2][k / 2] = sum;
      if (first + k >= n) continue;
      const floatL next = load_part(values + (first + k) * along, aside, count);
      sum +=
          panel ? next * path_in_layer(panel, TO_FLOATS(LANE_NUMBERS + column), first + k) : next;
    }
#pragma nounroll
    for (int odd = 0; odd < 2; ++odd) {
      transpose(squares[odd]);
#pragma unroll
      for (int i = 0; i < LANES; ++i)
        STORE(squares[odd][i], lines + i * pitch + (odd * pitch + first) / 2);
    }
  }
}

// The vectors, of `count`, that lie between two places counted in single values.
INLINE void vectors_between(floatL one, floatL other, int count, int* first, int* end) {
  STORE(TO_INTS(within(least(one, other) * (1.0f / LANES), 0.0f, count)), first);
  STORE(TO_INTS(within(most(one, other) * (1.0f / LANES) + 1.0f, 0.0f, count)), end);
}

// One line, or with BLENDS the weighted sum of it and the next.
typedef struct {
  __global const float* even;
  size_t half_pitch;
  float one_weight, other_weight;
} Source;

#if BLENDS
#define FROM(source, sums, READ) \
  (source.one_weight * READ((sums)) + source.other_weight * READ((sums) + 2 * source.half_pitch))
#else
#define FROM(source, sums, READ) READ((sums))
#endif

// Where each vector of borders finds its sums. Places count in pairs of values. Tables keep the
// arithmetic that finds a window out of the loop that loads it, which would wait for it.
typedef struct __attribute__((aligned(64))) {
  int window[MOST_VECTORS + LANES];
  float start[MOST_VECTORS + LANES];  // The border before the vector's first, from the window on.
  float limit[MOST_VECTORS + LANES];  // The line's end, likewise.
  floatL offsets;                     // Of the lanes from the start.
  float first;                        // The first start, within the line.
} Walk;

// For `count` vectors of borders, `step` apart, that follow `start` in a line of n.
INLINE void plan_walk(Walk* walk, float start, float step, int count, int n) {
  start *= 0.5f;
  step *= 0.5f;
  const float end = 0.5f * n, lowest = step < 0.0f ? LANES * step : step;
  walk->offsets = step * TO_FLOATS(LANE_NUMBERS + 1);
  walk->first = start < 0.0f ? 0.0f : start < end ? start : end;
  for (int k = 0; k < count; k += LANES) {
    const floatL starts = start + (LANES * step) * TO_FLOATS(LANE_NUMBERS + k);
    const intL windows = TO_INTS(within(starts + lowest, 0.0f, end));
    STORE(windows, walk->window + k);
    STORE(starts - TO_FLOATS(windows), walk->start + k);
    STORE(end - TO_FLOATS(windows), walk->limit + k);
  }
}

INLINE float sum_at_start(Source source, const Walk* walk) {
  const int even = (int)(walk->first + 0.5f), odd = (int)walk->first;
#define ONE(sums) (*(sums))
  const float at_even = FROM(source, source.even + even, ONE);
  const float at_odd = FROM(source, source.even + source.half_pitch + odd, ONE);
  return at_even + 2.0f * fabs(walk->first - even) * (at_odd - at_even);
}

// The size of window that holds a vector's borders, in registers; 0 asks for gathers.
INLINE int registers_for(float step) {
#if USE_AVX512 || USE_AVX2
  const float span = fabs(step);
  return span < 1.85f ? 1 : span < 4.05f ? 2 : span < 8.3f ? 4 : 0;
#else
  return 0;
#endif
}

INLINE floatL pick_sums(Source source, __global const float* window, intL index, int registers) {
#define AT_INDEX(sums) GATHER(sums, index)
#define IN_WINDOW(i) FROM(source, window + (i)*LANES, LOAD)
  return registers == 0 ? FROM(source, window, AT_INDEX) : PICK(IN_WINDOW, index, registers);
}

// The running sums at the borders of vector k.
INLINE floatL sums_at(Source source, const Walk* walk, size_t k, int registers) {
  const floatL places = within(walk->start[k] + walk->offsets, 0.0f, walk->limit[k]);
  // Adding 2^23 leaves the nearest integer in a float's low bits, which are all that a permute
  // reads.
  const floatL nearest = places + 8388608.0f;
  const intL even_index = AS_INTS(nearest) - (registers == 0 ? as_int(8388608.0f) : 0);
  __global const float* window = source.even + (uint)walk->window[k];
#if !BLENDS && defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
  // The next line's window. Lines are walked backwards, which the hardware does not foresee.
  __builtin_prefetch(window + (2 + k % 2) * source.half_pitch);
#endif
  const floatL even = pick_sums(source, window, even_index, registers);
  const floatL odd = pick_sums(source, window + source.half_pitch, TO_INTS(places), registers);
  const floatL toward_odd = fabs(places - (nearest - 8388608.0f));
  return even + (toward_odd + toward_odd) * (odd - even);
}

// The running sums at all the borders of a walk. The one at its start is the last of vector 0.
typedef struct {
  floatL vectors[1 + MOST_VECTORS];
} Borders;

INLINE void take_with(Borders* borders, Source source, const Walk* walk, size_t count,
                      int registers) {
  for (size_t k = 0; k < count; ++k) borders->vectors[1 + k] = sums_at(source, walk, k, registers);
}

INLINE void take_borders(Borders* borders, Source source, const Walk* walk, size_t count,
                         float step) {
  borders->vectors[0] = sum_at_start(source, walk);
  const int registers = registers_for(step);
  if (registers == 1) take_with(borders, source, walk, count, 1);
  if (registers == 2) take_with(borders, source, walk, count, 2);
  if (registers == 4) take_with(borders, source, walk, count, 4);
  if (registers == 0) take_with(borders, source, walk, count, 0);
}

// The sums between them. A load that is off by one costs less than a shuffle in the loop above.
INLINE floatL between(const Borders* borders, size_t k) {
  const float* earlier = (const float*)(borders->vectors + 1 + k) - 1;
#if USE_AVX512 || USE_AVX2
  // With vload, LLVM sees the alignment and builds the vector from scalars.
  typedef floatL __attribute__((aligned(4))) Unaligned;
  return borders->vectors[1 + k] - *(const Unaligned*)earlier;
#else
  return borders->vectors[1 + k] - LOAD(earlier);
#endif
}
