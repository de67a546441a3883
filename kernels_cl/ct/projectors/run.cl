// Where a GPU's work-item has its run of voxels along z, and how it stores them.
// backproject_blocks.cl has the defines, and draws the patches.

#include "ct/projectors/slab.cl"

// A compact patch has a small footprint, so its reads fall in few cache lines and different banks.
static inline int2 voxel_in_block(int item) {
  const int patch = item / 32;
  return (int2)(patch % (GROUP_X / 8) * 8 + ((item & 1) | (item >> 1 & 2) | (item >> 2 & 4)),
                patch / (GROUP_X / 8) * 4 + ((item >> 1 & 1) | (item >> 2 & 2)));
}

// Adds a work-item's sums to the first `count` voxels of its run. Loads come in groups before their
// stores, so that their latencies overlap; longer groups would spill registers.
static inline void store_run(__global float* run, const float* sums, int count, Slab slab) {
  const size_t slice = (size_t)slab.size_x * slab.size_y;
  enum { AT_ONCE = RUN < 16 ? RUN : 16 };
#pragma unroll
  for (int first = 0; first < RUN; first += AT_ONCE) {
    if (first + AT_ONCE <= count && !slab.is_new) {
      float old[AT_ONCE];
#pragma unroll
      for (int k = 0; k < AT_ONCE; ++k) old[k] = run[k * slice];
#pragma unroll
      for (int k = 0; k < AT_ONCE; ++k, run += slice) *run = old[k] + sums[first + k];
    } else {
#pragma unroll
      for (int k = 0; k < AT_ONCE; ++k, run += slice) {
        if (first + k < count) add_to_voxel(run, slab, sums[first + k]);
      }
    }
  }
}
