// Marching Cubes (Lorensen and Cline, 1987) on the lattice of bits; no voxel is read here.
//
// A point owns the three edges that come to it from lower x, y and z, and the cell of which it is
// the highest corner. Vertices are numbered point by point and then x, y, z, so the number of any
// vertex is the prefix sum of its word plus a count of bits. That order is the same for every word
// size and every cut into slabs.
#include "surface/lattice.cl"

#define INLINE static inline __attribute__((always_inline))

// A block of 8192 points is one group's work. Its counts are small enough to share 32 bits.
#define BLOCK_WORDS (8192 / WORD_BITS)
#define RUN (BLOCK_WORDS / GROUP)
#define ONE_VERTEX 0x10000
#define BUSY 0x80000000u  // The word has vertices or triangles.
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

INLINE word one_point_back(global const word* at) { return at[0] << 1 | at[-1] >> (WORD_BITS - 1); }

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

INLINE uint count_word(const Lattice* lattice, global const word* at, int index, int plane,
                       global const ulong* cases) {
  Corners corners;
  const word cut = load_corners(lattice, at, &corners);
  if (cut == 0) return 0;
  const int3 point = first_point(lattice, index, plane);
  uint packed = ONE_VERTEX * count_crossings(crossings(lattice, at, point), cut);
  for (word cells = meshed_cells(lattice, cut, point); cells != 0; cells &= cells - 1) {
    packed += CASE_TRIANGLES(cases[case_of(&corners, cells & -cells)]);
  }
  return packed;
}

// Sets `sum` to the total of `value` over this work-item and those before it.
#define SUM_ALONG_GROUP(sum, value, scratch)                               \
  sum = value;                                                             \
  for (int reach = 1; reach < GROUP; reach *= 2) {                         \
    scratch[get_local_id(0)] = sum;                                        \
    barrier(CLK_LOCAL_MEM_FENCE);                                          \
    if (get_local_id(0) >= reach) sum += scratch[get_local_id(0) - reach]; \
    barrier(CLK_LOCAL_MEM_FENCE);                                          \
  }

// Leaves each word's start within its block, and each block's (vertices, triangles). Planes 0 and 1
// are there only to be read.
kernel void count_words(global const word* restrict bits, Lattice lattice,
                        global const ulong* restrict cases, global uint* restrict word_starts,
                        global ulong2* restrict blocks) {
  local uint scratch[GROUP];
  const int plane = get_group_id(1), first = get_global_id(0) * RUN;
  const size_t at = (size_t)plane * lattice.plane_words + first;
  uint counts[RUN], own = 0, through;
  for (int i = 0; i < RUN; ++i) {
    counts[i] = plane < 2 ? 0 : count_word(&lattice, bits + at + i, first + i, plane, cases);
    own += counts[i];
  }
  SUM_ALONG_GROUP(through, own, scratch)
  uint start = through - own;
  for (int i = 0; i < RUN; ++i) {
    word_starts[at + i] = start | (counts[i] != 0 ? BUSY : 0);
    start += counts[i];
  }
  if (get_local_id(0) == GROUP - 1) {
    blocks[at / BLOCK_WORDS] = (ulong2)(VERTICES(through), TRIANGLES(through));
  }
}

// Group g turns the g-th run of `length` counts into its exclusive prefix sums, and puts its total
// at totals[first_total + g].
kernel void scan_runs(global ulong2* counts, int length, global ulong2* totals, int first_total) {
  local ulong2 scratch[GROUP];
  counts += get_group_id(0) * length;
  const int share = (length + GROUP - 1) / GROUP;
  const int first = get_local_id(0) * share, end = min(first + share, length);
  ulong2 own = 0, through;
  for (int i = first; i < end; ++i) own += counts[i];
  SUM_ALONG_GROUP(through, own, scratch)
  ulong2 start = through - own;
  for (int i = first; i < end; ++i) {
    const ulong2 count = counts[i];
    counts[i] = start;
    start += count;
  }
  if (get_local_id(0) == GROUP - 1) totals[first_total + get_group_id(0)] = through;
}

