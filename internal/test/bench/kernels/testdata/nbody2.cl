// Vectors, and a private array that is indexed at run time.
kernel void nbody(global const float4 *bodies, global float4 *forces, global int *probe) {
  uint g = get_global_id(0);
  float4 me = bodies[g], partial[4] = {0};
  for (uint i = 0; i < get_global_size(0); i++) {
    float4 d = bodies[i] - me;
    partial[i % 4] += d * rsqrt(dot(d, d) + 1);
  }
  forces[g] = partial[0] + partial[1] + partial[2] + partial[3];
  if (g % 64 == 0)
    probe[g / 64] = forces[g].x + 0.25f;
}
