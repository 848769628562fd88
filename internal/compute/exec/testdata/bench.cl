// Kernels to time. Each takes a zeroed word for each work-item, and at least 256.
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define KERNEL(name) kernel void name(global uint *words)
#define ATOM(i) ((global atomic_uint *)&words[i])

KERNEL(scale) { words[get_global_id(0)] *= 3; }

KERNEL(reverse) {
  local uint part[64];
  uint l = get_local_id(0), history[8];
  for (int i = 0; i < 8; i++)
    history[(l + i) % 8] = i;
  part[l] = words[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  words[get_global_id(0)] = part[63 - l] + history[l % 8];
}

KERNEL(ticket) {
  if (atomic_fetch_add(ATOM(0), 1) == get_global_size(0) - 1)
    words[1] = 1;
}

KERNEL(locked) {
  while (atomic_exchange(ATOM(0), 1))
    ;
  words[1] += words[2] + 1;
  atomic_store(ATOM(0), 0);
}

// Each work-item has all earlier ones behind it, and none of them orders its write.
KERNEL(racing) { words[1] = atomic_fetch_add(ATOM(0), 1); }

KERNEL(last_sums) {
  uint g = get_global_id(0), sum = 0;
  if (g > 1)
    words[g] = g;
  if (atomic_fetch_add(ATOM(0), 1) == get_global_size(0) - 1) {
    for (uint i = 2; i < get_global_size(0); i++)
      sum += words[i];
    words[1] = sum;
  }
}

KERNEL(shuffled) {
  uint g = get_global_id(0);
  words[g] = sub_group_reduce_add(g) + sub_group_broadcast(g, 1) + work_group_scan_inclusive_add(g);
}

kernel void smooth(read_only image2d_t in, write_only image2d_t out) {
  int2 at = (int2)(get_global_id(0) % 256, get_global_id(0) / 256);
  write_imagef(out, at, read_imagef(in, CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE, convert_float2(at)));
}

KERNEL(walk) {
  uint x = get_global_id(0) + 1;
  for (uint i = 0; i < (get_global_size(0) > 1024 ? 20 : 2000); i++)
    x = x * x + i;
  words[get_global_id(0)] = x;
}
