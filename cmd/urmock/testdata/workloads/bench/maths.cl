// Transcendental functions, as in pricing an option.
kernel void maths(global float *out, global int *probe) {
  uint g = get_global_id(0);
  float x = 1 + g * 0x1p-14f, sum = 0;
  for (int i = 1; i <= 8; i++)
    sum += sin(x * i) * exp(-x / i) + log(x + i) / sqrt(x) + pow(x, 0.1f * i) * cos(sum);
  out[g] = sum;
  if ((g & 8191) == 0)
    probe[g >> 13] = sum;
}
