// One work-item with bytes and a private row: the edit distance of two strings.
kernel void edits(global const uchar *text, global uint *distance) {
  ushort row[401];
  for (int j = 0; j <= 400; j++)
    row[j] = j;
  for (int i = 1; i <= 400; i++) {
    ushort diagonal = row[0];
    row[0] = i;
    for (int j = 1; j <= 400; j++) {
      ushort above = row[j];
      row[j] = min(min(above, row[j - 1]) + 1, diagonal + (text[i] % 4 != text[j + 100] % 4));
      diagonal = above;
    }
  }
  *distance = row[400];
}
