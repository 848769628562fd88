// Reads and writes that land far apart, and are narrower than a word.
kernel void scatter(global const uint *table, global ushort *out, global uint *probe) {
  uint g = get_global_id(0), mask = get_global_size(0) - 1, x = g;
  for (int hop = 0; hop < 4; hop++)
    x = table[(x * 2654435761u) >> 12] + hop;
  out[(g * 40503u) & mask] = x;
  if (g % 16384 == 0)
    probe[g / 16384] = x;
}
