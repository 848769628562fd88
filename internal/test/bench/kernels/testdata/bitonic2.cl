// Many barriers with little between them: each work-group sorts its keys.
kernel void bitonic(global uint *keys, global uint *medians) {
  local uint part[128];
  uint l = get_local_id(0);
  part[l] = keys[get_global_id(0)] * 2654435761u;
  for (uint size = 2; size <= 128; size *= 2) {
    for (uint stride = size / 2; stride > 0; stride /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      uint mine = part[l], other = part[l ^ stride];
      barrier(CLK_LOCAL_MEM_FENCE);
      part[l] = ((l & size) == 0) == ((l & stride) == 0) ? min(mine, other) : max(mine, other);
    }
  }
  keys[get_global_id(0)] = part[l];
  if (l == 64 && get_group_id(0) % 8 == 0)
    medians[get_group_id(0) / 8] = part[l];
}
