int shifted(int x) {
  return x + 100;
}

kernel void sum(global const int *in, global int *out) {
  int i = get_global_id(0);
  int unused = in[i + 1];
  int fixed = 7, next = i + 1;
  struct { int low, high; } pair = {i, shifted(i)};
  int total = 0;
#pragma nounroll
  for (int k = 0; k < in[2]; k++)
    total += in[k + i];
  out[i] = total + fixed + pair.high;
}
