// The generate step of cells.cl for a CPU: one work-item goes through a block, cell after cell.

#include "surface/words.cl"

INLINE void list_vertices(Crossings crossed, int3 first, global uint* out) {
  for (word points = crossed.x | crossed.y | crossed.z; points != 0; points &= points - 1) {
    const word bit = points & -points;
    const int3 point = first + (int3)(popcount(bit - 1), 0, 0);
    for (uint axes = crossed_axes(crossed, bit); axes != 0; axes &= axes - 1, out += 3) {
      store_edge(point, (axes & -axes) >> 1, out);
    }
  }
}

// `starts` has the number of the first vertex in the word of each row.
INLINE void list_triangles(const Lattice* lattice, global const word* at, int3 point,
                           const uint* starts, global const ulong* cases, global uint* out) {
  Corners corners;
  word cells = meshed_cells(lattice, load_corners(lattice, at, &corners), point);
  Crossings rows[4];
#pragma unroll
  for (int r = 0; r < 4; ++r) {
    rows[r] = crossings(lattice, at - row_distance(lattice, r), point - (int3)(0, ~r & 1, r < 2));
  }
  // The z edges at x - 1, which are numbered between that point's y edge and the next point.
  word back_z[2] = {corners.low[1] ^ one_point_back(at - 2 * lattice->plane_words),
                    corners.low[3] ^ corners.low[1]};
  if (lattice->open && point.z == 1) back_z[0] = 0;

  for (; cells != 0; cells &= cells - 1) {
    const word cell = cells & -cells;
    uint vertex[12];  // By edge, as case_table.hpp numbers them.
#pragma unroll
    for (int r = 0; r < 4; ++r) vertex[r] = starts[r] + count_crossings(rows[r], cell - 1);
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      const int y_row = 1 + 2 * side, z_row = 2 + side;
      vertex[4 + 2 * side] = vertex[y_row] - 1 - has(back_z[side], cell);
      vertex[5 + 2 * side] = vertex[y_row] + has(rows[y_row].x, cell);
      vertex[8 + 2 * side] = vertex[z_row] - 1;
      vertex[9 + 2 * side] = vertex[z_row] + has(rows[z_row].x, cell) + has(rows[z_row].y, cell);
    }
    ulong entry = cases[case_of(&corners, cell)];
    for (uint left = CASE_TRIANGLES(entry); left > 0; --left, entry >>= 12, out += 3) {
      out[0] = vertex[entry & 15];
      out[1] = vertex[entry >> 4 & 15];
      out[2] = vertex[entry >> 8 & 15];
    }
  }
}

// The block begins at the plane's word `first`, and the outputs start at the block's own.
// `renumber` turns vertices_before into a vertex's number.
COMPILED_ONCE void generate_block(const Lattice* lattice, global const word* bits,
                                  global const ulong* cases, const Starts* starts, int plane,
                                  int first, uint renumber, global uint* edges,
                                  global uint* triangles) {
  for (int index = first; index < first + BLOCK_WORDS; ++index) {
    const size_t at = (size_t)plane * lattice->plane_words + index;
    const uint start = starts->words[at];
    if (!(start & ACTIVE)) continue;
    const int3 point = first_point(lattice, index, plane);
    uint numbers[4];
#pragma unroll
    for (int r = 0; r < 4; ++r) {
      numbers[r] =
          renumber + vertices_before(starts, plane - (r < 2), at - row_distance(lattice, r));
    }
    list_vertices(crossings(lattice, bits + at, point), point, edges + 3 * VERTICES(start));
    list_triangles(lattice, bits + at, point, numbers, cases, triangles + 3 * TRIANGLES(start));
  }
}
