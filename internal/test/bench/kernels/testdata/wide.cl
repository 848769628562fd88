// One work-item that loads and stores vectors of doubles.
kernel void wide(global double4 *a, global int *result) {
  for (int round = 0; round < 50; round++)
    for (int i = 1; i < 4096; i++) a[i] = a[i - 1] + a[i] - a[4095 - i];
  *result = a[1].x > 0;
}
