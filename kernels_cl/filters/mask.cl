// Correlation with any mask. Parameters: its weights, with x fastest, then y.

#include "filters/window.cl"

#define SIDE_X (2 * REACH_X + 1)
#define SIDE_Y (2 * REACH_Y + 1)

INLINE void filter_window(Window w, __constant float* weights, floatL* out) {
  UNROLLED for (int row = 0; row < ROWS_AT_ONCE; ++row) out[row] = 0;
  for (int dz = -REACH_Z; dz <= REACH_Z; ++dz) {
    for (int dx = -REACH_X; dx <= REACH_X; ++dx) {
      __constant float* const column = weights + (dz + REACH_Z) * (SIDE_X * SIDE_Y) + dx + REACH_X;
      // Each value is read once for all the rows that it counts in.
      UNROLLED for (int i = 0; i < SIDE_Y + ROWS_AT_ONCE - 1; ++i) {
        const floatL value = at(w, dx, i - REACH_Y, dz);
        UNROLLED for (int row = 0; row < ROWS_AT_ONCE; ++row) {
          if (i >= row && i - row < SIDE_Y) out[row] += column[(i - row) * SIDE_X] * value;
        }
      }
    }
  }
}
