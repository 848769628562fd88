// Vectors of bytes, with conversions that round and saturate.
kernel void blur(global const uchar4 *in, global uchar4 *out, global uint *probe) {
  int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), h = get_global_size(1);
  float4 sum = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      sum += convert_float4(in[clamp(y + dy, 0, h - 1) * w + clamp(x + dx, 0, w - 1)]);
  uchar4 pixel = convert_uchar4_sat_rte(sum * 0.125f);
  out[y * w + x] = pixel;
  if (x == y && x % 16 == 0)
    probe[x / 16] = as_uint(pixel);
}
