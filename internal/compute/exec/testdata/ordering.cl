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

// The first work-item hands zeros[1] to another, with a step before its flag and one after the other's wait.
#define FENCE(order, scope) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_##order, memory_scope_##scope)
#define HAND_OVER(to, send, receive) \
  if (G == 0) { zeros[1] = 5; send; TICKET(); } \
  if (G == to) { while (!PEEK()) {} receive; CHECK(zeros[1] == 5); }

// expect: clean
KERNEL(fences_of_the_device) { HAND_OVER(16, FENCE(release, device), FENCE(acquire, all_svm_devices)) }

// expect: data-race the scope of this fence is its work-group
KERNEL(the_release_fence_is_narrow) { HAND_OVER(16, FENCE(release, work_group), FENCE(acquire, device)) }

// expect: data-race the scope of this fence is its work-group
KERNEL(the_acquire_fence_is_narrow) { HAND_OVER(16, FENCE(release, device), FENCE(acquire, work_group)) }

// expect: data-race the scope of this fence is its work-group
KERNEL(mem_fence_is_for_a_work_group) { HAND_OVER(16, mem_fence(CLK_GLOBAL_MEM_FENCE), mem_fence(CLK_GLOBAL_MEM_FENCE)) }

// expect: clean
KERNEL(a_wide_fence_among_narrow_ones) {
  HAND_OVER(16, FENCE(release, device); FENCE(release, sub_group), FENCE(acquire, work_group); FENCE(acquire, device))
}

// expect: data-race
KERNEL(the_acquire_fence_is_for_local_memory) {
  HAND_OVER(16, FENCE(release, device), atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_acquire, memory_scope_device))
}

// expect: clean
KERNEL(fences_of_the_work_group) { HAND_OVER(8, FENCE(release, work_group), FENCE(acquire, work_group)) }

// expect: clean
KERNEL(a_wide_release_and_a_narrow_acquire) { HAND_OVER(8, FENCE(release, device), FENCE(acquire, work_group)) }

// expect: clean
KERNEL(a_narrow_release_and_a_wide_acquire) { HAND_OVER(7, FENCE(release, sub_group), FENCE(acquire, device)) }

// expect: clean
KERNEL(fences_of_the_sub_group) { HAND_OVER(7, FENCE(release, sub_group), FENCE(acquire, sub_group)) }

// expect: data-race the scope of this fence is its sub-group
KERNEL(a_release_for_another_sub_group) { HAND_OVER(8, FENCE(release, sub_group), FENCE(acquire, work_group)) }

// expect: data-race the scope of this fence is its sub-group
KERNEL(an_acquire_for_another_sub_group) { HAND_OVER(8, FENCE(release, work_group), FENCE(acquire, sub_group)) }

// expect: data-race the scope of this fence is its work-item
KERNEL(a_fence_of_the_work_item) { HAND_OVER(1, FENCE(release, work_item), FENCE(acquire, device)) }

// expect: clean
KERNEL(narrow_fences_lead_to_wide_ones) {
  if (G == 0) { zeros[1] = 5; FENCE(release, sub_group); TICKET(); }
  if (G == 1) { while (PEEK() != 1) {} FENCE(acquire, sub_group); FENCE(release, device); TICKET(); }
  if (G == 16) { while (PEEK() != 2) {} FENCE(acquire, device); CHECK(zeros[1] == 5); }
}

// expect: data-race
KERNEL(a_narrow_acquire_beside_a_wide_update) {
  if (G == 0) { zeros[1] = 5; atomic_fetch_add(COUNTER, 1); }
  if (G == 16) { while (!PEEK()) {} TICKET(); FENCE(acquire, work_group); fresh[0] = zeros[1]; }
}

// expect: data-race
KERNEL(a_fence_of_the_sub_group_before_a_local_barrier) {
  zeros[G] = G;
  FENCE(acq_rel, sub_group);
  barrier(CLK_LOCAL_MEM_FENCE);
  fresh[G] = zeros[G ^ 8];
}

// The work-items from first on hand a word each to those from second on, with barriers around the flag.
#define HAND_OVER_ALL(first, second, size, send, receive) \
  if (G - first < size) { zeros[1 + G % size] = 5; send; if (G == first) TICKET(); } \
  if (G - second < size) { if (G == second) while (!PEEK()) {} receive; CHECK(zeros[1 + (G + 1) % size] == 5); }
#define BARRIER(of, scope) of##_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_##scope)

// expect: clean
KERNEL(barriers_with_the_scope_of_the_device) { HAND_OVER_ALL(0, 16, 16, BARRIER(work_group, device), BARRIER(work_group, device)) }

// expect: data-race a barrier is no fence between work-groups
KERNEL(a_plain_barrier_releases_to_no_other_group) { HAND_OVER_ALL(0, 16, 16, barrier(CLK_GLOBAL_MEM_FENCE), BARRIER(work_group, device)) }

// expect: data-race a barrier is no fence between work-groups
KERNEL(a_plain_barrier_acquires_from_no_other_group) { HAND_OVER_ALL(0, 16, 16, BARRIER(work_group, device), barrier(CLK_GLOBAL_MEM_FENCE)) }

#define LAST_GROUP_READS(send) \
  local uint last; \
  if (L == 0) { zeros[1 + G / 16] = 5; send; last = TICKET() == 1; } \
  barrier(CLK_LOCAL_MEM_FENCE); \
  if (last) CHECK(zeros[1 + L % 2] == 5);

// expect: clean
KERNEL(a_barrier_acquires_after_a_ticket) { LAST_GROUP_READS(FENCE(release, device)) }

// expect: data-race the scope of this fence is its work-group
KERNEL(a_ticket_still_needs_a_wide_release) { LAST_GROUP_READS(FENCE(release, work_group)) }

// expect: clean
KERNEL(a_leader_signals_what_its_group_has_fenced) {
  HAND_OVER_ALL(0, 16, 16, FENCE(release, device); barrier(CLK_LOCAL_MEM_FENCE), BARRIER(work_group, device))
}

// expect: clean
KERNEL(a_leader_signals_what_its_sub_group_has_fenced) {
  HAND_OVER_ALL(0, 16, 8, FENCE(release, device); BARRIER(sub_group, sub_group), BARRIER(sub_group, device))
}

// expect: data-race
KERNEL(a_leader_signals_nothing_that_is_unfenced) {
  HAND_OVER_ALL(0, 16, 16, if (L != 3) FENCE(release, device); barrier(CLK_GLOBAL_MEM_FENCE), BARRIER(work_group, device))
}

// expect: data-race the scope of this fence is its work-group
KERNEL(a_leader_widens_no_fence) {
  HAND_OVER_ALL(0, 16, 16, FENCE(release, work_group); barrier(CLK_GLOBAL_MEM_FENCE), BARRIER(work_group, device))
}

// expect: clean
KERNEL(the_leaders_fence_for_their_groups) {
  HAND_OVER_ALL(0, 16, 16, barrier(CLK_GLOBAL_MEM_FENCE); if (L == 0) FENCE(release, device), if (L == 0) FENCE(acquire, device); barrier(CLK_GLOBAL_MEM_FENCE))
}

// expect: clean
KERNEL(sub_group_barriers_with_wider_scopes) { HAND_OVER_ALL(0, 8, 8, BARRIER(sub_group, device), BARRIER(sub_group, work_group)) }

// expect: data-race
KERNEL(sub_group_barriers_reach_no_other_group) { HAND_OVER_ALL(0, 16, 8, BARRIER(sub_group, work_group), BARRIER(sub_group, device)) }
