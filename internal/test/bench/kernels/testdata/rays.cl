// Calls, and the geometric and common functions: rays march towards two shapes.
__attribute__((noinline)) float scene(float3 p) {
  float ball = length(p - (float3)(0, 0, 4)) - 1;
  float box = length(fmax(fabs(p - (float3)(1, 1, 5)) - 0.5f, 0.0f));
  return fmin(ball, box);
}

kernel void rays(global int *probe) {
  int x = get_global_id(0), y = get_global_id(1);
  float3 ray = normalize((float3)(x / 96.0f - 0.5f, y / 96.0f - 0.5f, 1));
  float t = 0;
  for (int i = 0; i < 32 && t < 1000; i++)
    t += clamp(scene(ray * t), 0.0f, 2.0f);
  if (x == y && x % 16 == 0)
    probe[x / 16] = mix(t, floor(t), 0.5f) + 0.1f;
}
