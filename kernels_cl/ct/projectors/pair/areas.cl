// Between a tilted, rolled or curved detector and its upright panel. A pixel is the mean of the
// cells under its outline, by their exact shares of its area, so neither direction leaves a moiré.
//
//   LANES  1, 8, 16  Neighbours along a row that one work-item takes; lanes.cl also has PORTABLE

#include "ct/projectors/pair/vector_parts.cl"

// A point (c, r) from the detector's middle is q = (sin(turn c) / turn, r + row_shift, cos(turn
// c)).
typedef struct {
  float4 to_panel[3];     // Takes q to (u w, v w, w).
  float4 to_detector[3];  // Its inverse.
  float turn;             // Radians a column; 0 if the detector is flat.
  float row_shift;
  float margin;  // Pixels by which a curved outline may differ from the straight one.
  int image;     // Its place in the array of views.
} Map;

typedef struct {
  floatL x, y;
} Point;

INLINE floatL times(float4 row, floatL x, floatL y, floatL z) {
  return row.x * x + (row.y * y + row.z * z);
}

INLINE Point on_panel(__global const Map* map, floatL column, floatL row) {
  // Taylor's series are exact in floats up to the widest detector's 60 degrees.
  const floatL square = (map->turn * column) * (map->turn * column);
  floatL sine = 1.0f, cosine = 1.0f;
  if (map->turn != 0.0f) {
#pragma unroll
    for (int n = 10; n > 0; n -= 2) {
      sine = 1.0f - square * (1.0f / (n * (n + 1))) * sine;
      cosine = 1.0f - square * (1.0f / (n * (n - 1))) * cosine;
    }
  }
  const floatL x = column * sine, y = row + map->row_shift;
  const floatL inverse_w = 1.0f / times(map->to_panel[2], x, y, cosine);
  const Point point = {times(map->to_panel[0], x, y, cosine) * inverse_w,
                       times(map->to_panel[1], x, y, cosine) * inverse_w};
  return point;
}

INLINE Point on_detector(__global const Map* map, floatL u, floatL v) {
  const floatL inverse_z = 1.0f / most(times(map->to_detector[2], u, v, 1.0f), 1e-9f);
  Point point = {times(map->to_detector[0], u, v, 1.0f) * inverse_z,
                 times(map->to_detector[1], u, v, 1.0f) * inverse_z};
  if (map->turn != 0.0f) {
    const floatL tangent = map->turn * point.x;
    point.x = atan(tangent) / map->turn;
    point.y /= sqrt(1.0f + tangent * tangent);
  }
  point.y -= map->row_shift;
  return point;
}

typedef struct {
  Point corners[4];
  floatL slopes[4];  // Of the edge to the next corner.
  floatL inverse_area;
} Outline;

INLINE Outline outline_of(__global const Map* map, intL column, intL row, int columns, int rows) {
  const floatL c = TO_FLOATS(column) - 0.5f * columns, r = TO_FLOATS(row) - 0.5f * rows;
  Outline outline;
  Point* p = outline.corners;
#pragma unroll
  for (int i = 0; i < 4; ++i)
    p[i] = on_panel(map, c + (float)((i + 1) / 2 % 2), r + (float)(i / 2));
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const floatL run = p[(i + 1) % 4].x - p[i].x;
    outline.slopes[i] = (p[(i + 1) % 4].y - p[i].y) / (fabs(run) > 1e-12f ? run : (floatL)1.0f);
  }
  outline.inverse_area =
      2.0f / ((p[2].y - p[0].y) * (p[3].x - p[1].x) - (p[2].x - p[0].x) * (p[3].y - p[1].y));
  return outline;
}

// The share of a pixel that lies in a cell: the integral of y dx round its outline, with both cut
// to the cell (Green's theorem).
INLINE floatL share_in_cell(const Outline* outline, floatL u, floatL v) {
  floatL area = 0.0f;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const Point a = outline->corners[i], b = outline->corners[(i + 1) % 4];
    const floatL from = within(a.x - u, 0.0f, 1.0f), to = within(b.x - u, 0.0f, 1.0f);
    const floatL one = (a.y - v) + outline->slopes[i] * (from - (a.x - u));
    const floatL other = (b.y - v) + outline->slopes[i] * (to - (b.x - u));
    const floatL low = least(one, other), high = most(one, other);
    const floatL cut_low = within(low, 0.0f, 1.0f), cut_high = within(high, 0.0f, 1.0f);
    const floatL integral =
        0.5f * (cut_high - cut_low) * (cut_high + cut_low) + (most(high, 1.0f) - most(low, 1.0f));
    area += (to - from) * (high - low > 1e-6f ? integral / most(high - low, 1e-6f) : cut_low);
  }
  return area * outline->inverse_area;
}

