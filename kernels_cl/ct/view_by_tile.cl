// Adds one view to a run of voxels from a tile of it in local memory, exact in float.
//
// With PAIRS, a cell holds the line (a, b) through its pixel and the next, so that a + b u
// interpolates a row in one operation from one 64-bit load. That doubles the tile, so coarse voxels,
// whose tiles are large, keep plain pixels.

#include "ct/segment.cl"

#if PAIRS
typedef float2 Cell;
#define CELLS_A_STORE 2
#else
typedef float Cell;
#define CELLS_A_STORE 4
#endif
#define STORES_A_ROW (TILE_COLUMNS / CELLS_A_STORE)
#define ROWS_AT_ONCE (GROUP_X * GROUP_Y / STORES_A_ROW)
#define TILE_STORES (TILE_ROWS * TILE_PITCH / CELLS_A_STORE)

// Floats from 2^23 up have no fraction. Adding ROUNDER to x >= 0.5 therefore leaves floor(x) in the
// low bits, at four times the rate of a conversion. Tile coordinates count from 1 for this.
#define WHOLE 8388608.0f
#define ROUNDER 8388607.5f

// The pixels that a shadow touches: first column, first row, columns, rows. kernel_shape.cpp sizes
// the tile for the same margin, which covers rounding and the bend of a segment.
static inline int4 tile_under(float4 shadow, Layout layout) {
  const float margin = 0.0625f;
  const int4 cells = convert_int4(floor(shadow + (float4)(-margin, -margin, margin, margin)));
  const int first_column = cells.x - ((cells.x + middle_pixel(layout).x) & (CELLS_A_STORE - 1));
  return (int4)(first_column, cells.y, cells.z - first_column + (PAIRS ? 1 : 2),
                min(cells.w - cells.y + 2, TILE_ROWS));
}

static inline void stage_tile(__local float4* tile, int4 area, __global const float* restrict image,
                              Layout layout) {
  const int item = get_local_id(0);
  const int column = item % STORES_A_ROW * CELLS_A_STORE;
  if (column >= area.z || item >= STORES_A_ROW * ROWS_AT_ONCE) return;
  const int2 first = area.xy + middle_pixel(layout) + (int2)(COLUMN_BORDER, ROW_BORDER);
  image += clamp(first.x + column, 0, layout.pitch - 4);
  tile += column / CELLS_A_STORE;
  // Several loads are in flight before the first store waits for one.
  for (int top = item / STORES_A_ROW; top < area.w; top += STAGE_DEPTH * ROWS_AT_ONCE) {
    float4 pixels[STAGE_DEPTH];
#pragma unroll
    for (int i = 0; i < STAGE_DEPTH; ++i) {
      const int row = min(top + i * ROWS_AT_ONCE, area.w - 1);
      __global const float* from =
          image + clamp(first.y + row, 0, layout.rows + ROW_BORDER) * layout.pitch;
#if PAIRS
      pixels[i] = (float4)(*(__global const float2*)from, from[2], 0.0f);
#else
      pixels[i] = *(__global const float4*)from;
#endif
    }
#pragma unroll
    for (int i = 0; i < STAGE_DEPTH; ++i) {
      const int row = top + i * ROWS_AT_ONCE;
      float4 cells = pixels[i];
#if PAIRS
      const float2 slopes = cells.yz - cells.xy;
      const float2 starts = cells.xy - slopes * (float2)(column + 1, column + 2);
      cells = (float4)(starts.x, slopes.x, starts.y, slopes.y);
#endif
      if (row < area.w) tile[row * (TILE_PITCH / CELLS_A_STORE)] = cells;
    }
  }
}

// Takes u and v with ROUNDER added. The constants wrap around and cancel in 32 bits.
static inline __local const Cell* cell_at(__local const float4* tile, float2 rounded) {
  const uint first_cell = (as_uint(WHOLE) + TILE_PITCH + 1) * (uint)sizeof(Cell);
#if UPRIGHT
  const uint row_bytes = TILE_PITCH * (uint)sizeof(Cell);
  const uint column_bytes =
      as_uint(rounded.x) * (uint)sizeof(Cell) - first_cell - as_uint(WHOLE) * row_bytes;
  const uint bytes = as_uint(rounded.y) * row_bytes + column_bytes;
#else
  const uint bytes =
      as_uint((rounded.y - WHOLE) * TILE_PITCH + rounded.x) * (uint)sizeof(Cell) - first_cell;
#endif
  return (__local const Cell*)((__local const char*)tile + bytes);
}

static inline float row_value(__local const Cell* cell, float u, float fraction) {
#if PAIRS
  const float2 line = *cell;
  return line.x + line.y * u;
#else
  return cell[0] + fraction * (cell[1] - cell[0]);
#endif
}

static inline void add_view_by_tile(float* sums, VoxelLine line, float first_z,
                                    __local const float4* tile, int4 area) {
  const float2 to_tile = convert_float2(1 - area.xy);
#pragma unroll
  for (int first = 0; first < RUN; first += SEGMENT) {
    const Segment segment = segment_from(line, first_z + first, to_tile);
    __local const Cell* last_cell = 0;
    float bottom = 0.0f;
#pragma unroll
    for (int turn = 0; turn < SEGMENT; ++turn) {
      const int k = VOXEL_IN_TURN(turn);
      const float2 uv = uv_in(segment, k);
      const float2 rounded = uv + ROUNDER;
      const float2 fraction = uv - (rounded - WHOLE);
      __local const Cell* cell = cell_at(tile, rounded);
      // Where voxels are about a pixel apart, the last voxel's lower row is mostly this one's upper.
      float top = bottom;
      if (!(REUSE_ROWS && UPRIGHT && k > 0 && cell == last_cell)) {
        top = row_value(cell, uv.x, fraction.x);
      }
      last_cell = cell + TILE_PITCH;
      bottom = row_value(last_cell, uv.x, fraction.x);
      sums[first + k] += weight_in(segment, k) * (top + fraction.y * (bottom - top));
    }
  }
}
