// How filtered views lie in memory; view_layout.hpp is the host's side of this. Every view has a
// border of zeros, so a tap off the detector needs a clamp and no branch.
//
//   BY_COLUMNS  0, 1  1 for the CPU backprojector, which reads whole or half columns; else 0
//
// By rows, with pixel (u, v) written uv:     By half columns:
//
//   |<---------- pitch ----------->|           |<---------- pitch --------->|
//   0 0 0 0   0  0  0 ..     0 0 0 0           0 .. 0    0  0  0 ..       0   two lines of zeros
//   0 0 0 0  00 10 20 ..     0 0 0 0           0 .. 0   00 02 04 ..       0   column 0, even rows
//   0 0 0 0  01 11 21 ..     0 0 0 0           0 .. 0   01 03 05 ..       0   column 0, odd rows
//   :                                          0 .. 0   10 12 14 ..       0   column 1, even rows
//   0 0 0 0   0  0  0 ..     0 0 0 0           :
//   0 0 0 0   0  0  0 ..     0 0 0 0           0 .. 0    0  0  0 ..       0   two lines of zeros
//   COLUMN_BORDER                              HALF_BORDER
//
// By half columns, the two rows of an interpolation come from one half each, so a vector register
// covers twice as many rows. By whole columns they are neighbours, and one load takes both. Each
// whole column follows WHOLE_BORDER zeros, and two columns of zeros lie on either side.

#define COLUMN_BORDER 4
#define ROW_BORDER 1
#define HALF_BORDER 64
#define WHOLE_BORDER 16

typedef struct {
  int columns;
  int rows;
  int pitch;
  int view_floats;
  int in_halves;
} Layout;

// The origin of the matrices' u and v. Small coordinates leave more bits for the fraction.
static inline int2 middle_pixel(Layout layout) {
  return (int2)(layout.columns / 2, layout.rows / 4 * 2);
}

static inline int index_by_rows(Layout layout, int u, int v) {
  return (v + ROW_BORDER) * layout.pitch + u + COLUMN_BORDER;
}

static inline int index_by_columns(Layout layout, int u, int v) {
  return (u + 2) * layout.pitch + WHOLE_BORDER + v;
}

static inline int index_by_halves(Layout layout, int u, int v) {
  return (2 * (u + 1) + (v & 1)) * layout.pitch + HALF_BORDER + (v >> 1);
}

static inline int pixel_index(Layout layout, int u, int v) {
#if BY_COLUMNS
  return layout.in_halves ? index_by_halves(layout, u, v) : index_by_columns(layout, u, v);
#else
  return index_by_rows(layout, u, v);
#endif
}
