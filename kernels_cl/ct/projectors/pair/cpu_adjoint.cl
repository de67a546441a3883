// The adjoint on a CPU. A work-item owns a strip of LANES lines of voxels, whose sums stay in its
// cache, and adds the columns of every view to them, two at a time. cpu_lines.cl has the layout of
// the columns; at least one of zeros follows a view's last.
//
//   LANES  8, 16          Floats in a vector; lanes.cl also has PORTABLE
//   RUN    LANES .. 1024  The strip's voxels along z

#define BLENDS 1
#define MOST_VECTORS (RUN / LANES)
#include "ct/projectors/pair/cpu_lines.cl"

COMPILED_ONCE void sum_one_strip(__global float* sums, int pitch, __global const Panel* panel,
                                 __global const float* images, int columns, int rows, int column) {
  sum_strip(sums + (size_t)column * pitch, pitch,
            images + (size_t)panel->image * rows * columns + column, 1, columns, columns - column,
            rows, panel, column);
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void sum_strips_of_columns(
    __global float* sums, int pitch, __global const Panel* panels, __global const float* images,
    int columns, int rows) {
  const size_t view = get_global_id(1);
  sum_one_strip(sums + view * get_global_size(0) * LANES * pitch, pitch, panels + view, images,
                columns, rows, get_global_id(0) * LANES);
}

INLINE void add_view(floatL* voxels, int3 first, Box box, __global const Panel* panel,
                     __global const float* sums, int pitch, int columns, int rows) {
  const Footprint cast =
      footprint_of(panel, box, TO_FLOATS(LANE_NUMBERS + first.x), first.y, first.z, columns);
  float lefts[LANES], rights[LANES], tops[LANES], steps[LANES];
  int firsts[LANES], ends[LANES];
  const floatL voxels_a_row = 1.0f / cast.step;
  vectors_between(-cast.top * voxels_a_row, (rows - cast.top) * voxels_a_row,
                  min(MOST_VECTORS, (box.size_z - first.z + LANES - 1) / LANES), firsts, ends);
  STORE(cast.left, lefts);
  STORE(cast.right, rights);
  STORE(cast.top, tops);
  STORE(cast.step, steps);
  const float sign = panel->v.z < 0.0f ? -1.0f : 1.0f;
  for (int i = 0; i < min(LANES, box.size_x - first.x); ++i, voxels += MOST_VECTORS) {
    const float left = lefts[i], right = rights[i], step = steps[i];
    const int count = ends[i] - firsts[i];
    if (count <= 0 || left == right) continue;
    Walk walk;
    plan_walk(&walk, tops[i] + firsts[i] * LANES * step, step, count, rows);
    for (int column = (int)left; column < right; column += 2) {
      const Source two = {sums + (size_t)column * pitch, pitch / 2,
                          sign * share_of(left, right, column),
                          sign * share_of(left, right, column + 1)};
      Borders borders;
      take_borders(&borders, two, &walk, count, step);
      for (size_t k = 0; k < count; ++k) voxels[firsts[i] + k] += between(&borders, k);
    }
  }
}

COMPILED_ONCE void add_views(__global float* volume, Box box, __global const Panel* panels,
                             int views, __global const float* sums, int pitch, int columns,
                             int rows, int add, int x, int y, int z) {
  const int slices = min(RUN, box.size_z - z);
  floatL voxels[LANES * MOST_VECTORS];
  for (int i = 0; i < LANES; ++i) {
    for (int k = 0; k * LANES < slices; ++k) voxels[i * MOST_VECTORS + k] = 0.0f;
  }
  const size_t view_floats = (size_t)(columns / LANES + 1) * LANES * pitch;
  for (int view = 0; view < views; ++view, sums += view_floats)
    add_view(voxels, (int3)(x, y, z), box, panels + view, sums, pitch, columns, rows);
  for (int k = 0; k * LANES < slices; ++k) {
    floatL square[LANES];
#pragma unroll
    for (int i = 0; i < LANES; ++i) square[i] = voxels[i * MOST_VECTORS + k];
    transpose(square);
#pragma nounroll
    for (int i = 0; i < min(LANES, slices - k * LANES); ++i) {
      store_part(square[i], volume + voxel_in(box, x, y, z + k * LANES + i), box.stride_x,
                 box.size_x - x, add);
    }
  }
}

// y runs fastest, since strips that lie side by side read nearly the same columns.
__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void adjoint_by_strips(
    __global float* volume, Box box, __global const Panel* panels, int views,
    __global const float* sums, int pitch, int columns, int rows, int add) {
  add_views(volume, box, panels, views, sums, pitch, columns, rows, add, get_global_id(1) * LANES,
            get_global_id(0), get_global_id(2) * RUN);
}
