// Undefined arithmetic, scopes, address spaces and what nearly orders a race, laid out as
// verdicts.cl. Any text after the kind must be in the report.
#define KERNEL(name) kernel void name(global uint *zeros, global uint *fresh, uint one)
#define G ((uint)get_global_id(0))
#define L ((uint)get_local_id(0))
#define CHECK(ok) do { if (!(ok)) printf("line %d failed\n", __LINE__); } while (0)
#define ATOMIC(p) ((volatile atomic_uint *)(p))
#define ADD(p, order, scope) atomic_fetch_add_explicit(ATOMIC(p), 1, memory_order_##order, memory_scope_##scope)
#define LOAD(p, order, scope) atomic_load_explicit(ATOMIC(p), memory_order_##order, memory_scope_##scope)
#define STORE(p, order, scope) atomic_store_explicit(ATOMIC(p), 1, memory_order_##order, memory_scope_##scope)

// expect: undefined-arithmetic a division by zero is stored to global memory
KERNEL(divides_by_zero) { fresh[G] = 100 / (G ^ one); }

// expect: undefined-arithmetic a remainder by zero decides a branch
KERNEL(branches_on_a_remainder_by_zero) {
  if ((int)G % (int)zeros[G] == 1) printf("odd");
}

// expect: undefined-arithmetic a division by zero
KERNEL(only_a_later_group_uses_a_quotient_of_arguments) {
  uint quotient = 7 / (one - 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (G == 20) fresh[0] = quotient;
}

// expect: undefined-arithmetic a division by zero
KERNEL(a_lone_work_item_divides_by_zero_in_a_loop) {
  uint sum = 0;
  if (G == 3) {
    for (uint i = 0; i < 20 * one; i++) sum += 1000 / (i - 10 * one);
    fresh[0] = sum;
  }
}

// expect: undefined-arithmetic a division by zero
KERNEL(a_quotient_passes_through_local_memory) {
  local uint quotients[16];
  quotients[L] = 100 / (L * one);
  barrier(CLK_LOCAL_MEM_FENCE);
  fresh[G] = quotients[15 - L];
}

// expect: undefined-arithmetic the most negative integer by -1
KERNEL(a_division_overflows) { fresh[G] = (int)(one << 31) / (int)(zeros[G] - 1); }

// expect: clean
KERNEL(divides_by_minus_one_and_the_largest) {
  CHECK((int)G / (int)(zeros[G] - 1) == -(int)G);
  CHECK((one << 31) / (zeros[G] - 1) == 0);
}

// expect: clean
KERNEL(guards_a_division) { fresh[G] = G % 3 ? 100 / (G % 3) : 0; }

// expect: clean
KERNEL(discards_a_quotient) {
  uint quotient = 100 / (G % 3), uniform = 5 / (one - 1);
  fresh[G] = select(quotient, 0u, G % 3 == 0) + (one ? 0 : uniform);
}

// expect: uninitialized
KERNEL(divides_by_what_nothing_wrote) { zeros[G] = 100 / (fresh[G] - 0xCDCDCDCD); }

// OpenCL C takes the count of a shift modulo the width.
// expect: clean
KERNEL(shifts_and_rotates_by_any_count) {
  uint x = G + 0x12345678, n = (G * one) & 31;
  CHECK(one << (G + 32) == one << G);
  CHECK((x << n | x >> (-n & 31)) == rotate(x, n));
}

// expect: undefined-arithmetic converting an infinity to a signed 32-bit integer
KERNEL(converts_an_infinity) { fresh[G] = (int)(1.0f / G); }

// expect: undefined-arithmetic converting NaN
KERNEL(converts_a_nan) { fresh[G] = convert_int_rte(sqrt(G - 1.0f)); }

// expect: undefined-arithmetic an unsigned 8-bit integer that cannot hold it
KERNEL(converts_too_large_a_float) { fresh[G] = (uchar)(G + 225.0f); }

// expect: undefined-arithmetic an unsigned 32-bit integer that cannot hold it
KERNEL(converts_a_negative_float) { fresh[G] = (uint)(G - 1.0f); }

// expect: undefined-arithmetic cannot hold it
KERNEL(rounds_out_of_range) { fresh[G] = convert_char_rtp(G + 96.5f); }

// expect: clean
KERNEL(converts_at_the_edges) {
  CHECK((uchar)(one * 255.9f) == 255);
  CHECK((uint)(one * -0.9f) == 0);
  CHECK((int)(one * -2147483648.0f) == INT_MIN);
  CHECK((char)(one * -128.9) == -128);
  CHECK(convert_int_sat(one / 0.0f) == INT_MAX);
  CHECK(convert_uchar_sat(one * -3.0f) == 0);
}

// expect: data-race scope of one is its work-group
KERNEL(two_groups_add_with_the_scope_of_one) { ADD(zeros, acq_rel, work_group); }

// expect: data-race scope of one is its work-group
KERNEL(the_earlier_scope_is_narrow) {
  if (G == 0) STORE(zeros, relaxed, work_group);
  if (G >= 16) ADD(zeros, relaxed, device);
}

// expect: data-race scope of one is its work-group
KERNEL(the_later_scope_is_narrow) {
  if (G < 16) ADD(zeros, relaxed, device);
  if (G == 31) fresh[0] = LOAD(zeros, relaxed, work_group);
}

// expect: data-race scope of one is its sub-group
KERNEL(two_sub_groups_add_with_the_scope_of_one) {
  local uint total;
  if (L == 0) total = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  ADD(&total, relaxed, sub_group);
}

// expect: clean
KERNEL(each_scope_has_its_own_word) {
  ADD(&zeros[get_group_id(0)], acq_rel, work_group);
  ADD(&zeros[get_group_id(0)], relaxed, device);
  ADD(&zeros[8 + G / 8], relaxed, sub_group);
  fresh[G] = LOAD(&zeros[100], relaxed, work_group);
}

// expect: clean
KERNEL(a_barrier_orders_two_scopes) {
  if (L < 8) ADD(&zeros[get_group_id(0)], relaxed, sub_group);
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (L >= 8) ADD(&zeros[get_group_id(0)], relaxed, sub_group);
}

// expect: clean
KERNEL(the_old_atomics_hold_for_the_device) { atomic_inc(zeros); }

// expect: clean
KERNEL(draws_tickets) { fresh[G] = ADD(zeros, relaxed, device); }

// expect: invalid-access is in local memory, goes through a pointer to the global address space
KERNEL(local_as_global) {
  local uint words[16];
  uint *any = one ? (uint *)&words[L] : (uint *)zeros;
  atomic_xchg((global uint *)any, 1);
}

// expect: invalid-access is in global memory, goes through a pointer to the local address space
KERNEL(global_as_local) {
  local uint words[16];
  uint *any = one ? (uint *)&zeros[G] : (uint *)words;
  *(local uint *)any = 1;
}

// expect: clean
KERNEL(casts_back_to_its_own_space) {
  local uint words[16];
  uint *any = L % 2 ? (uint *)&words[L] : (uint *)&zeros[G];
  if (to_local(any)) *(local uint *)any = 1;
  else *(global uint *)any = 1;
}

// expect: data-race no barrier between them has the fence flag for local memory
KERNEL(a_barrier_without_flags) {
  local uint words[16];
  words[L] = one;
  barrier(0);
  fresh[G] = words[15 - L];
}

// expect: data-race two sub-groups of 8
KERNEL(assumes_larger_sub_groups) {
  local uint words[16];
  words[L] = one;
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  fresh[G] = words[15 - L];
}

// expect: data-race a barrier orders only its own
KERNEL(assumes_a_barrier_for_all_groups) {
  zeros[G] = one;
  barrier(CLK_GLOBAL_MEM_FENCE);
  fresh[G] = zeros[31 - G];
}

// expect: data-race this atomic is relaxed
KERNEL(signals_with_a_relaxed_store) {
  if (G == 0) {
    zeros[1] = one;
    STORE(zeros, relaxed, device);
  }
  if (G == 16) {
    while (!LOAD(zeros, acquire, device)) {}
    fresh[0] = zeros[1];
  }
}
