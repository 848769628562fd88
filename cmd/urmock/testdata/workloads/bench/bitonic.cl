// Many barriers: each small group sorts its keys in local memory, twice over.
kernel void bitonic(global const uint *keys, global uint *medians) {
  local uint s[64];
  uint l = get_local_id(0);
  s[l] = keys[get_global_id(0)];
  for (int round = 0; round < 2; round++) {
    s[l] *= 2654435761u;
    for (uint k = 2; k <= 64; k *= 2)
      for (uint j = k / 2; j > 0; j /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint mine = s[l], other = s[l ^ j];
        barrier(CLK_LOCAL_MEM_FENCE);
        s[l] = ((l & j) == 0) == ((l & k) == 0) ? min(mine, other) : max(mine, other);
      }
  }
  if (l == 32)
    medians[get_group_id(0)] = s[l];
}
