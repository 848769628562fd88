// Vectors, and groups of one work-item.
kernel void nbody(uint n, global const float4 *bodies, global float4 *forces, global int *probe) {
  uint g = get_global_id(0);
  float4 me = bodies[g], force = 0;
  for (uint i = 0; i < n; i++) {
    float4 d = bodies[i] - me;
    force += d * (bodies[i].w * rsqrt(dot(d, d) + 1));
  }
  forces[g] = force;
  if ((g & 255) == 0)
    probe[g >> 8] = force.x / 1024;
}
