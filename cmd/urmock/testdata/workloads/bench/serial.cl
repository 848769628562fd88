// One work-item with a long loop: a random walk over a table of counts.
kernel void serial(uint n, global uint *counts) {
  uint x = 1;
  for (uint i = 0; i < n; i++) {
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
    if (x & 256)
      counts[x & 255] += i;
  }
}
