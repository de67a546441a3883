// Where a block of backproject_blocks.cl lies in the volume, and which pixels it reads.

#include "ct/projectors/slab.cl"
#if USE_TILES
#include "ct/projectors/tile.cl"
#endif

// The first and the last voxel, counted from the volume's middle.
typedef struct {
  float3 low;
  float3 high;
} Box;

static inline Box box_of_block(int3 first, bool as_texture, Slab slab) {
  int3 last = first + (int3)(GROUP_X - 1, GROUP_Y - 1, RUN - 1);
  last.xy = min(last.xy, (int2)(slab.size_x - 1, slab.size_y - 1));
  // Voxels past the slab's end are computed and dropped, so a tile must hold their pixels too.
  if (as_texture) last.z = min(last.z, slab.end_slice - 1);
  const float3 corner = (float3)(slab.corner_x, slab.corner_y, slab.corner_z);
  return (Box){corner + convert_float3(first), corner + convert_float3(last)};
}

// As tile_under gives it, or 1 for a texture; 0 if the footprint misses the detector. `shift` takes
// u and v to the coordinates of the tile or the texture.
static inline int4 area_under(float4 footprint, bool as_texture, Layout layout, float2* shift) {
  const int2 origin = middle_pixel(layout) + (int2)(COLUMN_BORDER, ROW_BORDER);
  *shift = convert_float2(origin) + 0.5f;
  if (misses_detector(footprint, layout)) return 0;
#if USE_TILES
  if (!as_texture) {
    const int4 area = tile_under(footprint, origin);
    *shift = convert_float2(origin + 1 - area.xy);
    return area;
  }
#endif
  return 1;
}
