// Adds one view to a block without a permute, so on any CPU and for voxels of any size. In
// layout.cl's whole columns a voxel's two rows are neighbours, so its four taps are two 64-bit
// loads. The columns are blended while the rows still lie in pairs, and fixed shuffles, which every
// vector unit has, then separate upper rows from lower:
//
//   lane      0   1   2   3   4   5   6   7      0u is the upper row of voxel 0, and 0l the lower
//   front    0u  0l  1u  1l  4u  4l  5u  5l
//   back     2u  2l  3u  3l  6u  6l  7u  7l
//
// The lanes run along x. Voxel (x, y, z) is lane x % LANES of sums[x / LANES][y][z].

#include "ct/projectors/cpu/block.cl"

#define PAIR(i) as_ulong(vload2(0, column + index[i]))
#define PAIRS_FROM(i) as_float8((ulong4)(PAIR(i), PAIR(i + 1), PAIR(i + 4), PAIR(i + 5)))
#define UPPER_8(front, back) (float8)((front).s02, (back).s02, (front).s46, (back).s46)
#define LOWER_8(front, back) (float8)((front).s13, (back).s13, (front).s57, (back).s57)
#if LANES == 8
#define ALL_PAIRS PAIRS_FROM(0)
#define UPPER UPPER_8
#define LOWER LOWER_8
#define FOR_FRONT(values) (values).s00114455
#define FOR_BACK(values) (values).s22336677
#else
#define ALL_PAIRS (float16)(PAIRS_FROM(0), PAIRS_FROM(8))
#define UPPER(front, back) (float16)(UPPER_8(front.lo, back.lo), UPPER_8(front.hi, back.hi))
#define LOWER(front, back) (float16)(LOWER_8(front.lo, back.lo), LOWER_8(front.hi, back.hi))
#define FOR_FRONT(values) (values).s001144558899ccdd
#define FOR_BACK(values) (values).s22336677aabbeeff
#endif

// The front, or with `index` two further on, the back.
INLINE floatL pairs_at(__global const float* column, const uint* index) { return ALL_PAIRS; }

INLINE float least_lane(floatL values) {
#if LANES == 16
  const float8 eight = values.lo < values.hi ? values.lo : values.hi;
#else
  const float8 eight = values;
#endif
  const float4 four = eight.lo < eight.hi ? eight.lo : eight.hi;
  const float2 two = four.lo < four.hi ? four.lo : four.hi;
  return two.x < two.y ? two.x : two.y;
}

// The (u w, v w, w) of LANES lines along z, at the block's first slice.
typedef struct {
  floatL uw, vw, w;
#if HELICAL
  WedgeLines wedge;
#endif
} Lines;

// Narrows each line's slices k to those where at_zero + slope k > 0.
INLINE void narrow(floatL* from, floatL* to, floatL at_zero, float slope) {
  if (fabs(slope) < 1e-20f) {
    *to = at_zero > 0.0f ? *to : -1.0f;
  } else if (slope > 0.0f) {
    *from = most(*from, at_zero * (-1.0f / slope));
  } else {
    *to = least(*to, at_zero * (-1.0f / slope));
  }
}

// The first slice in which any of the lines meets the detector, and the one after the last.
INLINE int2 visible_slices(Lines lines, float3 slope, int slices, Layout layout) {
  const float2 before = before_detector(layout), beyond = beyond_detector(layout);
#if HELICAL
  floatL from = most(lines.wedge.first, 0.0f), to = least(lines.wedge.last, slices - 1);
#else
  floatL from = 0.0f, to = slices - 1;
#endif
  narrow(&from, &to, lines.uw - before.x * lines.w, slope.x - before.x * slope.z);
  narrow(&from, &to, beyond.x * lines.w - lines.uw, beyond.x * slope.z - slope.x);
  narrow(&from, &to, lines.vw - before.y * lines.w, slope.y - before.y * slope.z);
  narrow(&from, &to, beyond.y * lines.w - lines.vw, beyond.y * slope.z - slope.y);
  return (int2)(least_lane(from <= to ? from : RUN), 1 - (int)least_lane(from <= to ? -to : 1.0f));
}

// A pixel's coordinate along one side of the detector, clamped into the border.
typedef struct {
  intL cell;
  floatL fraction;
} Tap;

