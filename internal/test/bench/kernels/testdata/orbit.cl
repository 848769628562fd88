// One work-item with vectors of doubles.
kernel void orbit(global int *result) {
  double4 p = (double4)(1, 0, 0, 0), v = (double4)(0, 1, 0.1, 0);
  for (int i = 0; i < 200000; i++) {
    double r = length(p);
    v -= p * (1e-3 / (r * r * r));
    p += v * 1e-3;
  }
  *result = p.x * 1000;
}
