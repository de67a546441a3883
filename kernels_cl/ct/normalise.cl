// Turns a band of raw pixels into line integrals, and repairs those that have none: a dead pixel, a
// NaN, or a flat no brighter than its dark.

#include "lanes.cl"

// RAW_TYPE numbers the types as PixelType does.
#if RAW_TYPE == 0
typedef uchar Raw;
#elif RAW_TYPE == 1
typedef char Raw;
#elif RAW_TYPE == 2
typedef ushort Raw;
#elif RAW_TYPE == 3
typedef short Raw;
#elif RAW_TYPE == 4
typedef uint Raw;
#elif RAW_TYPE == 5
typedef int Raw;
#else
typedef float Raw;
#endif

// Larger values would overflow in the filter's sums. NaN fails the comparison too.
#define USABLE(value) (fabs(value) < 1e25f)

typedef struct {
  int columns;
  int rows;
  int first_row;      // Where the band starts on the detector.
  int counted_first;  // Detector rows whose repairs an earlier band has counted.
  int counted_end;
} Band;

// `beam` is flat minus dark.
static float line_integral(float raw, float dark, float beam) {
#if INTENSITY
  return raw > dark && beam > 0.0f ? log(beam / (raw - dark)) : NAN;
#else
  return raw;
#endif
}

#if INTENSITY
#define FIELD(field, i) (field)[i]
#else
#define FIELD(field, i) 0.0f
#endif

// The mean of the usable pixels in the smallest square around pixel i that has any.
static float repaired(__global const Raw* raw, __global const float* dark,
                      __global const float* beam, Band band, int i) {
  const int column = i % band.columns, row = i / band.columns;
  for (int radius = 1; radius <= REPAIR_RADIUS; ++radius) {
    float sum = 0.0f;
    int count = 0;
    for (int v = max(row - radius, 0); v <= min(row + radius, band.rows - 1); ++v) {
      for (int u = max(column - radius, 0); u <= min(column + radius, band.columns - 1); ++u) {
        const int j = v * band.columns + u;
        const float value = line_integral(raw[j], FIELD(dark, j), FIELD(beam, j));
        if (!USABLE(value)) continue;
        sum += value;
        ++count;
      }
    }
    if (count > 0) return sum / count;
  }
#if INTENSITY
  // A wide black patch under a good beam is a part that let nothing through, not air.
  if (raw[i] <= dark[i] && beam[i] > 0.0f && USABLE(beam[i])) return log(65536.0f);
#endif
  return 0.0f;
}

__kernel void normalise(__global const Raw* restrict raw, Band band,
                        __global const float* restrict dark, __global const float* restrict beam,
                        __global float* restrict line_integrals, __global uint* repairs,
                        int first_view) {
  const int pixels = band.columns * band.rows;
  const size_t view = get_global_id(1);
  raw += view * pixels;
  line_integrals += view * pixels;
#if INTENSITY
  dark += band.first_row * band.columns;
  beam += band.first_row * band.columns;
#endif
  const int start = get_global_id(0) * (LANES * VECTORS);
  for (int first = start; first < min(start + LANES * VECTORS, pixels); first += LANES) {
#if LANES > 1
    if (first + LANES <= pixels) {
      floatL values = TO_FLOATS(LOAD(raw + first));
#if INTENSITY
      values = log(most(LOAD(beam + first), 0.0f) / (values - LOAD(dark + first)));
#endif
      STORE(values, line_integrals + first);
      if (!ANY(!USABLE(values))) continue;
    }
#endif
    for (int i = first; i < min(first + LANES, pixels); ++i) {
      float value = line_integral(raw[i], FIELD(dark, i), FIELD(beam, i));
      if (!USABLE(value)) {
        value = repaired(raw, dark, beam, band, i);
        const int row = band.first_row + i / band.columns;
        if (row < band.counted_first || row >= band.counted_end)
          atomic_inc(repairs + first_view + view);
      }
      line_integrals[i] = value;
    }
  }
}
