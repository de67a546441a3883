// Backprojects the rebinned views of a helix on a GPU, with no tile; see wedge.cl. A work-item
// keeps a run of voxels along z in registers, and skips the views that give it no weight.
//
//   GROUP_X, GROUP_Y, RUN        The block of a work-group, as in backproject_blocks.cl
//   USE_TEXTURE            0, 1  Reads views through the texture units, in the patches of run.cl;
//                                or else from a buffer, in groups of GROUP_X x GROUP_Y

#define LANES 1
#include "ct/projectors/run.cl"
#include "ct/projectors/wedge.cl"

#if USE_TEXTURE
#define GROUP_SHAPE GROUP_X *GROUP_Y, 1, 1
__constant sampler_t bilinear =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
#else
#define GROUP_SHAPE GROUP_X, GROUP_Y, 1
#endif

// `u` must be on the detector or in its border.
static inline float between_pixels(__global const float* image, Layout layout, float u, float v) {
  const int2 middle = middle_pixel(layout);
  const float2 uv = (float2)(u, within(v, -1 - middle.y, layout.rows - middle.y));
  const float2 cell = floor(uv), fraction = uv - cell;
  __global const float* upper =
      image + index_by_rows(layout, middle.x + (int)cell.x, middle.y + (int)cell.y);
  __global const float* lower = upper + layout.pitch;
  const float top = upper[0] + fraction.x * (upper[1] - upper[0]);
  return top + fraction.y * (lower[0] + fraction.x * (lower[1] - lower[0]) - top);
}

__kernel __attribute__((reqd_work_group_size(GROUP_SHAPE))) void backproject(
    __global float* restrict volume, Slab slab, __global const float* restrict views, Layout layout,
    __constant float4* wedges, int view_count
#if USE_TEXTURE
    ,
    __read_only image2d_array_t images, int texture_views
#endif
) {
#if USE_TEXTURE
  const int2 voxel = (int2)(get_group_id(0) * GROUP_X, get_group_id(1) * GROUP_Y) +
                     voxel_in_block(get_local_id(0));
#else
  const int2 voxel = (int2)(get_global_id(0), get_global_id(1));
#endif
  const int z = slab.first_slice + get_global_id(2) * RUN;
  if (voxel.x >= slab.size_x || voxel.y >= slab.size_y) return;

  const float2 middle = convert_float2(middle_pixel(layout));
  float sums[RUN] = {0};
  bool changed = slab.is_new;
  for (int view = 0; view < view_count; ++view) {
    __constant float4* wedge = wedges + WEDGE_ROWS * view;
    const WedgeLines line =
        wedge_lines(wedge, slab.corner_x + voxel.x, slab.corner_y + voxel.y, slab.corner_z + z);
    if (line.u <= -1.0f - middle.x || line.u >= layout.columns - middle.x || line.last <= 0.0f ||
        line.first >= RUN - 1)
      continue;
    changed = true;
    const float v_step = wedge[1].z * line.inverse_w;
#if USE_TEXTURE
    const float2 uv = (float2)(line.u, line.vw * line.inverse_w) + middle +
                      (float2)(COLUMN_BORDER + 0.5f, ROW_BORDER + 0.5f);
#endif
#pragma unroll
    for (int k = 0; k < RUN; ++k) {
#if USE_TEXTURE
      const float value =
          read_imagef(images, bilinear, (float4)(uv.x, uv.y + v_step * k, (float)view, 0.0f)).x;
#else
      const float value = between_pixels(views + (size_t)view * layout.view_floats, layout, line.u,
                                         line.vw * line.inverse_w + v_step * k);
#endif
      sums[k] += value * wedge_weight(k, line.rise_start, line.rise, line.fall_start, line.fall);
    }
  }
  if (changed)
    store_run(volume + voxel_index(slab, voxel.x, voxel.y, z), sums, slab.end_slice - z, slab);
}
