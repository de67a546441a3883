// The range and the histogram of the finite ones among the `count` voxels that follow the first
// `skip`. bins.cl has the other defines, and voxel.cl the voxels' type.
//
//   PIECE_SIZE  65536  Consecutive voxels of a group
//   LANES       8, 16  Voxels that a work-item of find_range loads at once

#include "filters/bins.cl"
#include "filters/voxel.cl"
#include "surface/tally.cl"

COMPILED_ONCE void tally_piece(global const VOXEL* voxels, int first, int end,
                               SHARED Tally* group_tally, global Tally* tally) {
  floatL lowest = INFINITY, highest = -INFINITY;
  for (int i = first + LOCAL_ID * LANES; i < end; i += GROUP * LANES) {
    floatL values;
    if (i + LANES <= end) {
      values = TO_FLOATS(LOAD(voxels + i));
    } else {
      const intL lanes = LANE_NUMBERS & (LANE_NUMBERS < end - i);
      values = GATHER(voxels + i, lanes);
    }
    values = fabs(values) < INFINITY ? values : (floatL)NAN;
    lowest = least(values, lowest);
    highest = most(values, highest);
  }
  add_to_tally(lowest, highest, 0, group_tally, tally);
}

kernel void find_range(global const VOXEL* voxels, ulong skip, int count, global Tally* tally) {
  SHARED Tally group_tally;
  const int first = get_group_id(0) * PIECE_SIZE;
  tally_piece(voxels + skip, first, min(first + PIECE_SIZE, count), &group_tally, tally);
}

// Bin b holds the values for which floor(value * scale) is first_bin + b.
kernel void fill_bins(global const VOXEL* voxels, ulong skip, int count, float scale, int first_bin,
                      global Total* totals) {
  local uint bins[GROUP_BINS];
  voxels += skip;
  open_bins(bins);
  const int first = get_group_id(0) * PIECE_SIZE, end = min(first + PIECE_SIZE, count);
  for (int i = first + LOCAL_ID; i < end; i += GROUP) {
    const float scaled = voxels[i] * scale;
    if (!(fabs(scaled) < INFINITY)) continue;
    const int toward_zero = (int)scaled;
    const int bin = clamp(toward_zero - (toward_zero > scaled) - first_bin, 0, BINS - 1);
    count_in(bin, bins, totals);
  }
  close_bins(bins, totals);
}
