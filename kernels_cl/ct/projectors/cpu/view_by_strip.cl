// Adds one view of any geometry to a block. A vector of voxels along z projects on to one detector
// column, or slants across a few, so its taps come from a few loads and a permute.
//
// The window of one vector, in layout.cl's half columns:
//
//   |<- 1, 2 or 4 registers ->|
//   [ 0  2  4  6 ..           ]  column c, even rows      A permute picks each voxel's row from
//   [ 1  3  5  7 ..           ]  column c, odd rows       each line. A vector that needs more rows,
//   [ 0  2  4  6 ..           ]  column c + 1, even rows  or over MOST_COLUMNS columns, gathers.
//   [ 1  3  5  7 ..           ]  column c + 1, odd rows
//
// At each y the block is cut into strips of LANES x LANES voxels. Voxel (x, y, z) is lane z % LANES
// of sums[z / LANES][x / LANES][y][x % LANES].

#include "ct/projectors/cpu/block.cl"
#include "ct/projectors/cpu/permute.cl"

// Several strips are projected before any is used, so that their divisions overlap.
#define STRIPS_AT_ONCE 8

// Beyond this many columns a gather is cheaper than a permute for each.
#define MOST_COLUMNS 6

// The projections of a strip's vectors. With t a voxel's foreshortened distance from its vector's
// middle, column = u + u_step t and row = 2 (half_v + half_v_step t), both counted in the window.
typedef struct __attribute__((aligned(64))) {
  float u[LANES], u_step[LANES];
  float half_v[LANES], half_v_step[LANES];
  float weight[LANES], perspective_slope[LANES];
  int window[LANES];  // Index of the first even row that it reads, in its first column.
  int columns[LANES];
  uint visible;         // A bit for each vector that meets the detector.
  uint in_two_columns;  // For each that stays between one pair of columns.
  uint fits[3];         // For each that fits a window of 1, 2 and 4 registers.
} Strip;

// floor, but for a whole x it may be x - 1, which gives the same interpolation. PoCL's takes a
// dozen instructions.
INLINE floatL cell_of(floatL x) { return (x - 0.5f + ROUND_BIAS) - ROUND_BIAS; }

// t = k / (1 + perspective_slope k) for the voxel k from the middle; a segment takes two terms of
// its series.
INLINE floatL foreshortened(floatL k, floatL perspective_slope) {
#if SEGMENT > 1
  return k - perspective_slope * (k * k);
#else
  return k / (1.0f + perspective_slope * k);
#endif
}

INLINE floatL weight_at(floatL t, float weight, float perspective_slope) {
#if SEGMENT > 1
  return weight - (2.0f * perspective_slope * weight) * t;
#else
  return weight * (1.0f - perspective_slope * t) * (1.0f - perspective_slope * t);
#endif
}

INLINE floatL pick(__global const float* window, intL index, int registers) {
#define REGISTER(i) LOAD(window + (i)*LANES)
  return PICK(REGISTER, index, registers);
}

INLINE int lowest_bit(uint bits) {
#if USE_AVX512 || USE_AVX2
  return __builtin_ctz(bits);
#else
  return 31 - clz(bits & -bits);
#endif
}

// Adds the view to those vectors of a strip whose bit is set, where each fits a window of
// `registers` vectors. `two_columns` promises that none crosses from one pair of columns to the
// next.
INLINE void add_by_permutes(floatL* sums, const Strip* strip, uint bits, floatL k,
                            __global const float* image, int pitch, int registers,
                            bool two_columns) {
  for (; bits != 0; bits &= bits - 1) {
    const int i = lowest_bit(bits);
    const floatL t = foreshortened(k, strip->perspective_slope[i]);
    const floatL u = strip->u[i] + strip->u_step[i] * t;
    const floatL half_v = strip->half_v[i] + strip->half_v_step[i] * t;
    const floatL nearest = half_v + ROUND_BIAS;
    const intL even_row = AS_INTS(nearest), odd_row = TO_INTS(half_v);
    const floatL toward_odd = fabs(half_v - (nearest - ROUND_BIAS));
    __global const float* column = image + strip->window[i];
    floatL even = 0.0f, odd = 0.0f;
    if (two_columns) {
      even = pick(column, even_row, registers);
      odd = pick(column + pitch, odd_row, registers);
      even += u * (pick(column + 2 * pitch, even_row, registers) - even);
      odd += u * (pick(column + 3 * pitch, odd_row, registers) - odd);
    } else {
      floatL distance = u;
      for (int left = strip->columns[i]; left > 0; --left, column += 2 * pitch, distance -= 1.0f) {
        const floatL share = most(1.0f - fabs(distance), 0.0f);
        even += share * pick(column, even_row, registers);
        odd += share * pick(column + pitch, odd_row, registers);
      }
    }
    sums[i] += weight_at(t, strip->weight[i], strip->perspective_slope[i]) *
               (even + (toward_odd + toward_odd) * (odd - even));
  }
}

