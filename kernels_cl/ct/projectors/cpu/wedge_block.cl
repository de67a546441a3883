// What a block needs to know of a helical view. The depth w is least at one of its corners.

#include "ct/projectors/cpu/block.cl"
#include "ct/projectors/wedge.cl"

// The first four lanes are the block's four edges along z.
INLINE WedgeLines edges_of_box(__constant float4* wedge, float3 low, float3 high) {
  return wedge_lines(wedge, (LANE_NUMBERS & 1) != 0 ? (floatL)high.x : (floatL)low.x,
                     (LANE_NUMBERS & 2) != 0 ? (floatL)high.y : (floatL)low.y, low.z);
}

INLINE float least_of_four(float4 v) { return min(min(v.x, v.y), min(v.z, v.w)); }

// As footprint_of_box. Rows between the edges bulge a little beyond theirs, so they serve only for
// prefetching, and are kept on the detector.
INLINE float4 wedge_footprint(__constant float4* wedge, float3 low, float3 high, Layout layout) {
  const WedgeLines edges = edges_of_box(wedge, low, high);
  const float4 u = edges.u.s0123, v = (edges.vw * edges.inverse_w).s0123;
  const float4 far_v = v + wedge[1].z * (high.z - low.z) * edges.inverse_w.s0123;
  const float2 rows = clamp((float2)(least_of_four(min(v, far_v)), -least_of_four(-max(v, far_v))),
                            before_detector(layout).y + 1.0f, beyond_detector(layout).y - 1.0f);
  return (float4)(least_of_four(u), rows.x, -least_of_four(-u), rows.y);
}