// Notes each vertex's edge where its position will be, so that placing can go vertex by vertex.
INLINE void list_vertices(Crossings crossed, int3 point, global uint* out) {
  for (word points = crossed.x | crossed.y | crossed.z; points != 0; points &= points - 1) {
    const word bit = points & -points;
    const uint x = point.x + popcount(bit - 1);
    uint axes = has(crossed.x, bit) | has(crossed.y, bit) << 1 | has(crossed.z, bit) << 2;
    for (; axes != 0; axes &= axes - 1, out += 3) {
      out[0] = x;
      out[1] = point.y;
      out[2] = point.z << 2 | (axes & -axes) >> 1;
    }
  }
}

// `starts` has the number of the first vertex in the word of each row.
INLINE void list_triangles(const Lattice* lattice, global const word* at, int3 point,
                           const uint* starts, global const ulong* cases, global uint* out) {
  Corners corners;
  word cells = meshed_cells(lattice, load_corners(lattice, at, &corners), point);
  Crossings rows[4];
#pragma unroll
  for (int r = 0; r < 4; ++r) {
    rows[r] = crossings(lattice, at - row_distance(lattice, r), point - (int3)(0, ~r & 1, r < 2));
  }
  // The z edges at x - 1, which are numbered between that point's y edge and the next point.
  word back_z[2] = {corners.low[1] ^ one_point_back(at - 2 * lattice->plane_words),
                    corners.low[3] ^ corners.low[1]};
  if (lattice->open && point.z == 1) back_z[0] = 0;

  for (; cells != 0; cells &= cells - 1) {
    const word cell = cells & -cells;
    uint vertex[12];  // By edge, as case_table.hpp numbers them.
#pragma unroll
    for (int r = 0; r < 4; ++r) vertex[r] = starts[r] + count_crossings(rows[r], cell - 1);
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      const int y_row = 1 + 2 * side, z_row = 2 + side;
      vertex[4 + 2 * side] = vertex[y_row] - 1 - has(back_z[side], cell);
      vertex[5 + 2 * side] = vertex[y_row] + has(rows[y_row].x, cell);
      vertex[8 + 2 * side] = vertex[z_row] - 1;
      vertex[9 + 2 * side] = vertex[z_row] + has(rows[z_row].x, cell) + has(rows[z_row].y, cell);
    }
    ulong entry = cases[case_of(&corners, cell)];
    for (uint left = CASE_TRIANGLES(entry); left > 0; --left, entry >>= 12, out += 3) {
      out[0] = vertex[entry & 15];
      out[1] = vertex[entry >> 4 & 15];
      out[2] = vertex[entry >> 8 & 15];
    }
  }
}

// Writes the vertices and triangles of the planes from `first_plane` on, from the start of both
// outputs. Triangles call the first of those vertices `first_vertex`.
kernel void generate(global const word* restrict bits, Lattice lattice,
                     global const ulong* restrict cases, global const uint* restrict word_starts,
                     global const ulong2* restrict block_starts,
                     global const ulong2* restrict plane_starts, int first_plane, uint first_vertex,
                     global uint* restrict edges, global uint* restrict triangles) {
  const int plane = first_plane + get_group_id(1), first = get_global_id(0) * RUN;
  for (int index = first; index < first + RUN; ++index) {
    const size_t at = (size_t)plane * lattice.plane_words + index;
    if (!(word_starts[at] & BUSY)) continue;
    const int3 point = first_point(&lattice, index, plane);
    const ulong2 origin = plane_starts[first_plane];
    uint starts[4];
#pragma unroll
    for (int r = 0; r < 4; ++r) {
      const size_t there = at - row_distance(&lattice, r);
      starts[r] = first_vertex + plane_starts[plane - (r < 2)].x - origin.x +
                  block_starts[there / BLOCK_WORDS].x + VERTICES(word_starts[there]);
    }
    const size_t triangle = plane_starts[plane].y - origin.y + block_starts[at / BLOCK_WORDS].y +
                            TRIANGLES(word_starts[at]);
    list_vertices(crossings(&lattice, bits + at, point), point,
                  edges + (size_t)3 * (starts[3] - first_vertex));
    list_triangles(&lattice, bits + at, point, starts, cases, triangles + 3 * triangle);
  }
}
