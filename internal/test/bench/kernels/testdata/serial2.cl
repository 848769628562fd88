// One work-item with a long loop, which no batching can help.
kernel void serial(uint steps, global uint *state) {
  uint x = state[0];
  for (uint i = 0; i < steps; i++) {
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
    if (x % 3 == 0)
      state[1 + x % 15] += i;
  }
  state[0] = x;
}
