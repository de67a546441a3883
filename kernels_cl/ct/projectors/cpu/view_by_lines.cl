// Adds one upright view to a block. All voxels of a line along z then project between the same two
// columns, with the same weights. So the columns are blended first, and the voxels' rows are picked
// from the blend: half the permutes of view_by_strip.cl, and no division but one for each line.
//
// The window of one vector of voxels, in layout.cl's half columns:
//
//   |<- 1, 2 or 4 registers ->|
//   [ 0  2  4  6 ..           ]  even rows: nearer column + ratio * other column
//   [ 1  3  5  7 ..           ]  odd rows
//
// The host admits only voxels whose vectors fit four registers. Voxel (x, y, z) is lane z % LANES
// of sums[x / LANES][y][x % LANES][z / LANES].

#include "ct/projectors/cpu/block.cl"
#include "ct/projectors/cpu/permute.cl"

#define VECTORS (RUN / LANES)
// Several strips are projected before any is used, so that their divisions overlap.
#define STRIPS_AT_ONCE 4
// A longer burst of prefetches would fill the core's queue of misses, and stall it.
#define LINES_A_PREFETCH 4

// The projections of LANES lines that lie side by side along x. Rows count in halves. Tables keep
// the arithmetic that finds a window out of the loop that loads it, which would wait for it.
typedef struct __attribute__((aligned(64))) {
  float ratio[LANES];   // The other column's weight over the nearer one's.
  float weight[LANES];  // The nearer one's.
  float step[LANES];    // From voxel to voxel.
  int other[LANES];     // From the nearer column to the other.
  int first[LANES];     // The vectors that meet the detector.
  int end[LANES];
  int window[VECTORS][LANES];   // The index of a vector's first even row, in the nearer column.
  float start[VECTORS][LANES];  // Where its topmost voxel lies in that window.
#if HELICAL
  float rise_start[LANES], rise[LANES], fall_start[LANES], fall[LANES];
#endif
} Strip;

// The lane whose voxel projects to the lowest row number.
INLINE float top_lane(__constant float4* matrix) { return matrix[1].z < 0.0f ? LANES - 1 : 0; }

// The half rows that a vector needs from its topmost voxel on, with a margin for rounding.
#define SPAN_OF(step) (fabs(step) * (LANES - 1) + 0.51f)

INLINE void project_strip(Strip* strip, __constant float4* matrix, Block block, int first_x, int j,
                          Layout layout, int registers) {
  const float4 mu = matrix[0], mv = matrix[1], mw = matrix[2];
  const float2 before = before_detector(layout), beyond = beyond_detector(layout);
  // Here the lanes run along x, so that one pass prepares all the strip's lines.
  const intL i = LANE_NUMBERS + first_x;
  const floatL x = block.low.x + least(TO_FLOATS(i), block.size.x - 1);
  const float y = block.low.y + j;
#if HELICAL
  const WedgeLines lines = wedge_lines(matrix, x, y, block.low.z);
  const floatL u = lines.u, vw = lines.vw, inverse_w = lines.inverse_w;
  const floatL from = within(lines.first, 0.0f, RUN);
  const floatL to = within(lines.last, -1.0f, block.size.z - 1);
  STORE(lines.rise_start, strip->rise_start);
  STORE(lines.rise, strip->rise);
  STORE(lines.fall_start, strip->fall_start);
  STORE(lines.fall, strip->fall);
#else
  const floatL w = mw.x * x + (mw.y * y + mw.w), inverse_w = 1.0f / w;
  const floatL u = (mu.x * x + (mu.y * y + mu.w)) * inverse_w;
  const floatL vw = mv.x * x + (mv.y * y + mv.z * block.low.z + mv.w);

  const floatL one_end = (before.y * w - vw) * (1.0f / mv.z);
  const floatL other_end = (beyond.y * w - vw) * (1.0f / mv.z);
  const floatL from = within(least(one_end, other_end), 0.0f, RUN);
  const floatL to = within(most(one_end, other_end), -1.0f, block.size.z - 1);
#endif
  const intL visible = (u > before.x) & (u < beyond.x) & (from <= to) & (i < block.size.x);
  STORE(TO_INTS(from) / LANES, strip->first);
  STORE(visible & (TO_INTS(to) / LANES + 1), strip->end);

  const floatL nearer = (within(u, before.x, beyond.x) + ROUND_BIAS) - ROUND_BIAS;
  const floatL share = 1.0f - fabs(u - nearer), step = 0.5f * mv.z * inverse_w;
  STORE(fabs(u - nearer) / share, strip->ratio);
  STORE(HELICAL ? share : share * inverse_w * inverse_w, strip->weight);
  STORE(step, strip->step);
  STORE(u < nearer ? (intL)(-2 * layout.pitch) : (intL)(2 * layout.pitch), strip->other);

  const int2 middle = middle_pixel(layout);
  const intL column =
      index_by_halves(layout, middle.x, middle.y) + 2 * layout.pitch * TO_INTS(nearer);
#pragma unroll
  for (int k = 0; k < VECTORS; ++k) {
    const floatL top = 0.5f * vw * inverse_w + (top_lane(matrix) + k * LANES) * step;
    const floatL biased = top - 0.501f + ROUND_BIAS, start = top - (biased - ROUND_BIAS);
    const intL window = column + (AS_INTS(biased) - as_int(ROUND_BIAS));
    // A load that straddles two cache lines costs double, so a window with room moves back.
    intL back = window & (LANES - 1);
    back &= start + TO_FLOATS(back) + SPAN_OF(step) < registers * LANES;
    STORE(window - back, strip->window[k]);
    STORE(start + TO_FLOATS(back), strip->start[k]);
  }
}

