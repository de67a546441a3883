// How a kernel walks the arrays of a VectorSpace; vector_space.hpp is the host's side of this.
//
//   GROUP  1, 2 .. 64  Work-items in a group. A CPU has one, whose loop the compiler vectorises
//
// A group takes a band of BAND rows in one plane, and leaves one tally. The bands are the same
// however the planes are cut into parts, and so are the sums.

#include "group.cl"
#include "types.cl"

#define BAND 8

typedef struct {
  int columns;
  int rows;
  int planes;       // Of the whole array.
  int first_plane;  // Of this launch.
  int first_held;   // The plane at the start of each buffer.
} Part;

// Oclgrind cannot run what is left of a restricted parameter once its function is inlined.
#if REPEATS_KERNEL_CODE || NVIDIA_GENERATION
#define APART restrict
#else
#define APART
#endif
#define IN __global const float* APART
#define OUT __global float* APART

#if GROUP == 1
#define VECTORISED _Pragma("clang loop vectorize(enable)")
#else
#define VECTORISED _Pragma("unroll 4")
#endif

// A kernel hands OWN_BAND to a function, since PoCL does not vectorise the loops of a kernel
// itself. That function starts with FOR_EACH_VALUE, and ends with END_BAND.
#define VECTOR_KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define PARTS Part part, __global float2 *restrict tallies
#define ONE_BAND Part part, int band
#define OWN_BAND part, get_group_id(0)

#define TALLY(sums)                                                       \
  SHARED float2 partial[GROUP];                                           \
  partial[LOCAL_ID] = sums;                                               \
  for (int width = GROUP / 2; width > 0; width /= 2) {                    \
    LOCAL_BARRIER();                                                      \
    if (LOCAL_ID < width) partial[LOCAL_ID] += partial[LOCAL_ID + width]; \
  }                                                                       \
  if (LOCAL_ID == 0) tallies[get_group_id(0)] = partial[0]

// The statement after it runs for each value of the band. It sees the value's `column`, `row` and
// `plane`, its place `at` in the buffers, and may add to `sum` and `other_sum`.
#define FOR_EACH_VALUE                                                                    \
  const int bands = (part.rows + BAND - 1) / BAND;                                        \
  const int plane = part.first_plane + band / bands, first_row = band % bands * BAND;     \
  const long plane_row = (long)(plane - part.first_held) * part.rows;                     \
  float sum = 0.0f, other_sum = 0.0f;                                                     \
  for (int row = first_row; row < min(first_row + BAND, part.rows); ++row)                \
  VECTORISED for (long column = LOCAL_ID, at = (plane_row + row) * part.columns + column; \
                  column < part.columns; column += GROUP, at += GROUP)

#define END_BAND return (float2)(sum, other_sum)
