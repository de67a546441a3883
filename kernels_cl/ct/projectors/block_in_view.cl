// Finds a block of backproject_blocks.cl in a view that has a matrix.

#include "ct/projectors/block.cl"

#define VIEW_ROWS 3  // Of four floats.

// What a block's work-items need to know of one view. kernel_shape.cpp counts on its 64 bytes.
typedef struct {
  // From voxels counted from the block's first, to the coordinates of the tile or the texture. With
  // a ROW_STEP, u has no slope along z, and that place holds the block's most_drift.
  float4 matrix[3];
  int4 area;  // From area_under.
} BlockView;

static inline BlockView view_of_block(__constant float4* matrix, bool as_texture, Slab slab,
                                      int3 first, Layout layout) {
  const Box box = box_of_block(first, as_texture, slab);
  const float3 low = box.low;
  float2 shift;
  const int4 area = area_under(footprint_of_box(matrix, low, box.high), as_texture, layout, &shift);
  const VoxelLine line = voxel_line_at(ROWS_OF(matrix), low.x, low.y);
  const float3 start = line.base + line.slope * (UPRIGHT ? (float3)(0.0f, low.z, 0.0f) : low.z);
  const float4 w = (float4)(matrix[2].xyz, start.z);
  float4 u = (float4)(matrix[0].xyz, start.x) + shift.x * w;
  const float4 v = (float4)(matrix[1].xyz, start.y) + shift.y * w;
#if USE_TILES && ROW_STEP
  u.z = most_drift(v, w);
#endif
  return (BlockView){{u, v, w}, area};
}

// x and y count from the block's first voxel.
static inline VoxelLine line_in_block(__local const BlockView* view, __constant float4* matrix,
                                      float x, float y) {
  return voxel_line_at(ROWS_OF(view->matrix), x, y);
}
