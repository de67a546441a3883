// Laplacian smoothing. The ring of a vertex lists, for each of its triangles, the two corners that
// follow it. Ring v runs from starts[v] to starts[v + 1].

kernel void count_rings(global const uint* corners, uint count, global uint* sizes) {
  if (get_global_id(0) < count) atomic_inc(sizes + corners[get_global_id(0)]);
}

// Counts `sizes` back down to 0.
kernel void fill_rings(global const uint* corners, uint count, global const uint* starts,
                       global uint* sizes, global uint2* rings) {
  if (get_global_id(0) >= count) return;
  const uint corner = get_global_id(0), first = corner - corner % 3, vertex = corners[corner];
  rings[starts[vertex] + atomic_dec(sizes + vertex) - 1] =
      (uint2)(corners[first + (corner - first + 1) % 3], corners[first + (corner - first + 2) % 3]);
}

// Atomics fill a ring in any order; sorted, its sums round the same way on every run.
kernel void sort_rings(global const uint* starts, uint vertices, global ulong* rings) {
  if (get_global_id(0) >= vertices) return;
  const uint first = starts[get_global_id(0)], end = starts[get_global_id(0) + 1];
  for (uint i = first + 1; i < end; ++i) {
    const ulong moved = rings[i];
    uint place = i;
    for (; place > first && rings[place - 1] > moved; --place) rings[place] = rings[place - 1];
    rings[place] = moved;
  }
}

// Moves each vertex `share` of the way to the mean of its neighbours.
kernel void relax(global const uint* starts, global const uint2* rings, uint vertices, float share,
                  global const float* from, global float* to) {
  const size_t vertex = get_global_id(0);
  if (vertex >= vertices) return;
  const uint first = starts[vertex], end = starts[vertex + 1];
  const float3 here = vload3(vertex, from);
  float3 sum = 0;
  float spread = 0;
  uint unpaired = 0;
  for (uint i = first; i < end; ++i) {
    const float3 step = vload3(rings[i].x, from) - here;
    sum += step;
    spread += dot(step, step);
    unpaired ^= rings[i].x ^ rings[i].y;
  }
  // The rim of an open surface stays. So does a speck, before floats can no longer tell its
  // vertices apart.
  const bool stays = unpaired != 0 || spread <= 0x1p-30f * dot(here, here);
  vstore3(stays ? here : here + share / (end - first) * sum, vertex, to);
}
