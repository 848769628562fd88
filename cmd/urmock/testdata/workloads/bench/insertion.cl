// A private array, bytes, and branches that differ from one work-item to the next.
kernel void insertion(global uchar *rows, global uint *probe) {
  uint g = get_global_id(0), a[24];
  for (int i = 0; i < 24; i++) {
    uint key = (g * 24 + i + rows[g * 96 + i]) * 2654435761u, j = i;
    for (key *= key; j > 0 && a[j - 1] > key; j--)
      a[j] = a[j - 1];
    a[j] = key;
  }
  for (int i = 0; i < 96; i++)
    rows[g * 96 + i] = a[i / 4] >> (i % 4 * 8);
  if ((g & 255) == 0)
    probe[g >> 8] = a[12];
}
