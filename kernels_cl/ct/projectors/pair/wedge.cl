// Lists the lines of voxels that may cast into some columns. They lie about the wedge between the
// columns' outer rays, which is walked in layers across the axis that it runs along the most.

#include "ct/projectors/pair/footprint.cl"

typedef struct {
  int along_x;
  int layers, across;   // The box's size along the wedge, and across it.
  float2 start, slope;  // Where the two rays cross layer 0, and how they move from layer to layer.
  float margin;
  int lines;  // At most so many in a layer.
} Wedge;

INLINE Wedge wedge_of(__global const Panel* panel, Box box, int first_column, int columns) {
  const float2 u = (float2)(first_column, first_column + columns);
  const float2 by_x = panel->u.x - u * panel->w.x, by_y = panel->u.y - u * panel->w.y;
  const float2 at_first = panel->u.w - u * panel->w.w + by_x * box.low_x + by_y * box.low_y;
  Wedge wedge;
  wedge.along_x = fabs(by_y.x + by_y.y) >= fabs(by_x.x + by_x.y);
  wedge.layers = wedge.along_x ? box.size_x : box.size_y;
  wedge.across = wedge.along_x ? box.size_y : box.size_x;
  const float2 along = wedge.along_x ? by_x : by_y, aside = wedge.along_x ? by_y : by_x;
  // A wedge so wide that one of its rays runs along the layers takes them whole.
  const bool is_narrow = aside.x * aside.y > 0.0f && all(fabs(along) < 8.0f * fabs(aside));
  wedge.slope = is_narrow ? -along / aside : (float2)0.0f;
  wedge.start = is_narrow ? -at_first / aside : (float2)(0.0f, wedge.across);
  // A footprint reaches half a voxel, and up to two thirds of one beside the source.
  wedge.margin = 0.75f * max(1.0f, max(fabs(wedge.slope.x), fabs(wedge.slope.y)));
  const float2 end = wedge.start + wedge.layers * wedge.slope;
  const float widest = max(fabs(wedge.start.x - wedge.start.y), fabs(end.x - end.y));
  wedge.lines = (int)min(widest + 2.0f * wedge.margin + 1.0f, (float)wedge.across);
  return wedge;
}

// The (x, y) of a layer's line number `line`, which may lie beyond the box.
INLINE int2 line_of(Wedge wedge, int layer, int line) {
  const float2 rays = wedge.start + layer * wedge.slope;
  const float first = clamp(ceil(min(rays.x, rays.y) - wedge.margin), 0.0f, (float)wedge.across);
  return wedge.along_x ? (int2)(layer, (int)first + line) : (int2)((int)first + line, layer);
}
