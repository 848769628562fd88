// The comment before each kernel says whether its work-groups can share a batch, and gives the one
// kind of finding that it must get, or "clean". words holds one for each work-item, and so does tile
// for each of a group.
#define KERNEL(name) kernel void name(global uint *words, global uint *out, local uint *tile)
#define G ((uint)get_global_id(0))
#define L ((uint)get_local_id(0))
#define N ((uint)get_local_size(0))
#define W ((uint)get_group_id(0))
#define ALL (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// joined: clean
KERNEL(tree) {
  tile[L] = words[G];
  for (uint distance = 32; distance > 0; distance /= 2) {
    barrier(ALL);
    if (L < distance && L + distance < N) tile[L] += tile[L + distance];
  }
  barrier(ALL);
  out[G] = tile[0];
}

// joined: clean
KERNEL(in_place) {
  uint x = words[W * N + (L + 1) % N] + words[W * N];
  barrier(ALL);
  words[G] = x;
}

// joined: clean
KERNEL(shuffled_in_place) {
  uint x = words[W * N + words[G] % N];
  barrier(ALL);
  words[G] = x;
}

// joined: clean
KERNEL(columns_without_a_barrier) {
  local ushort counts[5][64];
  for (int i = 0; i < 5; i++) counts[i][L] = W;
  for (uint x = words[G]; x; x /= 5) counts[x % 5][L]++;
  out[G] = counts[L % 5][L];
}

// joined: clean
KERNEL(local_atomics) {
  tile[L] = 0;
  barrier(ALL);
  atomic_add(&tile[words[G] % N], G);
  barrier(ALL);
  out[G] = tile[L];
}

// joined: clean
KERNEL(either_variable) {
  local uint other[64];
  other[L] = W, tile[L] = G;
  barrier(ALL);
  out[G] = (words[0] & 1 ? other : tile)[1];
}

// joined: clean
KERNEL(leader) {
  if (L == 0)
    for (uint i = 0, sum = 0; i < N - W % 2; i++) tile[i] = sum += words[G + i];
  barrier(ALL);
  out[G] = tile[L / 2];
}

// joined: clean
KERNEL(output_in_turns) {
  for (uint turn = 0; turn < 5; turn++) {
    if (L >= turn) out[W * N + (L + turn) % N] = words[G] + turn;
    barrier(ALL);
  }
}

// joined: clean
KERNEL(updates_between_local_barriers) {
  for (uint turn = 0; turn < 3; turn++) {
    tile[L] = words[G]++;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[G] += tile[N - 1 - L];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// alone: clean
KERNEL(uneven_barriers) {
  tile[L] = G;
  for (uint i = 0; i < W % 3; i++) {
    barrier(ALL);
    uint x = tile[(L + 1) % N];
    barrier(ALL);
    tile[L] = x;
  }
  out[G] = tile[L];
}

// alone: clean
KERNEL(through_global_memory) {
  words[G]++;
  barrier(ALL);
  out[G] = words[W * N + N - 1 - L];
}

// joined: data-race
KERNEL(barrier_between_groups) {
  uint x = words[W == 3 && L == 0 ? G - 1 : G];
  barrier(ALL);
  words[G] = x + 1;
}

// joined: data-race
KERNEL(output_of_two_groups) {
  out[G] = G;
  barrier(ALL);
  if (W == 3 && L == 0) out[G - 1] = 0;
}

// joined: data-race
KERNEL(wrong_fence) {
  tile[L] = G;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (W == 3 && L == 0) out[G] = tile[1];
}

// joined: out-of-bounds
KERNEL(into_the_next_copy) {
  tile[L] = G;
  barrier(ALL);
  out[G] = tile[W == 3 && L == 0 ? 64 : L];
}

// joined: uninitialized
KERNEL(one_group_forgets) {
  if (W != 19 || L != 1) tile[L] = G;
  barrier(ALL);
  if (tile[L] & 1) out[G] = 1;
}

// joined: hang
KERNEL(one_group_hangs) {
  tile[L] = 0;
  barrier(ALL);
  while (W == 3 && L == 0 && tile[0] != 1) tile[0] = tile[0] * 6 + 2;
  out[G] = tile[L];
}
