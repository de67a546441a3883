// Turns a band of raw pixels into line integrals, and repairs those that have none: a dead pixel, a
// NaN, a flat no brighter than its dark, or a starved ray, which no photon got through.
//
//   RAW_TYPE       0 .. 6    The pixels' PixelType
//   FIELDS         0 .. 3    The images in use: none, then also dark, beam and beam_change. With
//                            under 2 the pixels are line integrals already
//   REPAIR_RADIUS  3         The half width of the largest square that a repair averages
//   DIM_COUNTS     30        With so few counts around it, a dark pixel is starved
//   LANES          1, 8, 16  Pixels in a vector: 1 on a GPU
//   VECTORS        1, 256    Consecutive vectors of a work-item: 1 on a GPU
//
// The launch's second dimension is the view. The first runs through the output rows end to end:
//
//   0             . . . . . . . . . . . . . . . .   read only by repairs and not written
//   output_first  [ item 0 ][ item 1 ][ item 2 ][
//                 item 3 ][ item 4 ] ..             LANES * VECTORS pixels each
//   output_end    . . . . . . . . . . . . . . . .   read only by repairs and not written

#include "lanes.cl"

typedef JOIN(TYPE_, RAW_TYPE) Raw;

// Larger values would overflow in the filter's sums. NaN fails the comparison too.
#define USABLE(value) (fabs(value) < 1e25f)

// The order of a view's counters.
#define FROM_NEIGHBOURS 0
#define BRIDGED 1
#define STARVED 2

typedef struct {
  int columns;
  int rows;
  int first_row;      // Where the band starts on the detector.
  int counted_first;  // Detector rows whose repairs an earlier band has counted.
  int counted_end;
  int output_first;  // The rows to write, counted in the band.
  int output_end;
} Band;

// As in PixelFaults.
typedef struct {
  float one_count;
  int clumps_are_starved;
  int tallest_gap;
} Faults;

// One view's band.
typedef struct {
  __global const Raw* raw;
  __global const float* dark;         // NaN for a pixel that is known to be dead.
  __global const float* beam;         // Flat minus dark.
  __global const float* beam_change;  // From the scan's start to its end.
  float progress;                     // From 0 at the start to 1 at the end.
  float stand_in;                     // The signal to assume for a dark pixel, or 0.
  int columns;
  int rows;
} View;

// A usable pixel, or NaN if there is none.
typedef struct {
  float value;
  int distance;
} Found;

INLINE float signal_at(View view, int i) {
  return FIELDS > 0 ? view.raw[i] - view.dark[i] : view.raw[i];
}

INLINE float beam_at(View view, int i) {
  return FIELDS > 2 ? view.beam[i] + view.progress * view.beam_change[i] : view.beam[i];
}

INLINE float line_integral_at(View view, int i) {
  float signal = signal_at(view, i);
  if (FIELDS < 2) return signal;
  if (signal <= 0.0f) signal = view.stand_in;
  const float beam = beam_at(view, i);
  return signal > 0.0f && beam > 0.0f ? log(beam / signal) : NAN;
}

// The mean of the usable pixels in the smallest square around pixel i that has any, or NaN.
INLINE float from_neighbours(View view, int i) {
  const int column = i % view.columns, row = i / view.columns;
  for (int radius = 1; radius <= REPAIR_RADIUS; ++radius) {
    float sum = 0.0f;
    int count = 0;
    for (int v = max(row - radius, 0); v <= min(row + radius, view.rows - 1); ++v) {
      for (int u = max(column - radius, 0); u <= min(column + radius, view.columns - 1); ++u) {
        const float value = line_integral_at(view, v * view.columns + u);
        if (!USABLE(value)) continue;
        sum += value;
        ++count;
      }
    }
    if (count > 0) return sum / count;
  }
  return NAN;
}

// Looks from `nearest` to `room` strides away from pixel i. The steps grow, or every pixel of a
// blank view would read its whole row.
COMPILED_ONCE Found search(View view, int i, int stride, int nearest, int room) {
  Found found = {NAN, 0};
  for (int distance = nearest; distance <= room; distance += 1 + distance / 16) {
    const float value = line_integral_at(view, i + stride * distance);
    if (!USABLE(value)) continue;
    found.value = value;
    found.distance = distance;
    break;
  }
  return found;
}

INLINE float between(Found a, Found b) {
  if (a.distance == 0) return b.distance == 0 ? 0.0f : b.value;
  if (b.distance == 0) return a.value;
  return (a.value * b.distance + b.value * a.distance) / (a.distance + b.distance);
}

