// Writes that go down columns.
kernel void transpose(global const float *in, global float *out, global float *probe) {
  size_t x = get_global_id(0), y = get_global_id(1), n = get_global_size(0);
  out[x * n + y] = in[y * n + x];
  if (x == y && x % 64 == 0)
    probe[x / 64] = out[x * n + y];
}
