// Each work-item follows a chain of scattered reads and makes one scattered write.
kernel void scatter(global const uint *table, global uint *out, global uint *probe) {
  uint g = get_global_id(0), at = g;
  for (int i = 0; i < 8; i++)
    at = table[(at * 2654435761u + i) >> 12];
  out[(g * 40503u) & 131071] = at;
  if ((g & 16383) == 1)
    probe[g >> 14] = at;
}