// Interpolates across a wide patch along its row, so that a dead border stays air, or along its
// column if that way is shorter. The band holds every row that this may reach.
INLINE float bridge(View view, int i, int tallest_gap) {
  const int column = i % view.columns, row = i / view.columns, nearest = REPAIR_RADIUS + 1;
  const Found left = search(view, i, -1, nearest, column);
  const Found right = search(view, i, 1, nearest, view.columns - 1 - column);
  const Found up = search(view, i, -view.columns, nearest, min(row, tallest_gap));
  const Found down = search(view, i, view.columns, nearest, min(view.rows - 1 - row, tallest_gap));
  const int is_shorter = left.distance == 0 || right.distance == 0 ||
                         up.distance + down.distance < left.distance + right.distance;
  return up.distance > 0 && down.distance > 0 && is_shorter ? between(up, down)
                                                            : between(left, right);
}

// Whether dark pixel i lies behind something opaque, or only dropped out of this view. `around` is
// the mean line integral of its neighbours, and `opaque` that of one count.
INLINE int is_starved(View view, int i, float around, float opaque, int clumps_are_starved) {
  if (around > opaque - log((float)DIM_COUNTS)) return 1;
  const int column = i % view.columns, row = i / view.columns;
  int dark_neighbours = -1;
  for (int v = max(row - 1, 0); v <= min(row + 1, view.rows - 1); ++v) {
    for (int u = max(column - 1, 0); u <= min(column + 1, view.columns - 1); ++u) {
      dark_neighbours += signal_at(view, v * view.columns + u) <= 0.0f;
    }
  }
  if (dark_neighbours < (clumps_are_starved ? 2 : 3)) return 0;
  // A row with no usable pixel was not read out.
  const float beside = fmax(search(view, i, -1, 1, column).value,
                            search(view, i, 1, 1, view.columns - 1 - column).value);
  return clumps_are_starved ? USABLE(beside) : beside > opaque / 3;
}

// Gives pixel i a value, and returns which counter it goes to.
COMPILED_ONCE int repair(View view, int i, Faults faults, float* value) {
  const float signal = signal_at(view, i);
  const int is_dark = FIELDS > 1 && signal <= 0.0f && isfinite(signal) && beam_at(view, i) > 0.0f;
  // A dead pixel among starved ones is as dense as they are.
  if (!is_dark && faults.clumps_are_starved) view.stand_in = faults.one_count;
  *value = from_neighbours(view, i);
  if (is_dark && faults.one_count > 0.0f) {
    const float opaque = log(beam_at(view, i) / faults.one_count);
    if (opaque > 1.0f && is_starved(view, i, *value, opaque, faults.clumps_are_starved)) {
      *value = opaque;
      return STARVED;
    }
  }
  if (USABLE(*value)) return FROM_NEIGHBOURS;
  *value = bridge(view, i, faults.tallest_gap);
  return BRIDGED;
}

// The pixels of one work-item, from `start` on. `output` begins at the band's row `output_first`.
COMPILED_ONCE void normalise_run(View view, Band band, Faults faults, int start,
                                 __global float* output, __global uint* counters) {
  const int skipped = band.output_first * band.columns, end = band.output_end * band.columns;
  for (int first = start; first < min(start + LANES * VECTORS, end); first += LANES) {
#if LANES > 1
    if (first + LANES <= end) {
      floatL values = TO_FLOATS(LOAD(view.raw + first));
#if FIELDS > 0
      values -= LOAD(view.dark + first);
#endif
#if FIELDS > 1
      floatL beams = LOAD(view.beam + first);
#if FIELDS > 2
      beams += view.progress * LOAD(view.beam_change + first);
#endif
      values = log(most(beams, 0.0f) / values);
#endif
      STORE(values, output + (first - skipped));
      if (!ANY(!USABLE(values))) continue;
    }
#endif
    for (int i = first; i < min(first + LANES, end); ++i) {
      float value = line_integral_at(view, i);
      if (!USABLE(value)) {
        const int counter = repair(view, i, faults, &value);
        const int row = band.first_row + i / band.columns;
        if (row < band.counted_first || row >= band.counted_end) {
          atomic_inc(counters + counter);
        }
      }
      output[i - skipped] = value;
    }
  }
}

// `progress` has a number for each view, and `repairs` three counters.
__kernel void normalise(__global const Raw* restrict raw, Band band, Faults faults,
                        __global const float* restrict dark, __global const float* restrict beam,
                        __global const float* restrict beam_change,
                        __global const float* restrict progress,
                        __global float* restrict line_integrals, __global uint* repairs,
                        int first_view) {
  const int skipped = band.output_first * band.columns, end = band.output_end * band.columns;
  const size_t index = get_global_id(1);
  const int above = band.first_row * band.columns;
  const View view = {raw + index * band.columns * band.rows,
                     dark + (FIELDS > 0 ? above : 0),
                     beam + (FIELDS > 1 ? above : 0),
                     beam_change + (FIELDS > 2 ? above : 0),
                     FIELDS > 2 ? progress[first_view + index] : 0.0f,
                     0.0f,
                     band.columns,
                     band.rows};
  normalise_run(view, band, faults, skipped + get_global_id(0) * (LANES * VECTORS),
                line_integrals + index * (end - skipped), repairs + 3 * (first_view + index));
}
