// A loop whose length and branches differ widely between neighbours.
kernel void collatz(global uint *lengths, global uint *probe) {
  uint g = get_global_id(0), n = 0;
  for (ulong x = g + 1; x != 1; n++) {
    if (x % 2 == 0)
      x /= 2;
    else
      x = 3 * x + 1;
  }
  lengths[g] = n;
  if (g % 1024 == 26)
    probe[g / 1024] = n;
}
