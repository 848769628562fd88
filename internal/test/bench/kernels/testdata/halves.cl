// An activation function, stored in half precision.
kernel void halves(global const float4 *in, global half *out, global int *probe) {
  size_t g = get_global_id(0);
  float4 x = in[g] * 0x1p-16f - 2;
  vstore_half4(0.5f * x * (1 + tanh(0.79788f * (x + 0.044715f * x * x * x))), g, out);
  if (g % 8192 == 0)
    probe[g / 8192] = vload_half4(g, out).y * 50;
}
