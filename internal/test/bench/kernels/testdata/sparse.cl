// A sparse matrix times a vector, in small work-groups that share their partial sums.
kernel void sparse(global const uint *columns, global const float *values, global const float *x, global float *y,
                   global float *probe) {
  local float part[4];
  uint row = get_group_id(0), l = get_local_id(0);
  float sum = 0;
  for (uint i = row * 64 + l; i < row * 64 + 24 + row % 40; i += 4)
    sum += values[i] * x[columns[i] * 40503 % 8192];
  part[l] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l == 0) {
    y[row] = part[0] + part[1] + part[2] + part[3];
    if (row % 256 == 0)
      probe[row / 256] = y[row];
  }
}