// As add_by_permutes, for any vector: each tap is loaded by itself.
static void add_by_gathers(floatL* sums, uint bits, __constant float4* matrix, float first_x,
                           float y, floatL z, __global const float* image, Layout layout) {
  const int2 middle = middle_pixel(layout);
  for (; bits != 0; bits &= bits - 1) {
    const int i = lowest_bit(bits);
    const VoxelLine line = voxel_line_at(ROWS_OF(matrix), first_x + i, y);
    const floatL inverse_w = 1.0f / (line.base.z + line.slope.z * z);
    const floatL u = within((line.base.x + line.slope.x * z) * inverse_w, -1 - middle.x,
                            layout.columns - middle.x);
    const floatL v =
        within((line.base.y + line.slope.y * z) * inverse_w, -1 - middle.y, layout.rows - middle.y);
    const floatL column = most(least(cell_of(u), layout.columns - middle.x - 1), -1 - middle.x);
    const floatL row = cell_of(v);
    const intL whole_row = TO_INTS(row);
    const intL start =
        index_by_halves(layout, middle.x, middle.y) + 2 * layout.pitch * TO_INTS(column);
    const intL even_row = start + ((whole_row + 1) >> 1);
    const intL odd_row = start + layout.pitch + (whole_row >> 1);
    __global const float* right = image + 2 * layout.pitch;
    floatL even = GATHER(image, even_row), odd = GATHER(image, odd_row);
    even += (u - column) * (GATHER(right, even_row) - even);
    odd += (u - column) * (GATHER(right, odd_row) - odd);
    const floatL toward_odd = fabs(v - row - TO_FLOATS(whole_row & 1));
    sums[i] += inverse_w * inverse_w * (even + toward_odd * (odd - even));
  }
}

// Projects a strip that starts at `first` and has `extent` voxels in x and z.
INLINE void project_strip(Strip* strip, __constant float4* matrix, float3 first, int2 extent,
                          Layout layout) {
  const floatL lane = TO_FLOATS(LANE_NUMBERS);
  const float half_length = 0.5f * (extent.y - 1);

  const float4 mu = matrix[0], mv = matrix[1], mw = matrix[2];
  const floatL x = first.x + least(lane, extent.x - 1);
  const float z = first.z + half_length;

  // Here the lanes run along x, so that one pass prepares all the strip's vectors.
  const floatL inverse_w = 1.0f / (mw.x * x + (mw.y * first.y + mw.z * z + mw.w));
  const floatL u = (mu.x * x + (mu.y * first.y + mu.z * z + mu.w)) * inverse_w;
  const floatL v = (mv.x * x + (mv.y * first.y + mv.z * z + mv.w)) * inverse_w;
  const floatL perspective_slope = mw.z * inverse_w;
  const floatL u_step = mu.z * inverse_w - u * perspective_slope,
               v_step = mv.z * inverse_w - v * perspective_slope;
  const floatL back = foreshortened(-half_length, perspective_slope),
               ahead = foreshortened(half_length, perspective_slope);
  const floatL u_low = u + least(u_step * back, u_step * ahead);
  const floatL u_high = u + most(u_step * back, u_step * ahead);
  const floatL v_low = v + least(v_step * back, v_step * ahead);
  const floatL v_high = v + most(v_step * back, v_step * ahead);

  const int2 middle = middle_pixel(layout);
  const float2 before = before_detector(layout), beyond = beyond_detector(layout);
  strip->visible = ((1u << extent.x) - 1) & lane_bits((u_high > before.x) & (u_low < beyond.x) &
                                                      (v_high > before.y) & (v_low < beyond.y));

  const float margin = 0.01f;  // Keeps a rounded row inside its window.
  const floatL first_column = within(cell_of(u_low), before.x, beyond.x - 1.0f);
  const floatL columns = least(cell_of(u_high) + 1.0f, beyond.x) - first_column + 1.0f;
  const floatL first_half = cell_of(0.5f * v_low - margin);
  const floatL halves = 0.5f * v_high - first_half + (0.5f + margin);
  STORE(u - first_column, strip->u);
  STORE(u_step, strip->u_step);
  STORE(0.5f * v - first_half, strip->half_v);
  STORE(0.5f * v_step, strip->half_v_step);
  STORE(inverse_w * inverse_w, strip->weight);
  STORE(perspective_slope, strip->perspective_slope);
  STORE(index_by_halves(layout, middle.x, middle.y) + 2 * layout.pitch * TO_INTS(first_column) +
            TO_INTS(first_half),
        strip->window);
  STORE(TO_INTS(columns), strip->columns);

  strip->in_two_columns = lane_bits((u_low >= first_column) & (u_high < first_column + 1.0f));
  const uint few_columns = lane_bits(columns <= MOST_COLUMNS);
#pragma unroll
  for (int i = 0; i < 3; ++i) strip->fits[i] = few_columns & lane_bits(halves < (LANES << i));
}

