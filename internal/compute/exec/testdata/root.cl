// Kernels with barriers across all work-groups, which OpenCL C can spell only as the instruction.
void __attribute__((overloadable, convergent)) __spirv_ControlBarrier(int, int, int);
#define DEVICE 1
#define ORDERS_GLOBAL 0x210
#define ORDERS_LOCAL 0x110
#define ROOT(semantics) __spirv_ControlBarrier(DEVICE, DEVICE, semantics)

enum { CORRECT, NO_SECOND_BARRIER, NO_FENCE, ONE_LEAVES, TWO_BARRIERS, ENDLESS };

kernel void rotate_all(global uint *data, uint mistake) {
  uint me = get_global_id(0), n = get_global_size(0);
  if (mistake == ONE_LEAVES && get_group_id(0) == 1)
    return;
  data[me] = me;
  for (uint round = 0; round < 3 || mistake == ENDLESS; round++) {
    if (mistake == TWO_BARRIERS && get_group_id(0) == 1)
      ROOT(ORDERS_GLOBAL);
    else
      ROOT(mistake == NO_FENCE ? ORDERS_LOCAL : ORDERS_GLOBAL);
    uint next = data[(me + get_local_size(0)) % n];
    if (mistake != NO_SECOND_BARRIER)
      ROOT(ORDERS_GLOBAL);
    data[me] = next;
  }
}

// Every group reads a word in two phases, and the last of them then writes it.
kernel void overwrite(global uint *data, uint unused) {
  uint sum = data[0];
  ROOT(ORDERS_GLOBAL);
  sum += data[0];
  if (get_group_id(0) == get_num_groups(0) - 2)
    data[0] = sum + 1;
}

// The first group touches some words in one phase. In the next, the other two do so, and the one
// that runs later goes on to write them.
kernel void overwrite_later(global uint *data, uint atomically) {
  global uint *word = data + get_local_id(0);
  uint group = get_group_id(0), sum = 0;
  for (uint phase = 0; phase < 2; phase++) {
    if ((group > 0) == phase && atomically)
      atomic_inc(word);
    else if ((group > 0) == phase)
      sum += *word;
    if (phase == 1 && group == 1)
      *word = sum + 1;
    ROOT(ORDERS_GLOBAL);
  }
}