// The squares of a grid of `size` that some points span: the first, and the one after the last.
typedef struct {
  intL first_x, end_x, first_y, end_y;
} Span;

INLINE Span span_of(const Point* p, float2 shift, float margin, int2 size) {
  const floatL low_x = least(least(p[0].x, p[1].x), least(p[2].x, p[3].x));
  const floatL low_y = least(least(p[0].y, p[1].y), least(p[2].y, p[3].y));
  const floatL high_x = most(most(p[0].x, p[1].x), most(p[2].x, p[3].x));
  const floatL high_y = most(most(p[0].y, p[1].y), most(p[2].y, p[3].y));
  const Span span = {TO_INTS(within(low_x + (shift.x - margin), 0.0f, size.x)),
                     TO_INTS(within(high_x + (shift.x + margin + 1.0f), 0.0f, size.x)),
                     TO_INTS(within(low_y + (shift.y - margin), 0.0f, size.y)),
                     TO_INTS(within(high_y + (shift.y + margin + 1.0f), 0.0f, size.y))};
  return span;
}

COMPILED_ONCE floatL mean_under_pixels(__global const Map* map, int first, int row, int columns,
                                       int rows, __global const float* panel, int wide, int tall) {
  const Outline outline =
      outline_of(map, min(LANE_NUMBERS + first, columns - 1), row, columns, rows);
  const Span span = span_of(outline.corners, 0.0f, 0.0f, (int2)(wide, tall));
  floatL sum = 0.0f;
  for (intL u = span.first_x; ANY(u < span.end_x); u += 1) {
    for (intL v = span.first_y; ANY(v < span.end_y); v += 1) {
      const intL cell = min(v, tall - 1) * wide + min(u, wide - 1);
      const floatL part = share_in_cell(&outline, TO_FLOATS(u), TO_FLOATS(v)) * GATHER(panel, cell);
      sum += ((u < span.end_x) & (v < span.end_y)) ? part : (floatL)0.0f;
    }
  }
  return sum;
}

__kernel void cells_to_pixels(__global float* images, int columns, int rows,
                              __global const Map* maps, __global const float* panels, int wide,
                              int tall, int add) {
  const int first = get_global_id(0) * LANES, row = get_global_id(1), view = get_global_id(2);
  if (first >= columns) return;
  store_part(mean_under_pixels(maps + view, first, row, columns, rows,
                               panels + (size_t)view * wide * tall, wide, tall),
             images + ((size_t)maps[view].image * rows + row) * columns + first, 1, columns - first,
             add);
}

COMPILED_ONCE floatL sum_over_cells(__global const Map* map, int first, int cell_row,
                                    __global const float* image, int columns, int rows) {
  const floatL u = TO_FLOATS(LANE_NUMBERS + first), v = cell_row;
  Point corners[4];
#pragma nounroll
  for (int i = 0; i < 4; ++i) corners[i] = on_detector(map, u + (float)(i % 2), v + (float)(i / 2));
  const Span span =
      span_of(corners, 0.5f * (float2)(columns, rows), map->margin, (int2)(columns, rows));
  floatL sum = 0.0f;
  for (intL c = span.first_x; ANY(c < span.end_x); c += 1) {
    for (intL r = span.first_y; ANY(r < span.end_y); r += 1) {
      const intL column = min(c, columns - 1), row = min(r, rows - 1),
                 pixel = row * columns + column;
      const Outline outline = outline_of(map, column, row, columns, rows);
      const floatL part = share_in_cell(&outline, u, v) * GATHER(image, pixel);
      sum += ((c < span.end_x) & (r < span.end_y)) ? part : (floatL)0.0f;
    }
  }
  return sum;
}

__kernel void pixels_to_cells(__global float* panels, int wide, int tall, __global const Map* maps,
                              __global const float* images, int columns, int rows) {
  const int first = get_global_id(0) * LANES, row = get_global_id(1), view = get_global_id(2);
  if (first >= wide) return;
  store_part(sum_over_cells(maps + view, first, row,
                            images + (size_t)maps[view].image * rows * columns, columns, rows),
             panels + ((size_t)view * tall + row) * wide + first, 1, wide - first, 0);
}
