// OpenCL C 1.2, laid out as verdicts.cl. Its atomics have no memory order.
#define KERNEL(name) kernel void name(global uint *zeros, global uint *fresh, uint one)

// expect: clean
KERNEL(spin_lock) {
  while (atomic_cmpxchg(zeros, 0, 1)) {}
  zeros[1]++;
  atomic_xchg(zeros, 0);
}

// expect: data-race
KERNEL(unlocked_too_early) {
  while (atomic_cmpxchg(zeros, 0, 1)) {}
  atomic_xchg(zeros, 0);
  zeros[1]++;
}

// expect: data-race
KERNEL(volatile_flag) {
  volatile global uint *flag = zeros;
  if (get_global_id(0) == 31) *flag = 1;
  if (get_global_id(0) == 0) while (!*flag) {}
}

// expect: clean
KERNEL(append) { fresh[atomic_inc(zeros)] = get_global_id(0); }

// Its fences cannot state a scope either.
// expect: clean
KERNEL(fences_hold_for_the_device) {
  if (get_global_id(0) == 0) {
    zeros[1] = 5;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(zeros, 1);
  }
  if (get_global_id(0) == 16) {
    uint slot = atomic_or(zeros, 0);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    fresh[0] = zeros[2 - slot];
  }
}
