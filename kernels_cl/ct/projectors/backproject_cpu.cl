// The CPU backprojector. A work-item adds all the views of a launch to one block of voxels. It
// keeps their sums in vectors along z, and transposes them into the volume's rows at the end.
//
//   LANES    8, 16         Floats in a vector; lanes.cl also has PORTABLE
//   GROUP_X  LANES .. 256  The block's voxels along x. All three sides are powers of two
//   GROUP_Y  1 .. 64       Along y
//   RUN      LANES .. 256  Along z
//   SEGMENT  1, LANES      Voxels that share a division; segment.cl explains it and UPRIGHT
//
// At each y the block is cut into strips of LANES x LANES voxels, for view_by_strip.cl:
//
//   |<------ GROUP_X ------>|
//   +-----------+-----------+ -   -> x      Each | is a vector, whose lanes run along z.
//   | | | | | | | | | | | | |
//   +-----------+-----------+ RUN           Voxel (x, y, z) is lane z % LANES of
//   | | | | | | | | | | | | |               sums[z / LANES][x / LANES][y][x % LANES].
//   +-----------+-----------+ -
//   |<- strip ->|

#include "ct/projectors/view_by_strip.cl"

// The half columns in a block's footprint in the next view. They are prefetched a few at a time
// while the current view is added, since no hardware prefetcher follows runs this short.
typedef struct {
  __global const float* next;
  int halves_left;
  int floats;
} Prefetch;

INLINE Prefetch prefetch_under(float4 footprint, __global const float* image, Layout layout) {
  const float4 last = convert_float2((int2)(layout.columns, layout.rows) - 1).xyxy;
  const int4 pixels =
      convert_int4(clamp(footprint + convert_float2(middle_pixel(layout)).xyxy, 0.0f, last));
  const Prefetch ahead = {image + index_by_halves(layout, pixels.x, pixels.y & ~1),
                          2 * (pixels.z - pixels.x + 2), (pixels.w - pixels.y) / 2 + 2 * LANES};
  return ahead;
}

INLINE void prefetch_some(Prefetch* ahead, int halves, int pitch) {
#if HAS_PERMUTES
  for (halves = min(halves, ahead->halves_left); halves > 0; --halves, --ahead->halves_left) {
    for (int i = 0; i < ahead->floats; i += 16) __builtin_prefetch(ahead->next + i, 0, 2);
    ahead->next += pitch;
  }
#endif
}

INLINE void add_strip_to_volume(__global float* volume, Slab slab, const floatL* sums, int3 first,
                                int2 extent) {
  floatL square[LANES];
#pragma unroll
  for (int i = 0; i < LANES; ++i) square[i] = sums[i];
  transpose(square);
  for (int k = 0; k < extent.y; ++k) {
    __global float* row = volume + voxel_index(slab, first.x, first.y, first.z + k);
    if (extent.x == LANES) {
      STORE((slab.is_new ? (floatL)slab.start : LOAD(row)) + square[k], row);
      continue;
    }
    float part[LANES];
    STORE(square[k], part);
    for (int i = 0; i < extent.x; ++i) add_to_voxel(row + i, slab, part[i]);
  }
}

#define STRIPS_AT_ONCE 8
#define STRIP_SUMS (sums + (z / LANES * GROUP_X + x) * GROUP_Y + y * LANES)
#define STRIP_EXTENT(size) min((size).xz - (int2)(x, z), (int2)LANES)

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void backproject(
    __global float* restrict volume, Slab slab, __global const float* restrict views, Layout layout,
    __constant float4* matrices, int view_count) {
  const int3 first = (int3)(get_global_id(0) * GROUP_X, get_global_id(1) * GROUP_Y,
                            slab.first_slice + get_global_id(2) * RUN);
  const int3 size =
      min((int3)(slab.size_x, slab.size_y, slab.end_slice) - first, (int3)(GROUP_X, GROUP_Y, RUN));
  const float3 low = (float3)(slab.corner_x, slab.corner_y, slab.corner_z) + convert_float3(first);

  floatL sums[GROUP_X * GROUP_Y * RUN / LANES];
  for (int i = 0; i < GROUP_X * GROUP_Y * RUN / LANES; ++i) sums[i] = 0.0f;
  bool changed = slab.is_new;
  const float3 high = low + convert_float3(size - 1);
  float4 footprint = footprint_of_box(matrices, low, high);
  for (int view = 0; view < view_count; ++view) {
    __constant float4* matrix = matrices + 3 * view;
    __global const float* image = views + (size_t)view * layout.view_floats;
    const bool visible = !misses_detector(footprint, layout);
    const int more = view + 1 < view_count;
    footprint = footprint_of_box(matrix + 3 * more, low, high);
    if (!visible) continue;
    changed = true;
    Prefetch ahead = prefetch_under(footprint, image + more * layout.view_floats, layout);
    const int halves_per_strip =
        ahead.halves_left / (GROUP_X * GROUP_Y * RUN / (LANES * LANES)) + 1;
    for (int z = 0; z < size.z; z += LANES) {
      for (int x = 0; x < size.x; x += LANES) {
        // Several strips are projected before any is used, so that their divisions overlap.
        for (int first_y = 0; first_y < size.y; first_y += STRIPS_AT_ONCE) {
          const int end_y = min(first_y + STRIPS_AT_ONCE, size.y);
          Strip strips[STRIPS_AT_ONCE];
          for (int y = first_y; y < end_y; ++y) {
            project_strip(strips + (y - first_y), matrix, low + (float3)(x, y, z),
                          STRIP_EXTENT(size), layout);
          }
          for (int y = first_y; y < end_y; ++y) {
            prefetch_some(&ahead, halves_per_strip, layout.pitch);
            add_view_to_strip(STRIP_SUMS, strips + (y - first_y), matrix, low + (float3)(x, y, z),
                              STRIP_EXTENT(size).y, image, layout);
          }
        }
      }
    }
  }
  if (!changed) return;
  for (int z = 0; z < size.z; z += LANES) {
    for (int y = 0; y < size.y; ++y) {
      for (int x = 0; x < size.x; x += LANES) {
        add_strip_to_volume(volume, slab, STRIP_SUMS, first + (int3)(x, y, z), STRIP_EXTENT(size));
      }
    }
  }
}
