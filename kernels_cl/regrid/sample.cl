// Makes a slab of one grid from the voxels of another. A turned slab may need more of the source
// than fits, so each launch adds what one slab of the source has to give.
//
// Places are indices of the source with 32 bits of fraction, so that whole steps stay whole and a
// voxel's place does not depend on the slabs.
//
// VOXEL_TYPE  the PixelType of the source
//
// map         the place of the first sample, then the steps between samples along x, y and z
// low, high   the first and last voxel of the source that count
// held        the source's columns and rows, and its first slice and count in `source`
// slab        the same four for `target`
// area        the first column and row of the launch, and the ends of both

#include "types.cl"

#define VOXEL JOIN(TYPE_, VOXEL_TYPE)
#define ONE ((long)1 << 32)

static long place_along(__constant long* map, int axis, long x, long y, long z) {
  return map[axis] + x * map[3 + axis] + y * map[6 + axis] + z * map[9 + axis];
}

static long within(long place, int low, int high) { return clamp(place, low * ONE, high * ONE); }

static bool is_beyond(long place, int low, int high) {
  return place < low * ONE - ONE / 2 || place > high * ONE + ONE / 2;
}

static float fraction_of(long place) { return (int)((place >> 8) & 0xffffff) * 0x1p-24f; }

static size_t offset_in(int4 block, int x, int y, int z) {
  return ((size_t)(z - block.z) * block.y + y) * block.x + x;
}

// A neighbour without weight is not read: it may be NaN, or lie outside.
static float along_row(__global const VOXEL* at, float x) {
  return x == 0 ? (float)at[0] : (1 - x) * (float)at[0] + x * (float)at[1];
}

static float in_slice(__global const VOXEL* at, int columns, float x, float y) {
  const float near = along_row(at, x);
  return y == 0 ? near : (1 - y) * near + y * along_row(at + columns, x);
}

// For a map of whole numbers. No bit of a voxel changes.
__kernel void copy_voxels(__global const VOXEL* source, __global VOXEL* target,
                          __constant long* map, int4 low, int4 high, int4 held, int4 slab,
                          int4 area) {
  const int i = area.x + get_global_id(0), j = area.y + get_global_id(1);
  const int k = slab.z + get_global_id(2);
  if (i >= area.z) return;
  const int z = within(place_along(map, 2, i, j, k), low.z, high.z) >> 32;
  if (z < held.z || z >= held.z + held.w) return;
  const int x = within(place_along(map, 0, i, j, k), low.x, high.x) >> 32;
  const int y = within(place_along(map, 1, i, j, k), low.y, high.y) >> 32;
  target[offset_in(slab, i, j, k)] = source[offset_in(held, x, y, z)];
}

// Each voxel is the mean of `samples` trilinear ones. With `fills`, one beyond the source is
// `fill`; otherwise the edge is repeated. `target` holds sums until the last launch.
__kernel void average_samples(__global const VOXEL* source, __global float* target,
                              __constant long* map, int4 low, int4 high, int4 held, int4 slab,
                              int4 area, int4 samples, int fills, float fill, int is_first,
                              int is_last) {
  const int i = area.x + get_global_id(0), j = area.y + get_global_id(1);
  const int k = slab.z + get_global_id(2);
  if (i >= area.z) return;
  __global float* voxel = target + offset_in(slab, i, j, k);
  float sum = is_first ? 0 : *voxel;
  for (long c = (long)k * samples.z; c < (long)(k + 1) * samples.z; ++c) {
    for (long b = (long)j * samples.y; b < (long)(j + 1) * samples.y; ++b) {
      // Rows are summed apart, which keeps the sum of a large block accurate.
      float row = 0;
      for (long a = (long)i * samples.x; a < (long)(i + 1) * samples.x; ++a) {
        long x = place_along(map, 0, a, b, c);
        long y = place_along(map, 1, a, b, c);
        long z = place_along(map, 2, a, b, c);
        if (fills && (is_beyond(x, low.x, high.x) || is_beyond(y, low.y, high.y) ||
                      is_beyond(z, low.z, high.z))) {
          if (is_first) row += fill;
          continue;
        }
        x = within(x, low.x, high.x);
        y = within(y, low.y, high.y);
        z = within(z, low.z, high.z);
        for (int up = 0; up < 2; ++up) {
          const int slice = (int)(z >> 32) + up;
          const float weight = up ? fraction_of(z) : 1 - fraction_of(z);
          if (weight == 0 || slice < held.z || slice >= held.z + held.w) continue;
          row += weight * in_slice(source + offset_in(held, x >> 32, y >> 32, slice), held.x,
                                   fraction_of(x), fraction_of(y));
        }
      }
      sum += row;
    }
  }
  *voxel = is_last ? sum / ((float)samples.x * samples.y * samples.z) : sum;
}
