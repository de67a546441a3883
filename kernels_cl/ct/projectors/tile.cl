// Copies the pixels in a block's footprint to a tile in local memory. fetch_tile starts the copy
// and finish_tile completes it, so a work-group computes with one view while the next is loading.
//
//   TILE_COLUMNS  4, 8 ..   Cells in a row: enough for the widest footprint in any view
//   TILE_ROWS     2, 4 ..   Rows: enough for the tallest
//   TILE_PITCH    8, 16 ..  Cells from row to row, padded so that rows start half the banks apart
//   PAIRS         0, 1      A cell is not a pixel but the line (a, b) through it and the next, so
//                           that a + b u interpolates a row from one 64-bit load. Doubles the tile
//   DIRECT_COPY   0, 1      Copies asynchronously into a second tile, bypassing registers. Needs an
//                           NVIDIA card since Ampere, and no PAIRS
//
// In each round, a work-item stores one float4. With n = STORES_PER_ROW, the work-items lie thus:
//
//   |<---------- TILE_PITCH ---------->|
//   |<---- TILE_COLUMNS ---->|
//   [  0  ][  1  ] .. [ n - 1] padding    round 0, of ROWS_AT_ONCE rows
//   [  n  ][n + 1] .. [2n - 1] padding
//   :
//   [  0  ][  1  ] .. [ n - 1] padding    round 1

#include "ct/projectors/layout.cl"

#if PAIRS
typedef float2 Cell;
#define CELLS_PER_STORE 2
#else
typedef float Cell;
#define CELLS_PER_STORE 4
#endif
#define STORES_PER_ROW (TILE_COLUMNS / CELLS_PER_STORE)
#define ROWS_AT_ONCE (GROUP_X * GROUP_Y / STORES_PER_ROW)
#define ROUNDS ((TILE_ROWS + ROWS_AT_ONCE - 1) / ROWS_AT_ONCE)
#define STORES_PER_ROUND (ROWS_AT_ONCE * TILE_PITCH / CELLS_PER_STORE)
#define TILE_STORES (TILE_ROWS * TILE_PITCH / CELLS_PER_STORE)

// The part of a view's array which a footprint around `origin` touches: first column, first row,
// columns, rows. kernel_shape.cpp sizes the tile for the same margin, which covers rounding, a
// segment's error, and the row that a stretch (view_by_tile.cl) reads beyond either end.
static inline int4 tile_under(float4 footprint, int2 origin) {
  const float2 margin = (float2)(0.0625f, ROW_STEP ? 1.0625f : 0.0625f);
  const int4 cells = convert_int4(floor(footprint + (float4)(-margin, margin))) + origin.xyxy;
  const int first_column = cells.x & -CELLS_PER_STORE;
  return (int4)(first_column, cells.y, cells.z - first_column + (PAIRS ? 1 : 2),
                min(cells.w - cells.y + 2, TILE_ROWS));
}

// One work-item's part of a tile: a store in each of `rows` / ROWS_AT_ONCE rounds.
typedef struct {
  int rows;
  float4 pixels[ROUNDS];
} Fetched;

static inline int own_column(void) {
  return (uint)get_local_id(0) % STORES_PER_ROW * CELLS_PER_STORE;
}
static inline int own_row(void) { return (uint)get_local_id(0) / STORES_PER_ROW; }
static inline int own_store(void) {
  return (own_row() * TILE_PITCH + own_column()) / CELLS_PER_STORE;
}

static inline void fetch_tile(Fetched* fetched, __local float4* tile, int4 area,
                              __global const float* image, Layout layout) {
  fetched->rows = own_column() < area.z && own_row() < ROWS_AT_ONCE ? area.w - own_row() : 0;
  // As unsigned, a negative coordinate is huge, so one min clamps both sides into the zero border.
  const uint column = min((uint)(area.x + own_column()), (uint)layout.pitch - 4);
  const uint first = (area.y + own_row()) * layout.pitch + column;
  const uint below_last_row = (layout.rows + ROW_BORDER) * layout.pitch;
#pragma unroll
  for (int round = 0; round < ROUNDS; ++round) {
    if (round * ROWS_AT_ONCE >= fetched->rows) continue;
    __global const float* from =
        image + min(first + round * ROWS_AT_ONCE * layout.pitch, below_last_row);
#if DIRECT_COPY
    const uint to = (uint)(size_t)(tile + own_store()) + round * STORES_PER_ROUND * 16;
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
#elif PAIRS
    fetched->pixels[round] = (float4)(*(__global const float2*)from, from[2], 0.0f);
#else
    fetched->pixels[round] = *(__global const float4*)from;
#endif
  }
}

// Every work-item must call this. On return the tile is ready, and the last is no longer read.
static inline void finish_tile(const Fetched* fetched, __local float4* tile) {
#if DIRECT_COPY
  __asm__ volatile("cp.async.wait_all;" ::: "memory");
#else
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int round = 0; round < ROUNDS; ++round) {
    if (round * ROWS_AT_ONCE >= fetched->rows) continue;
    float4 cells = fetched->pixels[round];
#if PAIRS
    const float2 slopes = cells.yz - cells.xy;
    const float2 starts = cells.xy - slopes * (own_column() + (float2)(1.0f, 2.0f));
    cells = (float4)(starts.x, slopes.x, starts.y, slopes.y);
#endif
    tile[own_store() + round * STORES_PER_ROUND] = cells;
  }
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
}
