// Saves divisions along z. The voxels of a segment share the one at its middle: from there, u and
// the weight are extrapolated as straight lines and v as a parabola.
//
//   UPRIGHT  0, 1         u and w do not change along z, so the extrapolation is exact
//   SEGMENT  1, 2 .. RUN  Voxels in a segment. Unless UPRIGHT, kernel_shape.cpp takes the longest
//                         whose error is as small as a float's rounding
//
//   k                 0     1     2     3    |  the next segment   -> z      (for SEGMENT 4)
//   FROM_MIDDLE(k)  -1.5  -0.5   0.5   1.5   |
//
// The perspective slope is (dw/dz) / w, the relative change of depth from one voxel to the next.

#include "ct/projectors/slab.cl"

typedef struct {
  float2 uv;  // At the segment's middle.
  float2 uv_step;
  float v_curvature;
  float weight;
  float weight_step;
#if HELICAL
  float4 taper;  // The weight of voxel k rises by x + y k, and falls by z + w k, each up to 1.
#endif
} Segment;

// How far voxel k of a segment is from its middle.
#define FROM_MIDDLE(k) ((k)-0.5f * (SEGMENT - 1))

// The order of evaluation. Voxels that mirror each other about the middle come one after the other,
// since they share their curvature term.
#define NTH_VOXEL(i) (UPRIGHT ? (i) : (i) % 2 ? SEGMENT - 1 - (i) / 2 : (i) / 2)

static inline Segment segment_from(VoxelLine line, float first_z) {
  const float z = first_z - FROM_MIDDLE(0);
  Segment segment;
#if HELICAL
  segment = (Segment){.uv = (float2)(line.base.x, line.base.y + line.slope.y * z),
                      .uv_step = (float2)(0.0f, line.slope.y),
                      .weight = 1.0f,
                      .taper = line.taper};
#elif UPRIGHT
  const float inverse_w = reciprocal(line.base.z);
  segment.uv = (float2)(line.base.x, line.base.y + line.slope.y * z) * inverse_w;
  segment.uv_step = (float2)(0.0f, line.slope.y * inverse_w);
  segment.weight = inverse_w * inverse_w;
  segment.weight_step = segment.v_curvature = 0.0f;
#else
  const float3 point = line.base + line.slope * z;
  const float inverse_w = reciprocal(point.z);
  const float perspective_slope = line.slope.z * inverse_w;
  segment.uv = point.xy * inverse_w;
  segment.uv_step = (line.slope.xy - point.xy * perspective_slope) * inverse_w;
  segment.v_curvature = -perspective_slope * segment.uv_step.y;
  segment.weight = inverse_w * inverse_w;
  segment.weight_step = -2.0f * perspective_slope * segment.weight;
#endif
  return segment;
}

static inline float2 uv_in(Segment segment, int k) {
#if SEGMENT == 1
  return segment.uv;
#elif UPRIGHT
  return (float2)(segment.uv.x, segment.uv.y + segment.uv_step.y * FROM_MIDDLE(k));
#else
  const float curved = segment.uv.y + segment.v_curvature * (FROM_MIDDLE(k) * FROM_MIDDLE(k));
  return (float2)(segment.uv.x, curved) + segment.uv_step * FROM_MIDDLE(k);
#endif
}

// Voxel k's share of a weight of at most 1. For a helix, whose segment is the whole run, this
// equals wedge_weight, but takes only three multiply-adds: on a GPU, clamping one to 0 .. 1 is
// free.
static inline float tapered(float weight, Segment segment, int k) {
#if HELICAL
  const float risen = clamp(segment.taper.x + segment.taper.y * k, 0.0f, 1.0f);
  const float2 fall = weight * segment.taper.zw;
  return clamp(weight * risen - clamp(fall.x + fall.y * k, 0.0f, 1.0f), 0.0f, 1.0f);
#else
  return weight;
#endif
}

// The weight changes so slowly in a long segment that four voxels can share one.
static inline float weight_in(Segment segment, int k) {
#if UPRIGHT || SEGMENT == 1
  return segment.weight;
#elif SEGMENT >= 8
  return segment.weight + segment.weight_step * FROM_MIDDLE(k / 4 * 4 + 1.5f);
#else
  return segment.weight + segment.weight_step * FROM_MIDDLE(k);
#endif
}
