// The kernel of every filter that looks at a window around each pixel. A filter's file includes
// this and defines filter_window, which reads with `at`. tile.cl has the other defines.
//
//   STAGED        0, 1        The tile and its halo fit local memory, and are copied there
//   RUN           1, 2, 4, 8  Consecutive rows of a work-item. Compilers reuse the loads and
//                             arithmetic that their windows have in common
//   ROWS_AT_ONCE  Up to RUN   Rows that one call of filter_window makes; it divides RUN
//
// The tile is [PLANES][STAGED_SLICES][STAGED_ROWS][PITCH]. One slice of it:
//
//   +--------------------------+
//   |   halo of REACH_Y rows   |
//   |   +------------------+   |   Runs are numbered down the tile, then slice by slice.
//   |   | run 0: RUN rows  |   |   Work-item (i, j) takes runs j, j + GROUP_Y and so on,
//   |   | run 1 ..         |   |   in the columns that tile.cl gives it.
//   |   +------------------+   |
//   |   halo of REACH_Y rows   |
//   +--------------------------+

#include "filters/tile.cl"

#define STAGED_ROWS (TILE_Y + 2 * REACH_Y)
#define STAGED_SLICES (TILE_Z + 2 * REACH_Z)
#define PLANE (PITCH * STAGED_ROWS * STAGED_SLICES)

// A filter may define this before the #include, to change each value once as it is read.
#ifndef ON_READING
#define ON_READING(value) (value)
#endif

#if STAGED
typedef const __local Value* Window;

INLINE ValueL at_plane(Window window, int plane, int dx, int dy, int dz) {
  return load_local(window + (plane * PLANE + (dz * STAGED_ROWS + dy) * PITCH + dx * STEP));
}
#else
// For windows that no tile can hold.
typedef struct {
  const __global Source* source;
  Extent extent;
  int x, y, z;
} Window;

INLINE ValueL at_plane(Window w, int plane, int dx, int dy, int dz) {
  const size_t place = place_of(w.extent, nearest_column(w.extent, w.x + dx * STEP),
                                nearest_row(w.extent, w.y + dy), nearest_slice(w.extent, w.z + dz));
  return ON_READING(load_values(w.source + place + plane));
}
#endif

INLINE ValueL at(Window window, int dx, int dy, int dz) { return at_plane(window, 0, dx, dy, dz); }

// Fills out[row * PLANES + plane] for ROWS_AT_ONCE rows, from the window's middle downwards.
INLINE void filter_window(Window window, __constant float* parameters, ValueL* out);

#if STAGED
INLINE void stage_vector(const __global Source* from, __local Value* to) {
  ValueL planes[4];
  load_pixels(from, planes);
  UNROLLED for (int c = 0; c < PLANES; ++c) store_local(ON_READING(planes[c]), to + c * PLANE);
}

INLINE const __global Source* staged_row(const __global Source* source, Extent extent, int row) {
  const int y = nearest_row(extent, tile_y(extent) - REACH_Y + (uint)row % STAGED_ROWS);
  const int z = nearest_slice(extent, tile_z(extent) - REACH_Z + (uint)row / STAGED_ROWS);
  return source + place_of(extent, 0, y, z);
}

INLINE void stage(const __global Source* source, Extent extent, __local Value* tile) {
  const int rows = STAGED_ROWS * STAGED_SLICES;
  tile += MARGIN;
#if LANES == 1
  const int own = nearest_column(extent, tile_x(extent) + get_local_id(0));
#pragma unroll 16
  for (int first = 0; first < rows; first += GROUP_Y) {
    const int row = min(first + (int)get_local_id(1), rows - 1);
    stage_vector(staged_row(source, extent, row) + own * PLANES,
                 tile + row * PITCH + get_local_id(0));
  }
#if HALO > 0
  for (uint i = get_local_id(1) * GROUP_X + get_local_id(0); i < rows * 2 * HALO;
       i += GROUP_X * GROUP_Y) {
    const int row = i / (2 * HALO), across = i % (2 * HALO);
    const int x = across - HALO + (across < HALO ? 0 : TILE_X);
    stage_vector(
        staged_row(source, extent, row) + nearest_column(extent, tile_x(extent) + x) * PLANES,
        tile + row * PITCH + x);
  }
#endif
#else
  for (int row = 0; row < rows; ++row) {
    const __global Source* const from = staged_row(source, extent, row);
    __local Value* const to = tile + row * PITCH;
    FOR_EACH_STAGED_VECTOR(x, extent) stage_vector(from + x * PLANES, to + (x - tile_x(extent)));
    for (int c = 0; c < PLANES; ++c) repeat_edges(extent, to + c * PLANE);
  }
#endif
}
#endif

TILE_KERNEL void filter_windows(const __global Source* source, __global Target* target,
                                Extent extent, __constant float* parameters) {
#if STAGED
  __local Value tile[PLANES * PLANE] __attribute__((aligned(64)));
  stage(source, extent, tile);
  WAIT_FOR_GROUP();
#endif
  const int right = min(tile_x(extent) + TILE_X, extent.columns);
#pragma unroll 1
  for (uint run = get_local_id(1); run < TILE_Y / RUN * TILE_Z; run += GROUP_Y) {
    const int down = run % (TILE_Y / RUN) * RUN, deep = run / (TILE_Y / RUN);
    const int y = tile_y(extent) + down, z = tile_z(extent) + deep;
    if (y >= extent.rows || z >= extent.target_slices) continue;
#pragma unroll 1
    for (int next = tile_x(extent) + get_local_id(0); next < right; next += GROUP_X * LANES) {
      const int x = whole_vector(extent, next);
      ValueL out[RUN * PLANES];
      UNROLLED for (int row = 0; row < RUN; row += ROWS_AT_ONCE) {
#if STAGED
        const Window window = tile +
                              (((deep + REACH_Z) * STAGED_ROWS + down + REACH_Y) * PITCH + MARGIN +
                               x - tile_x(extent)) +
                              row * PITCH;
#else
        const Window window = {source, extent, x, y + row, z};
#endif
        filter_window(window, parameters, out + row * PLANES);
      }
      __global Target* to = target + place_of(extent, x, y, z);
      UNROLLED for (int row = 0; row < RUN; ++row, to += extent.columns * PLANES) {
        if (y + row < extent.rows) store_pixels(out + row * PLANES, to);
      }
    }
  }
}
