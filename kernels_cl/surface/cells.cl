// The three steps from bits to triangles: count, scan and generate.
#if GROUP == 1
#include "surface/generate_serial.cl"
#else
#include "surface/generate_shared.cl"
#endif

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

// Writes the vertices and triangles of the planes from `first_plane` on, from the start of both
// outputs. Triangles call the first of those vertices `first_vertex`.
kernel void generate(global const word* restrict bits, Lattice lattice,
                     global const ulong* restrict cases, global const uint* restrict word_starts,
                     global const ulong2* restrict block_starts,
                     global const ulong2* restrict plane_starts, int first_plane, uint first_vertex,
                     global uint* restrict edges, global uint* restrict triangles) {
  const Starts starts = {word_starts, block_starts, plane_starts};
  const int plane = first_plane + get_group_id(1);
  const size_t block = plane * get_num_groups(0) + get_group_id(0);
  const ulong2 begin = plane_starts[plane] + block_starts[block];
  const ulong2 end = get_group_id(0) + 1 < get_num_groups(0)
                         ? plane_starts[plane] + block_starts[block + 1]
                         : plane_starts[plane + 1];
  const ulong2 origin = plane_starts[first_plane];
  const uint renumber = first_vertex - (uint)origin.x;
  edges += 3 * (begin.x - origin.x);
  triangles += 3 * (begin.y - origin.y);
#if GROUP == 1
  if (end.x == begin.x && end.y == begin.y) return;
  generate_block(&lattice, bits, cases, &starts, plane, renumber, edges, triangles);
#else
  local uint queue[QUEUE];
  generate_block(&lattice, bits, cases, &starts, plane, renumber, convert_int2(end - begin), queue,
                 edges, triangles);
#endif
}
