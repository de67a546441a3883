// Adds one view to a run of voxels from a tile of it in local memory, exact in float.
//
//   ROW_STEP  -1, 0, 1  The way that v goes with z, if UPRIGHT voxels are about a row apart; else 0
//
// A voxel on its own reads two rows. Voxels about one row apart share them: a stretch of n voxels
// reads n + 2, and blends each row's two columns once. Registers cannot be indexed, so voxel k is
// tied to row k, and may be up to a whole row from it on either side:
//
//   row     -1      0       1       2       3       4        (for a stretch of 4)
//            |------|-------|-------|-------|-------|
//   voxel          0         1        2        3
//
// Rounding to a row at the stretch's middle uses up half of that. The other half is for the drift,
// the voxels' step less a row, which limits n to 1 + 1 / |drift|.

#include "ct/projectors/segment.cl"
#include "ct/projectors/tile.cl"

// Floats from 2^23 up have no fraction. Adding FLOOR_BIAS, 2^23 - 0.5, to x >= 0.5 therefore leaves
// floor(x) in the low bits, at four times the rate of a conversion. Tile coordinates count from 1,
// which keeps them above 0.5.
#define TWO_POW_23 8388608.0f
#define FLOOR_BIAS 8388607.5f

// Long functions must still be inlined, for the sums to stay in registers. Besides, PoCL 3.1 lets a
// function that is not inlined read a different copy of the tile.
#define INLINE static inline __attribute__((always_inline))

// Takes u and v with FLOOR_BIAS added. The exponents wrap around and cancel in 32 bits.
static inline __local const Cell* cell_at(__local const float4* tile, float2 biased) {
  const uint cell_bytes = sizeof(Cell), row_bytes = TILE_PITCH * cell_bytes;
  const uint exponents = -as_uint(TWO_POW_23) * (cell_bytes + (UPRIGHT ? row_bytes : 0));
  uint offset = (UPRIGHT ? as_uint(biased.x) * cell_bytes : 0) - (row_bytes + cell_bytes);
#if NVIDIA_GENERATION
  // Local addresses have 24 bits there, so this xor adds. NVIDIA's two compilers would each pull a
  // constant out of a sum, and add it back for every load: the xor stops one, the move the other.
  offset += (uint)(size_t)tile ^ exponents;
  __asm__("mov.b32 %0, %0;" : "+r"(offset));
#else
  offset += exponents;
#endif
  const uint bytes =
      UPRIGHT ? as_uint(biased.y) * row_bytes + offset
              : as_uint((biased.y - TWO_POW_23) * TILE_PITCH + biased.x) * cell_bytes + offset;
#if NVIDIA_GENERATION
  return (__local const Cell*)(size_t)bytes;
#else
  return (__local const Cell*)((__local const char*)tile + bytes);
#endif
}

// A row's value at some u is `scale` times row_at, which takes one multiply-add.
typedef struct {
  float factor;
  float scale;
} Blend;

static inline Blend blend_at(float u, float fraction) {
#if PAIRS
  return (Blend){u, 1.0f};
#elif UPRIGHT
  // The left column's share is factored out, as one division serves the whole run.
  const float left = max(1.0f - fraction, 0x1p-24f);
  return (Blend){fraction * reciprocal(left), left};
#else
  return (Blend){fraction, 1.0f};
#endif
}

static inline float row_at(__local const Cell* cell, Blend blend) {
#if PAIRS
  const float2 line = *cell;
  return line.x + blend.factor * line.y;
#else
  return cell[0] + blend.factor * (UPRIGHT ? cell[1] : cell[1] - cell[0]);
#endif
}

