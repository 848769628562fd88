kernel void copy(global const int *in, global int *out) {
  int i = get_global_id(0);
  out[i == 1 ? 1024 : i] = in[i];
}
