// Adds one view to a run of voxels through the texture units, whose interpolation weights have
// about 8 bits. The image holds the by-rows layout, border and all.

#include "ct/projectors/segment.cl"

__constant sampler_t bilinear =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

static inline void add_view_by_texture(float* sums, VoxelLine line,
                                       __read_only image2d_array_t images, int layer) {
#pragma unroll
  for (int first = 0; first < RUN; first += SEGMENT) {
    const Segment segment = segment_from(line, first);
#pragma unroll
    for (int turn = 0; turn < SEGMENT; ++turn) {
      const int k = NTH_VOXEL(turn);
      const float4 where = (float4)(uv_in(segment, k), (float)layer, 0.0f);
      sums[first + k] +=
          tapered(weight_in(segment, k), segment, k) * read_imagef(images, bilinear, where).x;
    }
  }
}