INLINE void add_singly(float* sums, VoxelLine line, __local const float4* tile) {
#pragma unroll
  for (int first = 0; first < RUN; first += SEGMENT) {
    const Segment segment = segment_from(line, first);
#pragma unroll
    for (int turn = 0; turn < SEGMENT; ++turn) {
      const int k = NTH_VOXEL(turn);
      const float2 uv = uv_in(segment, k), biased = uv + FLOOR_BIAS;
      const float2 fraction = uv - (biased - TWO_POW_23);
      const Blend blend = blend_at(uv.x, fraction.x);
      __local const Cell* cell = cell_at(tile, biased);
      const float top = row_at(cell, blend), bottom = row_at(cell + TILE_PITCH, blend);
      sums[first + k] = mad(tapered(weight_in(segment, k) * blend.scale, segment, k),
                            top + fraction.y * (bottom - top), sums[first + k]);
    }
  }
}

#if ROW_STEP
// `length` must be a constant, so that every index is one.
INLINE void add_in_stretches(float* sums, Segment run, __local const float4* tile, int length) {
  const float biased_u = run.uv.x + FLOOR_BIAS;
  const Blend blend = blend_at(run.uv.x, run.uv.x - (biased_u - TWO_POW_23));
  const float weight = run.weight * blend.scale;
  const float drift = run.uv_step.y * ROW_STEP - 1.0f, middle = 0.5f * (length - 1);
  const int next_row = ROW_STEP * TILE_PITCH;
  __local const Cell* cell;
  float middle_ahead, here, rise_behind;
#pragma unroll
  for (int voxel = 0; voxel < RUN; ++voxel) {
    const int k = voxel % length;
    if (k == 0) {
      // Where this voxel would be, were the stretch's middle in place and the drift 0.
      const float v = (run.uv.y - ROW_STEP * middle) + run.uv_step.y * FROM_MIDDLE(voxel + middle);
      const float biased_v = v + TWO_POW_23;
      middle_ahead = (v - (biased_v - TWO_POW_23)) * ROW_STEP;
      cell = cell_at(tile, (float2)(biased_u, biased_v));
      here = row_at(cell, blend);
      rise_behind = here - row_at(cell - next_row, blend);
    }
    const float next = row_at(cell + (k + 1) * next_row, blend), rise_ahead = next - here;
    // On a GPU, clamping a multiply-add to 0 .. 1 is free.
    const float ahead = clamp(drift * (k - middle) + middle_ahead, 0.0f, 1.0f);
    const float behind = clamp(drift * (middle - k) - middle_ahead, 0.0f, 1.0f);
    sums[voxel] = mad(tapered(weight, run, voxel), here - behind * rise_behind + ahead * rise_ahead,
                      sums[voxel]);
    here = next;
    rise_behind = rise_ahead;
  }
}

// The most drift in a block, given a matrix's rows for voxels counted from the block's first.
static inline float most_drift(float4 v, float4 w) {
  const float2 across = w.xy * (float2)(GROUP_X - 1, GROUP_Y - 1);
  const float2 nearer = min(across, 0.0f), farther = max(across, 0.0f);
  return max(fabs(v.z * reciprocal(w.w + nearer.x + nearer.y) - ROW_STEP),
             fabs(v.z * reciprocal(w.w + farther.x + farther.y) - ROW_STEP));
}

static inline bool allows_stretch(float drift, int length) {
  return RUN >= length && drift <= 1.0f / (length - 1);
}
#endif

INLINE void add_view_by_tile(float* sums, VoxelLine line, __local const float4* tile) {
#if ROW_STEP
  const Segment run = segment_from(line, 0.0f);
  // view_of_block has put most_drift here, so that all work-items of a block branch alike.
  const float drift = line.slope.x;
  if (allows_stretch(drift, 16)) {
    add_in_stretches(sums, run, tile, 16);
  } else if (allows_stretch(drift, 8)) {
    add_in_stretches(sums, run, tile, 8);
  } else if (allows_stretch(drift, 4)) {
    add_in_stretches(sums, run, tile, 4);
  } else {
    add_singly(sums, line, tile);
  }
#else
  add_singly(sums, line, tile);
#endif
}