INLINE void add_view_to_strip(floatL* sums, const Strip* strip, __constant float4* matrix,
                              float3 first, int slices, __global const float* image,
                              Layout layout) {
  const floatL lane = least(TO_FLOATS(LANE_NUMBERS), slices - 1);
  uint pending = strip->visible;
  if (pending == 0) return;
  // Grouping the vectors by window size keeps unpredictable branches out of the loops.
  const floatL k = lane - 0.5f * (slices - 1);
#pragma unroll
  for (int i = 0; i < 3; ++i) {
    if (i < 2 && (pending & ~strip->fits[i]) != 0) continue;
    const uint fitting = pending & strip->fits[i];
    const uint in_two_columns = strip->in_two_columns;
    add_by_permutes(sums, strip, fitting & in_two_columns, k, image, layout.pitch, 1 << i, true);
    add_by_permutes(sums, strip, fitting & ~in_two_columns, k, image, layout.pitch, 1 << i, false);
    pending &= ~fitting;
    if (pending == 0) return;
  }
  add_by_gathers(sums, pending, matrix, first.x, first.y, first.z + lane, image, layout);
}

#define STRIP_SUMS (sums + (z / LANES * GROUP_X + x) * GROUP_Y + y * LANES)

INLINE void add_view(floatL* sums, Block block, __constant float4* matrix,
                     __global const float* image, Layout layout, Prefetch ahead) {
  const int runs_per_strip = ahead.runs_left / (GROUP_X * GROUP_Y * RUN / (LANES * LANES)) + 1;
  for (int z = 0; z < block.size.z; z += LANES) {
    for (int x = 0; x < block.size.x; x += LANES) {
      const int2 extent = min(block.size.xz - (int2)(x, z), (int2)LANES);
      for (int first_y = 0; first_y < block.size.y; first_y += STRIPS_AT_ONCE) {
        const int end_y = min(first_y + STRIPS_AT_ONCE, block.size.y);
        Strip strips[STRIPS_AT_ONCE];
        for (int y = first_y; y < end_y; ++y) {
          project_strip(strips + (y - first_y), matrix, block.low + (float3)(x, y, z), extent,
                        layout);
        }
        for (int y = first_y; y < end_y; ++y) {
          prefetch_some(&ahead, runs_per_strip);
          add_view_to_strip(STRIP_SUMS, strips + (y - first_y), matrix,
                            block.low + (float3)(x, y, z), extent.y, image, layout);
        }
      }
    }
  }
}

INLINE void take_rows(const floatL* sums, int x, int y, int z, floatL* rows) {
#pragma unroll
  for (int i = 0; i < LANES; ++i) rows[i] = STRIP_SUMS[i];
  transpose(rows);
}
