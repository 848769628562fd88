// What orders work-items besides barriers, laid out as verdicts.cl. zeros[0] is a counter.
#define KERNEL(name) kernel void name(global uint *zeros, global uint *fresh, uint one)
#define G ((uint)get_global_id(0))
#define L ((uint)get_local_id(0))
#define CHECK(ok) do { if (!(ok)) printf("line %d failed\n", __LINE__); } while (0)
#define COUNTER ((volatile global atomic_uint *)zeros)
#define RELAXED memory_order_relaxed, memory_scope_device
#define TICKET() atomic_fetch_add_explicit(COUNTER, 1, RELAXED)
#define PEEK() atomic_load_explicit(COUNTER, RELAXED)
#define SWAP(seen, next) atomic_compare_exchange_strong_explicit(COUNTER, &seen, next, memory_order_relaxed, RELAXED)
uint __attribute__((overloadable, convergent)) intel_sub_group_shuffle_xor(uint, uint);

// expect: clean
KERNEL(last_ticket_resets) {
  if (TICKET() == 31) zeros[0] = 0;
}

// expect: clean
KERNEL(last_group_resets_after_a_barrier) {
  local uint last;
  if (L == 0) last = TICKET() == 1;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (last && L == 5) zeros[0] = 0;
}

// expect: data-race
KERNEL(another_resets_after_a_local_barrier) {
  local uint last;
  if (L == 0) last = TICKET() == 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (last && L == 5) zeros[0] = 0;
}

// expect: clean
KERNEL(ticket_by_compare_exchange) {
  uint seen = PEEK();
  while (!SWAP(seen, seen + 1)) {}
  if (seen == 31) zeros[0] = 0;
}

// expect: clean
KERNEL(one_waits_for_all_and_resets) {
  TICKET();
  if (G != 0) return;
  while (PEEK() != 32) {}
  zeros[0] = 0;
}

// expect: data-race
KERNEL(all_wait_and_one_resets) {
  TICKET();
  while (PEEK() != 32) {}
  if (G == 31) zeros[0] = 33 - one;
}

// expect: data-race
KERNEL(early_ticket_resets) {
  if (TICKET() == 30) zeros[0] = 100;
}

// expect: data-race
KERNEL(last_by_id_reads_the_total) {
  fresh[TICKET()] = G;
  if (G == 31) fresh[32] = zeros[0];
}

// expect: data-race
KERNEL(last_by_id_reads_a_total_with_a_capacity) {
  uint slot = TICKET();
  if (slot < 16) fresh[slot] = G;
  if (G == 31) fresh[32] = zeros[0];
}

// expect: data-race
KERNEL(last_by_id_resets_whatever_its_ticket) {
  if (TICKET() == 31) fresh[0] = G;
  if (G == 31) zeros[0] = 0;
}

// expect: data-race
KERNEL(relaxed_ticket_ends_no_other_counter) {
  atomic_fetch_add_explicit(COUNTER + 1, G, RELAXED);
  if (TICKET() == 31) fresh[0] = zeros[1];
}

// expect: clean
KERNEL(last_ticket_raises_a_flag) {
  local uint last;
  if (L == 0) last = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (TICKET() == 31) last = 1;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (last && L == 5) zeros[0] = 0;
}

// expect: clean
KERNEL(last_ticket_raises_an_atomic_flag) {
  local uint last;
  if (L == 0) last = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_or(&last, TICKET() == 31);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (L == 5 && last) zeros[0] = 0;
}

// expect: clean
KERNEL(all_but_the_last_ticket_return) {
  if (TICKET() != 31) return;
  for (uint i = 0; i < 4 * one; i++) fresh[i] = i;
  if (one) zeros[0] = 0;
}

// expect: data-race
KERNEL(relaxed_ticket_orders_no_other_word) {
  zeros[1 + G] = 1;
  if (TICKET() == 31) fresh[0] = zeros[1];
}

// expect: data-race
KERNEL(sub_group_reduction_orders_nothing) {
  zeros[G] = 1;
  uint sum = sub_group_reduce_add(G);
  fresh[G] = sum + zeros[G ^ 1];
}

// expect: data-race
KERNEL(sub_group_shuffle_orders_nothing) {
  zeros[G] = 1;
  uint other = intel_sub_group_shuffle_xor(G, 1);
  fresh[G] = zeros[other];
}

// expect: data-race
KERNEL(sub_group_fence_is_no_barrier) {
  zeros[G] = 1;
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_sub_group);
  fresh[G] = zeros[G ^ 1];
}

// expect: clean
KERNEL(shuffle_waits_for_one_that_polls) {
  if (G == 31) TICKET();
  if (G == 0) while (!PEEK()) {}
  CHECK(intel_sub_group_shuffle_xor(G, 1) == (G ^ 1));
}

// expect: clean
KERNEL(shuffle_does_not_wait_for_ever) {
  if (G == 0) while (!PEEK()) {}
  uint own = intel_sub_group_shuffle_xor(G, 0);
  if (own == 1) TICKET();
}
