// The bilateral filter, over a disc or ball. Colours differ by the sum of their channels'
// differences. Parameters: the factors that turn a squared distance and a squared difference into
// the binary logarithm of a weight.
//
// Tomasi and Manduchi, "Bilateral filtering for gray and color images", ICCV, 1998.

#include "filters/window.cl"

#include "filters/exp2.cl"

// A small window is unrolled, and the compiler drops the taps outside the disc. A large one loops
// over each row's chord of the disc.
#if REACH_X <= 2
#define UNROLLED_IF_SMALL UNROLLED
#define ROW_REACH(room) REACH_X
#else
#define UNROLLED_IF_SMALL
#define ROW_REACH(room) ((room) < 0 ? -1 : (int)sqrt((room) + 0.5f))
#endif

INLINE void filter_window(Window w, __constant float* parameters, floatL* out) {
  floatL middle[PLANES], sums[PLANES], total = 0;
  UNROLLED for (int c = 0; c < PLANES; ++c) middle[c] = at_plane(w, c, 0, 0, 0), sums[c] = 0;
  UNROLLED_IF_SMALL for (int dz = -REACH_Z; dz <= REACH_Z; ++dz) {
    UNROLLED_IF_SMALL for (int dy = -REACH_Y; dy <= REACH_Y; ++dy) {
      const int across = ROW_REACH(REACH_X * REACH_X - dy * dy - dz * dz);
      UNROLLED_IF_SMALL for (int dx = -across; dx <= across; ++dx) {
        const int distance = dx * dx + dy * dy + dz * dz;
        if (REACH_X <= 2 && distance > REACH_X * REACH_X) continue;
        floatL steps[PLANES], difference;
        UNROLLED for (int c = 0; c < PLANES; ++c) {
          steps[c] = at_plane(w, c, dx, dy, dz) - middle[c];
          difference = PLANES == 1 ? steps[c]
                       : c == 0    ? fabs(steps[c])
                                   : difference + fabs(steps[c]);
        }
        const floatL weight =
            exp2_of_negative(difference * difference * parameters[1] + distance * parameters[0]);
        total += weight;
        UNROLLED for (int c = 0; c < PLANES; ++c) sums[c] += weight * steps[c];
      }
    }
  }
  UNROLLED for (int c = 0; c < PLANES; ++c) out[c] = middle[c] + sums[c] / total;
}
