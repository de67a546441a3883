// What both directions share on a CPU. Lines of voxels, and columns of cells, lie contiguous as
// running sums, and a vector takes LANES neighbouring borders of the other side from them:
//
//   [ S0 = 0 | S1 | ... | Sn | Sn ... to a multiple of LANES ]
//
// Four more vectors follow the last line, for windows that overhang it.

#include "ct/projectors/cpu/permute.cl"
#include "ct/projectors/pair/footprint.cl"
#include "ct/projectors/pair/vector_parts.cl"

// Sums LANES lines, of which `count` exist. Those of a panel, from `column` on, are weighted.
INLINE void sum_strip(__global float* lines, int pitch, __global const float* values, long aside,
                      long along, int count, int n, __global const Panel* panel, int column) {
  floatL sum = 0.0f;
  for (int first = 0; first < pitch; first += LANES) {
    floatL square[LANES];
#pragma nounroll
    for (int k = 0; k < LANES; ++k) {
      square[k] = sum;
      if (first + k >= n) continue;
      const floatL next = load_part(values + (first + k) * along, aside, count);
      sum +=
          panel ? next * path_in_layer(panel, TO_FLOATS(LANE_NUMBERS + column), first + k) : next;
    }
    transpose(square);
#pragma unroll
    for (int i = 0; i < LANES; ++i) STORE(square[i], lines + i * pitch + first);
  }
}

// The vectors, of `count`, that lie between two places counted in single values.
INLINE void vectors_between(floatL one, floatL other, int count, int* first, int* end) {
  STORE(TO_INTS(within(least(one, other) * (1.0f / LANES), 0.0f, count)), first);
  STORE(TO_INTS(within(most(one, other) * (1.0f / LANES) + 1.0f, 0.0f, count)), end);
}

// One line, or the weighted sum of two.
typedef struct {
  __global const float *one, *other;
  float one_weight, other_weight;
  float length;
} Source;

#if BLENDS
#define FROM(source, READ) \
  (source.one_weight * READ(source.one) + source.other_weight * READ(source.other))
#else
#define FROM(source, READ) READ(source.one)
#endif

INLINE float clamped(float x, float high) {
  x = x > 0.0f ? x : 0.0f;
  return x < high ? x : high;
}

INLINE float sum_up_to(Source source, float place) {
  place = clamped(place, source.length);
  const int cell = (int)place;
#define BETWEEN(line) (line[cell] + (place - cell) * (line[cell + 1] - line[cell]))
  return FROM(source, BETWEEN);
}

// The size of window that holds a vector's borders, in registers; 0 asks for gathers.
INLINE int registers_for(float step) {
#if USE_AVX512 || USE_AVX2
  const float span = fabs(step);
  return span < 0.999f ? 1 : span < 1.99f ? 2 : span < 4.1f ? 4 : 0;
#else
  return 0;
#endif
}

// The sums over the LANES steps that follow `start`. `before` carries the running sum up to `start`
// in its last lane, from one call to the next.
INLINE floatL sums_over_steps(Source source, float start, float step, floatL* before,
                              int registers) {
  const floatL places = within(start + step * TO_FLOATS(LANE_NUMBERS + 1), 0.0f, source.length);
  const float lowest = start + (step < 0.0f ? LANES * step : step);
  const int window = registers == 0 ? 0 : (int)clamped(lowest, source.length);
  const floatL offsets = places - (float)window;
  const intL cells = TO_INTS(offsets);
  floatL low, high;
  if (registers == 0) {
#define AT_CELLS(line) GATHER(line, cells)
#define AFTER_CELLS(line) GATHER(line + 1, cells)
    low = FROM(source, AT_CELLS);
    high = FROM(source, AFTER_CELLS);
  } else {
    floatL held[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      // One register has no room for the cell after, so a second holds the same window moved by 1.
#define IN_WINDOW(line) LOAD(line + window + (registers == 1 ? i : i * LANES))
      if (i < max(registers, 2)) held[i] = FROM(source, IN_WINDOW);
    }
#define HELD(i) held[i]
    low = PICK(HELD, cells, registers);
    high = registers == 1 ? permute(held[1], cells) : PICK(HELD, cells + 1, registers);
  }
  const floatL sums = low + (offsets - TO_FLOATS(cells)) * (high - low);
#if LANES == 16
  const floatL earlier = (floatL)((*before).sf, sums.s012, sums.s3456, sums.s789a, sums.sbcde);
#else
  const floatL earlier = (floatL)((*before).s7, sums.s012, sums.s3456);
#endif
  *before = sums;
  return sums - earlier;
}

// Calls WORK with the registers that a step needs, as a constant.
#define WITH_REGISTERS(step, WORK) \
  switch (registers_for(step)) {   \
    case 1:                        \
      WORK(1);                     \
      break;                       \
    case 2:                        \
      WORK(2);                     \
      break;                       \
    case 4:                        \
      WORK(4);                     \
      break;                       \
    default:                       \
      WORK(0);                     \
  }