INLINE Tap tap_at(floatL x, float before, float beyond) {
  const floatL clamped = within(x, before, beyond), biased = clamped - 0.5f + ROUND_BIAS;
  const Tap tap = {AS_INTS(biased) - as_int(ROUND_BIAS), clamped - (biased - ROUND_BIAS)};
  return tap;
}

// All indices are stored before any is used. Taken from a register, each would cost a shuffle.
INLINE void add_to_lines(floatL* sums, Lines lines, float3 slope, int2 slices,
                         __global const float* image, Layout layout) {
  const float2 before = before_detector(layout), beyond = beyond_detector(layout);
  const int origin = index_by_columns(layout, middle_pixel(layout).x, middle_pixel(layout).y);
  intL indices[RUN];
  // Of an upright view, only the rows change along z.
  floatL downs[RUN], acrosses[UPRIGHT ? 1 : RUN], weights[UPRIGHT ? 1 : RUN];
  floatL k = slices.x;
  for (int z = slices.x; z < slices.y; ++z, k += 1.0f) {
    const floatL inverse_w = 1.0f / (UPRIGHT ? lines.w : lines.w + k * slope.z);
    const Tap u =
        tap_at((UPRIGHT ? lines.uw : lines.uw + k * slope.x) * inverse_w, before.x, beyond.x);
    const Tap v = tap_at((lines.vw + k * slope.y) * inverse_w, before.y, beyond.y);
    indices[z] = u.cell * layout.pitch + origin + v.cell;
    downs[z] = v.fraction;
    acrosses[UPRIGHT ? 0 : z] = u.fraction;
    weights[UPRIGHT ? 0 : z] = inverse_w * inverse_w;
  }
  for (int z = slices.x; z < slices.y; ++z) {
    const uint* index = (const uint*)(indices + z);
    const floatL across = acrosses[UPRIGHT ? 0 : z];
    floatL front = pairs_at(image, index), back = pairs_at(image, index + 2);
    front += FOR_FRONT(across) * (pairs_at(image + layout.pitch, index) - front);
    back += FOR_BACK(across) * (pairs_at(image + layout.pitch, index + 2) - back);
    const floatL upper = UPPER(front, back);
#if HELICAL
    const floatL weight = wedge_weight(z, lines.wedge.rise_start, lines.wedge.rise,
                                       lines.wedge.fall_start, lines.wedge.fall);
#else
    const floatL weight = weights[UPRIGHT ? 0 : z];
#endif
    sums[z] += weight * (upper + downs[z] * (LOWER(front, back) - upper));
  }
}

INLINE void add_view(floatL* sums, Block block, __constant float4* matrix,
                     __global const float* image, Layout layout, Prefetch ahead) {
  const int runs_per_row = ahead.runs_left / (GROUP_X * GROUP_Y / LANES) + 1;
  const float4 mu = matrix[0], mv = matrix[1], mw = matrix[2];
  const float3 slope = HELICAL ? (float3)(0.0f, mv.z, 0.0f) : (float3)(mu.z, mv.z, mw.z);
  for (int i = 0; i < block.size.x; i += LANES) {
    const floatL x = block.low.x + least(TO_FLOATS(LANE_NUMBERS + i), block.size.x - 1);
    for (int j = 0; j < block.size.y; ++j) {
      prefetch_some(&ahead, runs_per_row);
      const float y = block.low.y + j, z = block.low.z;
#if HELICAL
      const WedgeLines wedge = wedge_lines(matrix, x, y, z);
      const Lines lines = {wedge.u * wedge.w, wedge.vw, wedge.w, wedge};
#else
      const Lines lines = {mu.x * x + (mu.y * y + mu.z * z + mu.w),
                           mv.x * x + (mv.y * y + mv.z * z + mv.w),
                           mw.x * x + (mw.y * y + mw.z * z + mw.w)};
#endif
      add_to_lines(sums + (i / LANES * GROUP_Y + j) * RUN, lines, slope,
                   visible_slices(lines, slope, block.size.z, layout), image, layout);
    }
  }
}

INLINE void take_rows(const floatL* sums, int x, int y, int z, floatL* rows) {
  for (int k = 0; k < LANES; ++k) rows[k] = sums[(x / LANES * GROUP_Y + y) * RUN + z + k];
}
