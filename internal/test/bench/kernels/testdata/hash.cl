// Rounds of a hash over a private schedule, with a table in constant memory.
constant uint salt[8] = {3, 1415, 92653, 58979, 32384, 62643, 38327, 95028};

kernel void hash(global uint *probe) {
  uint g = get_global_id(0), w[64], a = g, b = 1, c = 2, d = 3;
  for (int block = 0; block < 4; block++) {
    for (int i = 0; i < 16; i++)
      w[i] = a * i + block;
    for (int i = 16; i < 64; i++)
      w[i] = w[i - 16] + (rotate(w[i - 15], 25u) ^ w[i - 15] >> 3) + w[i - 7] + rotate(w[i - 2], 15u);
    for (int i = 0; i < 64; i++) {
      uint t = d + bitselect(b, c, a) + (rotate(a, 26u) ^ rotate(a, 21u)) + w[i] + salt[i % 8];
      d = c, c = b, b = a, a = t;
    }
  }
  if (g % 128 == 0)
    probe[g / 128] = a;
}