INLINE floatL pick_blended(__global const float* nearer, __global const float* other, float ratio,
                           intL index, int registers) {
#define BLENDED(i) (LOAD(nearer + (i)*LANES) + ratio * LOAD(other + (i)*LANES))
  return PICK(BLENDED, index, registers);
}

INLINE void add_to_strip(floatL* sums, const Strip* strip, floatL lane, __global const float* image,
                         int pitch, Prefetch* ahead, int runs, int registers) {
  for (int i = 0; i < LANES; ++i, sums += VECTORS) {
    if (i % LINES_A_PREFETCH == 0) prefetch_some(ahead, runs);
    const float ratio = strip->ratio[i], weight = strip->weight[i];
    __global const float* other = image + strip->other[i];
    const floatL offsets = lane * strip->step[i];
    for (size_t k = strip->first[i], end = strip->end[i]; k < end; ++k) {
      const uint window = strip->window[k][i];
      const floatL half_v = strip->start[k][i] + offsets, nearest = half_v + ROUND_BIAS;
      const floatL toward_odd = fabs(half_v - (nearest - ROUND_BIAS));
      const floatL even =
          pick_blended(image + window, other + window, ratio, AS_INTS(nearest), registers);
      const floatL odd = pick_blended(image + pitch + window, other + pitch + window, ratio,
                                      TO_INTS(half_v), registers);
#if HELICAL
      sums[k] +=
          weight * (even + (toward_odd + toward_odd) * (odd - even)) *
          wedge_weight(TO_FLOATS(LANE_NUMBERS) + (float)(int)(k * LANES), strip->rise_start[i],
                       strip->rise[i], strip->fall_start[i], strip->fall[i]);
#else
      const floatL sum = sums[k] + weight * even;
      sums[k] = sum + toward_odd * (2.0f * weight) * (odd - even);
#endif
    }
  }
}

// The size of window that the block's line nearest to the source needs.
INLINE int registers_for(Block block, __constant float4* matrix) {
  const float2 high = block.low.xy + convert_float2(block.size.xy - 1);
#if HELICAL
  const float w = least_of_four(edges_of_box(matrix, block.low, (float3)(high, 0.0f)).w.s0123);
#else
  const float2 terms = min(matrix[2].xy * block.low.xy, matrix[2].xy * high);
  const float w = terms.x + terms.y + matrix[2].w;
#endif
  const float halves = SPAN_OF(0.5f * matrix[1].z / w) + 1.01f;
  return halves < LANES ? 1 : halves < 2 * LANES ? 2 : 4;
}

INLINE void add_view(floatL* sums, Block block, __constant float4* matrix,
                     __global const float* image, Layout layout, Prefetch ahead) {
  const floatL lane = TO_FLOATS(LANE_NUMBERS) - top_lane(matrix);
  const int registers = registers_for(block, matrix);
  const int runs = ahead.runs_left / (GROUP_X * GROUP_Y / LINES_A_PREFETCH) + 1;
  for (int x = 0; x < block.size.x; x += LANES) {
    for (int y = 0; y < block.size.y; y += STRIPS_AT_ONCE) {
      const int count = min(STRIPS_AT_ONCE, block.size.y - y);
      Strip strips[STRIPS_AT_ONCE];
#pragma nounroll
      for (int j = 0; j < count; ++j)
        project_strip(strips + j, matrix, block, x, y + j, layout, registers);
#pragma nounroll
      for (int j = 0; j < count; ++j) {
        floatL* own = sums + (x * GROUP_Y + (y + j) * LANES) * VECTORS;
        if (registers == 1)
          add_to_strip(own, strips + j, lane, image, layout.pitch, &ahead, runs, 1);
        if (registers == 2)
          add_to_strip(own, strips + j, lane, image, layout.pitch, &ahead, runs, 2);
        if (registers == 4)
          add_to_strip(own, strips + j, lane, image, layout.pitch, &ahead, runs, 4);
      }
    }
  }
}

INLINE void take_rows(const floatL* sums, int x, int y, int z, floatL* rows) {
#pragma unroll
  for (int i = 0; i < LANES; ++i)
    rows[i] = sums[(x * GROUP_Y + y * LANES + i) * VECTORS + z / LANES];
  transpose(rows);
}
