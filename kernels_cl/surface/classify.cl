// The one pass over all voxels: it leaves a bit for each, and their range.
#include "surface/lattice.cl"
#include "surface/tally.cl"
#include "surface/voxel.cl"

// The bits of LANES voxels.
#if LANES == 16
typedef ushort chunk;
#else
typedef uchar chunk;
#endif
#define WORD_CHUNKS (WORD_BITS / LANES)

typedef JOIN(VOXEL, LANES) voxelL;

INLINE floatL load_voxels(global const VOXEL* first) {
#if GROUP > 1
  // GPU compilers split a vload into single loads.
  if ((size_t)first % sizeof(voxelL) == 0) return TO_FLOATS(*(global const voxelL*)first);
#endif
  return TO_FLOATS(LOAD(first));
}

// A group takes `group_chunks` chunks of one plane. `voxels` starts at `window_slice`. Slices
// outside [used.x, used.y) come out clear, and those from `tallied_slice` on enter the tally.
kernel void classify(global const VOXEL* restrict voxels, int window_slice, int2 used,
                     int tallied_slice, float level, Lattice lattice, int group_chunks,
                     global chunk* restrict bits, global Tally* tally) {
  local Tally group_tally;
  const int slice = lattice.first_slice + get_group_id(1);
  const int rows = slice >= used.x && slice < used.y ? lattice.rows : 0;
  const int row_chunks = lattice.row_words * WORD_CHUNKS;
  const int plane_chunks = lattice.plane_words * WORD_CHUNKS;
  const int first = get_group_id(0) * group_chunks + get_local_id(0);
  const int end = min((int)(get_group_id(0) + 1) * group_chunks, plane_chunks);
  const long first_row = (long)(slice - window_slice) * lattice.rows;
  bits += get_group_id(1) * plane_chunks;

  floatL lowest = INFINITY, highest = -INFINITY;
  intL nans = 0;
  const int row_points = row_chunks * LANES;
  const int step_x = GROUP % row_chunks * LANES, step_y = GROUP / row_chunks;
  int x = first % row_chunks * LANES, y = first / row_chunks;
  for (int i = first; i < end; i += GROUP) {
    uint inside = 0;
    if (y < rows && x < lattice.columns) {
      global const VOXEL* at = voxels + (first_row + y) * lattice.columns + x;
      floatL values;
      intL real = -1;
      if (x + LANES <= lattice.columns) {
        values = load_voxels(at);
      } else {
        real = LANE_NUMBERS < lattice.columns - x;
        const intL lanes = LANE_NUMBERS & real;
        values = GATHER(at, lanes);
      }
      inside = lane_bits((values > level) & real);
      lowest = least(values, lowest);
      highest = most(values, highest);
      nans -= (values != values) & real;
    }
    bits[i] = inside;
    x += step_x;
    y += step_y;
    if (x >= row_points) x -= row_points, ++y;
  }
  add_to_tally(lowest, highest, slice >= tallied_slice ? nans : (intL)0, &group_tally, tally);
}
