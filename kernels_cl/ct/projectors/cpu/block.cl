// What the three ways of adding a view to a block of voxels share. backproject.cl has the defines.

#include "ct/projectors/slab.cl"
#include "lanes.cl"

// 1.5 * 2^23. Adding it leaves the nearest integer in a float's low bits.
#define ROUND_BIAS 12582912.0f

typedef struct {
  float3 low;  // The coordinates of its first voxel.
  int3 size;   // Less than (GROUP_X, GROUP_Y, RUN) at the slab's far sides.
} Block;

// The (u, v) before the detector's first pixel, and beyond its last. Only between them is a tap on
// it.
INLINE float2 before_detector(Layout layout) { return convert_float2(-1 - middle_pixel(layout)); }
INLINE float2 beyond_detector(Layout layout) {
  return convert_float2((int2)(layout.columns, layout.rows) - middle_pixel(layout));
}

// The whole or half columns in a block's footprint in the next view. They are prefetched a few at a
// time while the current view is added, since no hardware prefetcher follows runs this short.
typedef struct {
  __global const float* next;
  int runs_left;
  int floats;
  int pitch;
} Prefetch;

INLINE Prefetch prefetch_under(float4 footprint, __global const float* image, Layout layout) {
  const float4 last = convert_float2((int2)(layout.columns, layout.rows) - 1).xyxy;
  const int4 pixels =
      convert_int4(clamp(footprint + convert_float2(middle_pixel(layout)).xyxy, 0.0f, last));
  const int2 span = pixels.zw - pixels.xy;
#if PAIRS
  const Prefetch ahead = {image + index_by_columns(layout, pixels.x, pixels.y), span.x + 2,
                          span.y + 17, layout.pitch};
#else
  const Prefetch ahead = {image + index_by_halves(layout, pixels.x, pixels.y & ~1),
                          2 * (span.x + 2), span.y / 2 + 16 + LANES, layout.pitch};
#endif
  return ahead;
}

// OpenCL's own prefetch does nothing in PoCL. A compiler that targets the CPU directly has Clang's.
INLINE void prefetch_some(Prefetch* ahead, int runs) {
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
  for (runs = min(runs, ahead->runs_left); runs > 0; --runs, --ahead->runs_left) {
    for (int i = 0; i < ahead->floats; i += 16) __builtin_prefetch(ahead->next + i, 0, 2);
    ahead->next += ahead->pitch;
  }
#endif
}
