// Floats are added by compare and exchange, as OpenCL C 1.2 has no other way.
kernel void casadd(global uint *sums) {
  size_t i = get_global_id(0);
  volatile global uint *sum = &sums[i * 7 % 16];
  uint old = atomic_or(sum, 0), seen;
  while ((seen = atomic_cmpxchg(sum, old, as_uint(as_float(old) + i % 5))) != old)
    old = seen;
}
