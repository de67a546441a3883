// What every backprojection kernel is told about the voxels, which lie with x fastest, then y. A
// view's matrix is three float4 rows that take (x, y, z, 1), in voxels from the volume's middle, to
// (u w, v w, w), in pixels from middle_pixel. The voxel gains bilinear(u, v) / w^2.
//
//   ACCURATE_NATIVE_RECIP  0, 1  The device's native_recip is accurate enough to replace a division

#include "ct/projectors/layout.cl"

typedef struct {
  int size_x;
  int size_y;
  int first_slice;  // This launch covers the buffer's slices from first_slice up to end_slice.
  int end_slice;
  float corner_x;  // The coordinates of the buffer's first voxel.
  float corner_y;
  float corner_z;
  float start;  // A voxel's value before its first view.
  int is_new;   // This launch adds the first view, so the buffer's content is ignored.
} Slab;

static inline size_t voxel_index(Slab slab, int x, int y, int z) {
  return ((size_t)z * slab.size_y + y) * slab.size_x + x;
}

static inline void add_to_voxel(__global float* voxel, Slab slab, float sum) {
  *voxel = (slab.is_new ? slab.start : *voxel) + sum;
}

static inline float reciprocal(float x) {
#if NVIDIA_GENERATION
  // There, native_recip spends four more instructions on denormal numbers.
  __asm__("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#elif ACCURATE_NATIVE_RECIP
  return native_recip(x);
#else
  return 1.0f / x;
#endif
}

// The (u w, v w, w) of the point (x, y, 0), and their change with z.
typedef struct {
  float3 base;
  float3 slope;
#if HELICAL
  float4 taper;  // See segment.cl. Here w is 1.
#endif
} VoxelLine;

#define ROWS_OF(matrix) (matrix)[0], (matrix)[1], (matrix)[2]

static inline VoxelLine voxel_line_at(float4 u, float4 v, float4 w, float x, float y) {
  VoxelLine line;
  line.base =
      (float3)(u.x * x + (u.y * y + u.w), v.x * x + (v.y * y + v.w), w.x * x + (w.y * y + w.w));
  line.slope = (float3)(u.z, v.z, w.z);
  return line;
}

// The bounding rectangle (u low, v low, u high, v high) of a box of voxels on the detector.
static inline float4 footprint_of_box(__constant float4* matrix, float3 low, float3 high) {
  float2 least_uv = INFINITY, most_uv = -INFINITY;
  for (int corner = 0; corner < 8; ++corner) {
    const VoxelLine line =
        voxel_line_at(ROWS_OF(matrix), corner & 1 ? high.x : low.x, corner & 2 ? high.y : low.y);
    const float3 point = line.base + line.slope * (corner & 4 ? high.z : low.z);
    const float2 uv = point.xy * reciprocal(point.z);
    least_uv = min(least_uv, uv);
    most_uv = max(most_uv, uv);
  }
  return (float4)(least_uv, most_uv);
}

static inline bool misses_detector(float4 footprint, Layout layout) {
  const float2 middle = convert_float2(middle_pixel(layout));
  return footprint.z + middle.x <= -1.0f || footprint.x + middle.x >= layout.columns ||
         footprint.w + middle.y <= -1.0f || footprint.y + middle.y >= layout.rows;
}
