// Counting into a histogram of 64-bit totals.
//
//   BINS        1 and up  Bins of the histogram
//   LOCAL_BINS  0, 1      A group counts in local memory, and adds that to the totals at its end
//   GROUP       1 .. 256  Work-items in a group: 1 on a CPU, which then needs no local atomics

#include "group.cl"
#include "lanes.cl"

// 64 bits, from 32-bit atomics.
typedef struct {
  uint low, high;
} Total;

#define GROUP_BINS (LOCAL_BINS ? BINS : 1)

INLINE void add_to_total(global Total* total, uint count) {
  if (atomic_add(&total->low, count) > UINT_MAX - count) atomic_inc(&total->high);
}

// Every work-item of the group must call this, and close_bins.
INLINE void open_bins(local uint* bins) {
  for (int bin = LOCAL_ID; bin < GROUP_BINS; bin += GROUP) bins[bin] = 0;
  LOCAL_BARRIER();
}

INLINE void count_in(int bin, local uint* bins, global Total* totals) {
#if !LOCAL_BINS
  add_to_total(totals + bin, 1);
#elif GROUP == 1
  ++bins[bin];
#else
  atomic_inc(bins + bin);
#endif
}

INLINE void close_bins(local const uint* bins, global Total* totals) {
  LOCAL_BARRIER();
  for (int bin = LOCAL_ID; bin < GROUP_BINS; bin += GROUP) {
    if (bins[bin] != 0) add_to_total(totals + bin, bins[bin]);
  }
}
