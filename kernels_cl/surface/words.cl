// Marching Cubes on the lattice of bits; no voxel is read here.
//
// Lorensen and Cline, "Marching cubes: a high resolution 3D surface construction algorithm",
// Computer Graphics 21(4), 1987.
//
// A point owns the cell of which it is the highest corner, (7), and that cell's edges 3, 7 and 11,
// which end at it. Corners are in brackets:
//
//    slice z - 1       slice z
//   (0)-- 0 --(1)   (4)-- 2 --(5)   y - 1     Edge 8 + c runs along z,
//    4         5     6         7              from corner (c) to (c + 4).
//   (2)-- 1 --(3)   (6)-- 3 --(7)   y
//   x - 1      x    x - 1      x
//
// Vertices are numbered point by point and then x, y, z, so the number of any vertex is the prefix
// sum of its word plus a count of bits. That order is the same for every word size and every cut
// into slabs.

#include "lanes.cl"
#include "surface/lattice.cl"

// A block of 8192 points is one group's work. Its counts are small enough to share 32 bits.
#define BLOCK_WORDS (8192 / WORD_BITS)
#define RUN (BLOCK_WORDS / GROUP)
#define ONE_VERTEX 0x10000
#define ACTIVE 0x80000000u  // The word has vertices or triangles.
#define VERTICES(packed) ((packed) >> 16 & 0x7FFF)
#define TRIANGLES(packed) ((packed)&0xFFFF)

// A case holds an edge number for each triangle corner, four bits each, and the count on top.
#define CASE_TRIANGLES(entry) (uint)((entry) >> 60)

typedef struct {
  word x, y, z;
} Crossings;

// The eight corners of a word's cells. Row r is at y - 1 + (r & 1) and z - 1 + (r >> 1).
typedef struct {
  word low[4], high[4];  // At x - 1 and x.
} Corners;

// Written as two shifts, this would become an instruction that Oclgrind lacks.
INLINE word one_point_back(global const word* at) { return at[0] << 1 | mul_hi(at[-1], (word)2); }

INLINE int row_distance(const Lattice* lattice, int r) {
  return (r & 1 ? 0 : lattice->row_words) + (r & 2 ? 0 : lattice->plane_words);
}

INLINE int3 first_point(const Lattice* lattice, int index, int plane) {
  const uint row = (uint)index / lattice->row_words;
  return (int3)((index - row * lattice->row_words) * WORD_BITS, row, lattice->first_slice + plane);
}

// The edges whose ends are both voxels: all that an open surface may cross.
INLINE Crossings inner_edges(const Lattice* lattice, int3 point) {
  const int left = lattice->columns - point.x;
  word real = left >= WORD_BITS ? ~(word)0 : ((word)1 << left) - 1;
  if (point.y >= lattice->rows || point.z >= lattice->slices) real = 0;
  const Crossings inner = {point.x > 0 ? real : real & ~(word)1, point.y > 0 ? real : 0,
                           point.z > 0 ? real : 0};
  return inner;
}

INLINE Crossings crossings(const Lattice* lattice, global const word* at, int3 point) {
  Crossings crossed = {at[0] ^ one_point_back(at), at[0] ^ at[-lattice->row_words],
                       at[0] ^ at[-lattice->plane_words]};
  if (lattice->open) {
    const Crossings inner = inner_edges(lattice, point);
    crossed.x &= inner.x;
    crossed.y &= inner.y;
    crossed.z &= inner.z;
  }
  return crossed;
}

INLINE uint count_crossings(Crossings crossed, word among) {
  return popcount(crossed.x & among) + popcount(crossed.y & among) + popcount(crossed.z & among);
}

// Returns the cells that have corners on both sides.
INLINE word load_corners(const Lattice* lattice, global const word* at, Corners* corners) {
  word some = 0, every = ~(word)0;
#pragma unroll
  for (int r = 0; r < 4; ++r) {
    corners->low[r] = one_point_back(at - row_distance(lattice, r));
    corners->high[r] = at[-row_distance(lattice, r)];
    some |= corners->low[r] | corners->high[r];
    every &= corners->low[r] & corners->high[r];
  }
  return some & ~every;
}

INLINE word meshed_cells(const Lattice* lattice, word cut, int3 point) {
  if (!lattice->open) return cut;
  const Crossings inner = inner_edges(lattice, point);
  return cut & inner.x & inner.y & inner.z;
}

INLINE uint has(word bits, word point) { return (bits & point) != 0; }

INLINE uint case_of(const Corners* corners, word cell) {
  uint number = 0;
#pragma unroll
  for (int r = 0; r < 4; ++r) {
    number |= (has(corners->low[r], cell) | has(corners->high[r], cell) << 1) << 2 * r;
  }
  return number;
}

// The three levels of prefix sums that cells.cl describes.
typedef struct {
  global const uint* words;
  global const ulong2* blocks;
  global const ulong2* planes;
} Starts;

// How many vertices come before a word, modulo 2^32.
INLINE uint vertices_before(const Starts* starts, int plane, size_t word_index) {
  return (uint)starts->planes[plane].x + (uint)starts->blocks[word_index / BLOCK_WORDS].x +
         VERTICES(starts->words[word_index]);
}

// Stores a vertex's edge in the slot of its position. vertices.cl later writes the position there.
INLINE void store_edge(int3 point, uint axis, global uint* out) {
  out[0] = point.x;
  out[1] = point.y;
  out[2] = point.z << 2 | axis;
}

// Bit a is set if the point's edge along axis a is crossed.
INLINE uint crossed_axes(Crossings crossed, word point) {
  return has(crossed.x, point) | has(crossed.y, point) << 1 | has(crossed.z, point) << 2;
}
