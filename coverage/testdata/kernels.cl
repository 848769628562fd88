int clamp_to(int x, int most) {
  if (x > most)
    return most;
  return x;
}

kernel void sums(global int *data, constant int *weights, global int *total) {
  local int part[8];
  int i = get_global_id(0);
  part[i % 8] = clamp_to(data[i], 100) + clamp_to(i, 11);
  barrier(CLK_LOCAL_MEM_FENCE);
  int sum = 0;
  for (int k = 0; k < 3; k++)
    sum += part[k] * weights[k];
  switch (i % 4) {
  case 0:
    atomic_inc(total);
    break;
  case 9:
    sum = 0;
    break;
  }
  data[i] = sum;
}

// Nothing but the pointer says which memory this reads.
int first(const int *pointer) { return *pointer; }

kernel void generic_reads(global int *data) {
  local int shared[4];
  int i = get_global_id(0), own = 1;
  shared[i] = 2;
  const int *pointers[] = {data + i, shared + i, &own, &own};
  data[i] = first(pointers[i]);
}

kernel void unused(global int *data) {
  data[0] = 1;
}
