// The median of a large 2-D window of bytes on a CPU, in a time that does not grow with the window.
// tile.cl has the defines; here one work-item takes a tile of 64 x 128 pixels, channel by channel.
//
// Perreault and Hebert, "Median filtering in constant time", IEEE Trans. Image Process. 16(9),
// 2007. Here every bin is updated at every step.
//
//   counts[i]   | | | | | | | | | | | |   A histogram of 2 REACH_Y + 1 rows for each column. Going
//                                         down, it gains one pixel and loses one.
//   window        - [ sum of SIDE ] +     Going right, it gains one column and loses one.

#include "filters/tile.cl"

#define SIDE (2 * REACH_X + 1)
#define RANK (SIDE * (2 * REACH_Y + 1) / 2)
#define BIN_NUMBERS (uchar16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

// A histogram is cumulative and has two levels. totals[HIGH] counts by the high four bits, and
// totals[h] by the low four among the values whose high bits are h. A rank is then found by one
// vector comparison in each level.
#define HIGH 16
typedef struct {
  uchar16 totals[17];
} Column;

// 1 in the lanes from `bin` on. Oclgrind turns a comparison's lanes into 255 instead of 1.
INLINE uchar16 ones_from(uchar bin) { return ((uchar16)((uchar)(bin - 1)) - BIN_NUMBERS) >> 7; }

INLINE void count_row(const __global uchar* row, Extent extent, int columns, uchar change,
                      __local Column* counts) {
  for (int i = 0; i < columns; ++i) {
    const uchar value = row[nearest_column(extent, tile_x(extent) - REACH_X + i) * PLANES];
    counts[i].totals[HIGH] += ones_from(value >> 4) * change;
    counts[i].totals[value >> 4] += ones_from(value & 15) * change;
  }
}

// How many of the totals are at most `rank`.
INLINE int bin_of_rank(ushort16 totals, ushort rank) {
  const ulong2 passed = as_ulong2(convert_char16(totals <= rank));
  return (popcount(passed.x) + popcount(passed.y)) / 8;
}

INLINE void slide_along_row(const __local Column* counts, int width, __global uchar* out) {
  ushort16 window[17] = {0};
  for (int i = 0; i < SIDE - 1; ++i) {
    UNROLLED for (int k = 0; k < 17; ++k) window[k] += convert_ushort16(counts[i].totals[k]);
  }
  for (int x = 0; x < width; ++x) {
    const __local Column* const entering = counts + x + SIDE - 1;
    const ushort16 coarse = window[HIGH] + convert_ushort16(entering->totals[HIGH]);
    const int high = bin_of_rank(coarse, RANK);
    const ushort before = high == 0 ? 0 : coarse[(high - 1) & 15];
    const ushort16 fine = window[high] + convert_ushort16(entering->totals[high]);
    out[x * PLANES] = 16 * high + bin_of_rank(fine, RANK - before);
    UNROLLED for (int k = 0; k < 17; ++k) {
      window[k] += convert_ushort16(entering->totals[k]) - convert_ushort16(counts[x].totals[k]);
    }
  }
}

TILE_KERNEL void median_by_counts(const __global uchar* source, __global uchar* target,
                                  Extent extent, __constant float* no_parameters) {
  __local Column counts[TILE_X + SIDE - 1];
  const int width = min(TILE_X, extent.columns - tile_x(extent)), columns = width + SIDE - 1;
  const int top = tile_y(extent), bottom = min(top + TILE_Y, extent.rows), z = tile_z(extent);
  for (int c = 0; c < PLANES; ++c) {
#define ROW(y) (source + place_of(extent, 0, nearest_row(extent, y), z + extent.shift) + c)
    for (int i = 0; i < columns; ++i) {
      UNROLLED for (int k = 0; k < 17; ++k) counts[i].totals[k] = 0;
    }
    for (int y = top - REACH_Y; y < top + REACH_Y; ++y)
      count_row(ROW(y), extent, columns, 1, counts);
    for (int y = top; y < bottom; ++y) {
      count_row(ROW(y + REACH_Y), extent, columns, 1, counts);
      slide_along_row(counts, width, target + place_of(extent, tile_x(extent), y, z) + c);
      count_row(ROW(y - REACH_Y), extent, columns, -1, counts);
    }
  }
}
