// Forward projection on a CPU. A work-item owns a band of rows in a few views, and adds every line
// of voxels to the columns under it. cpu_lines.cl has the layout of the lines.
//
//   LANES  8, 16  Floats in a vector; lanes.cl also has PORTABLE
//
// The band's columns lie contiguous in `scratch`, with a spare one at the end.

#define BLENDS 0
#define MOST_VECTORS (1024 / LANES)
#include "ct/projectors/pair/cpu_lines.cl"

// So many strips of lines stay in the cache while each view takes them.
#define STRIPS 8

COMPILED_ONCE void sum_one_strip(__global float* lines, int pitch, __global const float* volume,
                                 Box box, int strip, int y, int strips) {
  const int x = strip * LANES;
  sum_strip(lines + ((size_t)y * strips * LANES + x) * pitch, pitch,
            volume + voxel_in(box, x, y, 0), box.stride_x, box.stride_z, box.size_x - x, box.size_z,
            0, 0);
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void sum_strips(
    __global float* lines, int pitch, __global const float* volume, Box box) {
  sum_one_strip(lines, pitch, volume, box, get_global_id(0), get_global_id(1), get_global_size(0));
}

INLINE void add_strip(__global floatL* band, int first_row, int vectors, int columns,
                      __global const Panel* panel, __global const float* lines, int pitch, Box box,
                      int x, int y) {
  const Footprint cast = footprint_of(panel, box, TO_FLOATS(LANE_NUMBERS + x), y, 0, columns);
  const floatL top = cast.top - first_row;
  float lefts[LANES], rights[LANES], tops[LANES], heights[LANES], steps[LANES];
  int firsts[LANES], ends[LANES];
  vectors_between(top, top + box.size_z * cast.step, vectors, firsts, ends);
  STORE(cast.left, lefts);
  STORE(cast.right, rights);
  STORE(top, tops);
  STORE(cast.step, heights);
  STORE(1.0f / cast.step, steps);
  for (int i = 0; i < min(LANES, box.size_x - x); ++i, lines += pitch) {
    const float left = lefts[i], right = rights[i], step = steps[i];
    const int count = ends[i] - firsts[i];
    if (count <= 0 || left == right) continue;
    const Source line = {lines, pitch / 2, 1.0f, 0.0f};
    Walk walk;
    plan_walk(&walk, (firsts[i] * LANES - tops[i]) * step, step, count, box.size_z);
    Borders borders;
    take_borders(&borders, line, &walk, count, step);
    for (int column = (int)left; column < right; column += 2) {
      const float2 weights =
          heights[i] * (float2)(share_of(left, right, column), share_of(left, right, column + 1));
      __global floatL* one = band + (size_t)column * vectors + firsts[i];
      for (size_t k = 0; k < count; ++k) {
        const floatL rows = between(&borders, k);
        one[k] += weights.x * rows;
        one[k + vectors] += weights.y * rows;
      }
    }
  }
}

INLINE void write_band(__global float* images, int columns, int rows, __global const Panel* panel,
                       __global const floatL* band, int first_row, int vectors, int add) {
  images += (size_t)panel->image * rows * columns;
  for (int k = 0; k < vectors; ++k) {
    for (int column = 0; column < columns; column += LANES) {
      floatL square[LANES];
#pragma unroll
      for (int i = 0; i < LANES; ++i) square[i] = band[(size_t)(column + i) * vectors + k];
      transpose(square);
#pragma nounroll
      for (int i = 0, row = first_row + k * LANES; i < LANES && row < rows; ++i, ++row) {
        store_part(square[i] * path_in_layer(panel, TO_FLOATS(LANE_NUMBERS + column), row),
                   images + (size_t)row * columns + column, 1, columns - column, add);
      }
    }
  }
}

COMPILED_ONCE void project_band(__global float* images, int columns, int rows,
                                __global const Panel* panels, int views,
                                __global const float* lines, int pitch, Box box, int add,
                                __global floatL* bands, size_t band_vectors, int first_row,
                                int vectors) {
  for (size_t i = 0; i < views * band_vectors; ++i) bands[i] = 0.0f;
  const int padded_x = (box.size_x + LANES - 1) / LANES * LANES;
  for (int first_y = 0; first_y < box.size_y; first_y += STRIPS) {
    for (int x = 0; x < box.size_x; x += LANES) {
      for (int view = 0; view < views; ++view) {
        for (int y = first_y; y < min(first_y + STRIPS, box.size_y); ++y) {
          add_strip(bands + view * band_vectors, first_row, vectors, columns, panels + view,
                    lines + ((size_t)y * padded_x + x) * pitch, pitch, box, x, y);
        }
      }
    }
  }
  for (int view = 0; view < views; ++view) {
    write_band(images, columns, rows, panels + view, bands + view * band_vectors, first_row,
               vectors, add);
  }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void forward_by_bands(
    __global float* images, int columns, int rows, __global const Panel* panels, int views,
    __global const float* lines, int pitch, Box box, int add, __global floatL* scratch,
    int views_an_item, int vectors) {
  const int first = get_global_id(0) * views_an_item, band = get_global_id(1);
  const size_t band_vectors = (size_t)(columns / LANES + 1) * LANES * vectors;
  project_band(images, columns, rows, panels + first, min(views_an_item, views - first), lines,
               pitch, box, add, scratch + ((size_t)band * views + first) * band_vectors,
               band_vectors, band * vectors * LANES, vectors);
}
