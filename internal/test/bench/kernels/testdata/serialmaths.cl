// One work-item doing maths in a long loop.
kernel void serialmaths(uint steps, global int *result) {
  float x = 0.5f;
  for (uint i = 0; i < steps; i++)
    x = 0.25f * sin(x + i % 64) + 0.25f * cos(x) + exp(-x) + 0.1f * log(2 + x) + 0.1f * sqrt(fabs(x));
  *result = x * 1000;
}
