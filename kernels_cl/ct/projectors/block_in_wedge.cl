// Finds a block of backproject_blocks.cl in a wedge of a helix.

#define LANES 1
#include "ct/projectors/block.cl"
#include "ct/projectors/wedge.cl"

#define VIEW_ROWS WEDGE_ROWS

// What a block's work-items need to know of one wedge. kernel_shape.cpp allows it 64 bytes.
typedef struct {
  float4 first;  // The block's first voxel, and its most drift as view_by_tile.cl defines that.
  float2 shift;
  int4 area;  // Both from area_under.
} BlockView;

// The least and the most of a linear function of (x, y, 1) over a box.
static inline float2 range_over(__constant float* row, Box box) {
  const float2 slopes = (float2)(row[0], row[1]);
  const float2 one = slopes * box.low.xy, other = slopes * box.high.xy;
  const float2 lower = min(one, other), upper = max(one, other);
  return (float2)(lower.x + lower.y, upper.x + upper.y) + row[2];
}

// Rays are not linear in x and y, so a block's corners do not bound its footprint. This follows
// wedge_lines with intervals, each a float2, and wedge_tile.cpp bounds their width.
static inline BlockView view_of_block(__constant float4* rows, bool as_texture, Slab slab,
                                      int3 first, Layout layout) {
  __constant WedgeView* view = (__constant WedgeView*)rows;
  const Box box = box_of_block(first, as_texture, slab);
  const float2 sine = range_over(view->offset, box);
  const float2 at_ends = sqrt(1.0f - sine * sine);
  const float2 cosine = (float2)(min(at_ends.x, at_ends.y),
                                 sine.x * sine.y < 0.0f ? 1.0f : max(at_ends.x, at_ends.y));
  const float2 w =
      (cosine - range_over(view->toward_source, box).yx) * (1.0f + view->is_flat * (cosine - 1.0f));
  const float2 v_step = view->v_scale * (float2)(reciprocal(w.x), reciprocal(w.y));
  const float2 lift =
      (float2)(wedge_lift(view, sine.x, at_ends.x), wedge_lift(view, sine.y, at_ends.y));
  const float2 above = ((float2)(box.low.z, box.high.z) - view->height) -
                       (float2)(max(lift.x, lift.y), min(lift.x, lift.y));
  const float2 one = above * v_step.x, other = above * v_step.y;
  const float2 lower = min(one, other), upper = max(one, other);
  const float2 u = view->u_at_axis + view->u_scale * sine;
  const float2 v = view->v_level + (float2)(min(lower.x, lower.y), max(upper.x, upper.y));

  float2 shift;
  const int4 area = area_under((float4)(u.x, v.x, u.y, v.y), as_texture, layout, &shift);
  const float2 drift = fabs(v_step - ROW_STEP);
  return (BlockView){(float4)(box.low, max(drift.x, drift.y)), shift, area};
}

// x and y count from the block's first voxel. Oclgrind cannot run this if it is forced inline.
static inline VoxelLine line_in_block(__local const BlockView* view, __constant float4* rows,
                                      float x, float y) {
  const float4 first = view->first;
  const WedgeLines line = wedge_lines(rows, first.x + x, first.y + y, first.z);
  const float v_step = ((__constant WedgeView*)rows)->v_scale * line.inverse_w;
  return (VoxelLine){(float3)(view->shift + (float2)(line.u, line.vw * line.inverse_w), 1.0f),
                     (float3)(first.w, v_step, 0.0f),
                     (float4)(line.rise_start, line.rise, -line.fall_start, -line.fall)};
}
