// Interpolates a band of each view onto an upright panel. A work-item makes one pixel.
//
// The cubic is that of Keys, "Cubic convolution interpolation for digital image processing", IEEE
// Trans. ASSP 29(6), 1981. Linear taps would blur the views a second time before backprojection.

// Takes an upright pixel (column, row, 1) to a measured one (column w, row w, w). Both count from
// their panel's centre. For a curved detector that pixel lies on the plane that touches it there.
typedef struct {
  float column[3];
  float row[3];
  float w[3];
  float turn;       // Radians about the source from one column to the next; 0 if flat.
  float level_row;  // The row that is nearest to the source, which is straight on both.
} PanelMap;

typedef struct {
  int columns;  // Of the whole panel.
  int rows;
  int first_row;  // Those in the buffer.
  int band_rows;
} PanelBand;

// For the pixels at -1, 0, 1 and 2 from the one before a position.
static inline float4 cubic_weights(float t) {
  return (float4)(0.0f, 1.0f, 0.0f, 0.0f) +
         t * ((float4)(-0.5f, 0.0f, 0.5f, 0.0f) +
              t * ((float4)(1.0f, -2.5f, 2.0f, -0.5f) + t * (float4)(-0.5f, 1.5f, -1.5f, 0.5f)));
}

// Beyond the measured panel its edge goes on. Zeros would cut off a long object in mid row, and the
// ramp filter would spread that cut.
static inline float on_panel(float from_centre, int pixels) {
  return clamp(from_centre + 0.5f * (pixels - 1), 0.0f, pixels - 1.0f);
}

// From the touching plane along the ray to the cylinder. The angle comes from the tangent of its
// half, by a polynomial that is within 1e-7 up to 62 degrees and keeps rising beyond. A CPU takes
// longer for the built-in atan than for the whole interpolation.
static inline float2 on_cylinder(float2 pixel, float turn, float level_row) {
  const float tangent = pixel.x * turn, secant = sqrt(1.0f + tangent * tangent);
  const float half_share = 1.0f / (1.0f + secant), t = tangent * half_share, t2 = t * t;
  const float series =
      1.0f +
      t2 * (-0.33332828f +
            t2 * (0.19979714f + t2 * (-0.14014325f + t2 * (0.09460364f - t2 * 0.04082277f))));
  return (float2)(2.0f * pixel.x * half_share * series, level_row + (pixel.y - level_row) / secant);
}

__kernel void resample(__global const float* restrict measured, PanelBand from,
                       __global const PanelMap* restrict maps, int first_view,
                       __global float* restrict upright, PanelBand to) {
  const int u = get_global_id(0), v = get_global_id(1);
  const size_t view = get_global_id(2);
  if (u >= to.columns) return;
  __global const PanelMap* map = maps + first_view + view;
  const float x = u - 0.5f * (to.columns - 1), y = to.first_row + v - 0.5f * (to.rows - 1);
  const float scale = 1.0f / max(map->w[0] * x + map->w[1] * y + map->w[2], 1e-3f);
  float2 pixel = scale * (float2)(map->column[0] * x + map->column[1] * y + map->column[2],
                                  map->row[0] * x + map->row[1] * y + map->row[2]);
  if (map->turn != 0.0f) pixel = on_cylinder(pixel, map->turn, map->level_row);
  const float column = on_panel(pixel.x, from.columns), row = on_panel(pixel.y, from.rows);
  const int left = (int)column - 1, top = (int)row - 1;
  const float4 down = cubic_weights(row - (top + 1));
  const float row_weights[4] = {down.x, down.y, down.z, down.w};
  const bool is_inside = left >= 0 && left + 4 <= from.columns;
  const int4 taps = clamp(left + (int4)(0, 1, 2, 3), (int4)(0), (int4)(from.columns - 1));

  measured += view * from.band_rows * from.columns;
  float4 sum = 0.0f;
#pragma unroll
  for (int j = 0; j < 4; ++j) {
    __global const float* line =
        measured + clamp(top + j - from.first_row, 0, from.band_rows - 1) * from.columns;
    sum += row_weights[j] *
           (is_inside ? vload4(0, line + left)
                      : (float4)(line[taps.x], line[taps.y], line[taps.z], line[taps.w]));
  }
  upright[(view * to.band_rows + v) * to.columns + u] =
      dot(sum, cubic_weights(column - (left + 1)));
}
