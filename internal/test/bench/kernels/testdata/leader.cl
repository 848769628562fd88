// One work-item of each group works while the others wait.
kernel void leader(global uint *data, global uint *totals) {
  local uint total;
  global uint *mine = data + get_group_id(0) * 16384;
  if (get_local_id(0) == 0) {
    uint sum = 0;
    for (int i = 0; i < 16384; i++)
      mine[i] = sum += mine[i] % 7;
    total = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 5)
    totals[get_group_id(0)] = total + mine[9];
}
