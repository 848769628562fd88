// Atomics that decide a branch, and a flag that many work-items set.
kernel void flood(global const uint *edges, global uint *level, global uint *changed) {
  uint g = get_global_id(0);
  for (int i = 0; i < 2; i++)
    if (atomic_min(&level[(edges[g] * 7 + i) % 131072], g % 50) > 60)
      *changed = 1;
}
