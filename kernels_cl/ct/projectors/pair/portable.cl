// The matched pair in its plainest form, for any device: a work-item sums the overlaps of one cell
// or one voxel. It uses no local memory, no vectors and no running sums.

#define LANES 1
#include "ct/projectors/pair/wedge.cl"

// The cells of `count` that [one, other] touches: the first, and the one after the last.
INLINE int2 cells_under(float one, float other, int count) {
  return (int2)((int)clamp(min(one, other), 0.0f, (float)count),
                (int)clamp(ceil(max(one, other)), 0.0f, (float)count));
}

INLINE float share_of_row(Footprint cast, int z, int row) {
  const float one = cast.top + z * cast.step, other = cast.top + (z + 1) * cast.step;
  return share_of(min(one, other), max(one, other), row);
}

__kernel void forward_plainly(__global float* images, int columns, int rows,
                              __global const Panel* panels, __global const float* volume, Box box,
                              int add) {
  const int column = get_global_id(0), row = get_global_id(1);
  if (column >= columns) return;
  __global const Panel* panel = panels + get_global_id(2);
  const Wedge wedge = wedge_of(panel, box, column, 1);
  float sum = 0.0f;
  for (int layer = 0; layer < wedge.layers; ++layer) {
    for (int line = 0; line < wedge.lines; ++line) {
      const int2 at = line_of(wedge, layer, line);
      if (at.x >= box.size_x || at.y >= box.size_y) break;
      const Footprint cast = footprint_of(panel, box, at.x, at.y, 0, columns);
      const float width = share_of(cast.left, cast.right, column);
      if (width == 0.0f) continue;
      const int2 voxels =
          cells_under((row - cast.top) / cast.step, (row + 1 - cast.top) / cast.step, box.size_z);
      for (int z = voxels.x; z < voxels.y; ++z)
        sum += width * share_of_row(cast, z, row) * volume[voxel_in(box, at.x, at.y, z)];
    }
  }
  __global float* cell = images + ((size_t)panel->image * rows + row) * columns + column;
  *cell = (add ? *cell : 0.0f) + sum * path_in_layer(panel, column, row);
}

__kernel void adjoint_plainly(__global float* volume, Box box, __global const Panel* panels,
                              int views, __global const float* images, int columns, int rows,
                              int add) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x >= box.size_x) return;
  float sum = 0.0f;
  for (__global const Panel* panel = panels; panel < panels + views; ++panel) {
    const Footprint cast = footprint_of(panel, box, x, y, 0, columns);
    if (cast.left == cast.right) continue;
    const int2 under = cells_under(cast.top + z * cast.step, cast.top + (z + 1) * cast.step, rows);
    for (int row = under.x; row < under.y; ++row) {
      __global const float* cells = images + ((size_t)panel->image * rows + row) * columns;
      for (int column = (int)cast.left; column < cast.right; ++column) {
        sum += share_of(cast.left, cast.right, column) * share_of_row(cast, z, row) *
               path_in_layer(panel, column, row) * cells[column];
      }
    }
  }
  __global float* voxel = volume + voxel_in(box, x, y, z);
  *voxel = (add ? *voxel : 0.0f) + sum;
}
