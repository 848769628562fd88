// Maths in double precision.
kernel void doubles(global int *samples) {
  size_t i = get_global_id(0);
  double x = 0.5 + i * 1e-3, sum = 0;
  for (int k = 1; k <= 64; k++) {
    double t = x + k * 0.01;
    sum += exp(-t) * sin(t) + log(t) * cos(t) + pow(t, 0.3) + sqrt(t);
  }
  if (i % 1024 == 0)
    samples[i / 1024] = sum * 1000;
}
