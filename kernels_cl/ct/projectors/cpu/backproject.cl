// The CPU backprojector. A work-item adds all the views of a launch to one block of voxels, whose
// sums stay in its cache, and adds those to the volume at the end.
//
//   LANES    8, 16         Floats in a vector; lanes.cl also has PORTABLE
//   GROUP_X  LANES .. 256  The block's voxels along x. All three sides are powers of two
//   GROUP_Y  1 .. 64       Along y
//   RUN      LANES .. 256  Along z
//   PAIRS    0, 1          Takes pixels by 64-bit loads, or else by permutes
//   UPRIGHT  0, 1          u and w do not change along z
//   SEGMENT  1, LANES      Voxels that share a division, in view_by_strip.cl; see segment.cl
//   HELICAL  0, 1          The views are those of wedge.cl, which are UPRIGHT
//
// Each of the three files below orders the sums in its own way, and defines two functions:
//
//   add_view   adds one view to the sums, and meanwhile prefetches the next
//   take_rows  gives the sums of LANES x LANES voxels at one y, as a vector along x for each z

#if HELICAL
#include "ct/projectors/cpu/wedge_block.cl"
#define VIEW_ROWS WEDGE_ROWS
#define FOOTPRINT(matrix) wedge_footprint(matrix, block.low, high, layout)
#else
#define VIEW_ROWS 3
#define FOOTPRINT(matrix) footprint_of_box(matrix, block.low, high)
#endif

#if PAIRS
#include "ct/projectors/cpu/view_by_pairs.cl"
#elif UPRIGHT
#include "ct/projectors/cpu/view_by_lines.cl"
#else
#include "ct/projectors/cpu/view_by_strip.cl"
#endif

INLINE void add_rows_to_volume(__global float* volume, Slab slab, const floatL* rows, int3 first,
                               int2 extent) {
  for (int k = 0; k < extent.y; ++k) {
    __global float* row = volume + voxel_index(slab, first.x, first.y, first.z + k);
    if (extent.x == LANES) {
      STORE((slab.is_new ? (floatL)slab.start : LOAD(row)) + rows[k], row);
      continue;
    }
    const float* part = (const float*)(rows + k);
#pragma nounroll
    for (int i = 0; i < extent.x; ++i) add_to_voxel(row + i, slab, part[i]);
  }
}

COMPILED_ONCE void add_to_block(__global float* volume, Slab slab, __global const float* views,
                                Layout layout, __constant float4* matrices, int view_count,
                                int first_x, int first_y, int first_z) {
  const int3 first = (int3)(first_x, first_y, first_z);
  const Block block = {
      (float3)(slab.corner_x, slab.corner_y, slab.corner_z) + convert_float3(first),
      min((int3)(slab.size_x, slab.size_y, slab.end_slice) - first, (int3)(GROUP_X, GROUP_Y, RUN))};

  floatL sums[GROUP_X * GROUP_Y * RUN / LANES];
  for (int i = 0; i < GROUP_X * GROUP_Y * RUN / LANES; ++i) sums[i] = 0.0f;
  bool changed = slab.is_new;
  const float3 high = block.low + convert_float3(block.size - 1);
  float4 footprint = FOOTPRINT(matrices);
  for (int view = 0; view < view_count; ++view) {
    __constant float4* matrix = matrices + VIEW_ROWS * view;
    __global const float* image = views + (size_t)view * layout.view_floats;
    const bool visible = !misses_detector(footprint, layout);
    const int more = view + 1 < view_count;
    footprint = FOOTPRINT(matrix + VIEW_ROWS * more);
    if (!visible) continue;
    changed = true;
    add_view(sums, block, matrix, image, layout,
             prefetch_under(footprint, image + more * layout.view_floats, layout));
  }
  if (!changed) return;
  for (int z = 0; z < block.size.z; z += LANES) {
    for (int y = 0; y < block.size.y; ++y) {
      for (int x = 0; x < block.size.x; x += LANES) {
        floatL rows[LANES];
        take_rows(sums, x, y, z, rows);
        add_rows_to_volume(volume, slab, rows, first + (int3)(x, y, z),
                           min(block.size.xz - (int2)(x, z), (int2)LANES));
      }
    }
  }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void backproject(
    __global float* restrict volume, Slab slab, __global const float* restrict views, Layout layout,
    __constant float4* matrices, int view_count) {
  add_to_block(volume, slab, views, layout, matrices, view_count, get_global_id(0) * GROUP_X,
               get_global_id(1) * GROUP_Y, slab.first_slice + get_global_id(2) * RUN);
}
