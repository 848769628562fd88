// Each kernel runs as 32 work-items in groups of 16, with sub-groups of 8. The
// comment before it gives the one kind of finding that it must get, or "clean". A
// clean kernel checks its own results. zeros and fresh hold 256 words each.
#define KERNEL(name) kernel void name(global uint *zeros, global uint *fresh, uint one)
#define G ((uint)get_global_id(0))
#define L ((uint)get_local_id(0))
#define ALL (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define CHECK(ok) do { if (!(ok)) printf("line %d failed\n", __LINE__); } while (0)
#define ATOMIC(p) ((volatile global atomic_uint *)(p))
#define LOAD(p, order) atomic_load_explicit(ATOMIC(p), memory_order_##order, memory_scope_device)
#define STORE(p, v, order) atomic_store_explicit(ATOMIC(p), v, memory_order_##order, memory_scope_device)
#define ADD(p, v, order) atomic_fetch_add_explicit(ATOMIC(p), v, memory_order_##order, memory_scope_device)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define INTEL __attribute__((overloadable, convergent))
uint INTEL intel_sub_group_shuffle_down(uint, uint, uint);
uint INTEL intel_sub_group_shuffle_up(uint, uint, uint);
uint INTEL intel_sub_group_block_read(const global uint *);
void INTEL intel_sub_group_block_write2(global uint *, uint2);

typedef struct { uint head[4]; uint tail; } Pair;
typedef struct { char tag; int value; short extra; } Padded;
constant uint table[4] = {2, 3, 5, 7};
constant uint *constant second = &table[1];

// expect: out-of-bounds
KERNEL(before_the_start) { zeros[(int)G - 1] = 1; }

// expect: out-of-bounds
KERNEL(into_the_next_allocation) { zeros[G + ((ulong)one << 32)] = 1; }

// expect: out-of-bounds
KERNEL(walking_pointer) {
  if (G == 0)
    for (global uint *p = zeros; p != zeros + 256 + one; p++) *p = p - zeros;
}

// expect: out-of-bounds
KERNEL(pointer_from_integer) { *(global uint *)(((ulong)zeros ^ (one - 1)) + 1024) = 1; }

// expect: out-of-bounds
KERNEL(private_array) {
  uint a[4] = {one, G, L, one};
  zeros[G] = a[3 + one];
}

// expect: out-of-bounds
KERNEL(constant_table) { zeros[G] = table[3 + one]; }

// expect: out-of-bounds
KERNEL(into_the_next_member) { ((global Pair *)zeros)[G].head[3 + one] = 1; }

// expect: out-of-bounds
KERNEL(into_the_next_row) {
  local uint tile[17][4];
  tile[L][3 + one] = 1;
  barrier(ALL);
  if (one == 0) zeros[G] = tile[L][L & 3];
}

// expect: clean
KERNEL(walk_over_all_rows) {
  local uint tile[4][4];
  (&tile[0][0])[L] = L;
  barrier(ALL);
  CHECK(tile[L / 4][L % 4] == L);
}

// expect: clean
KERNEL(back_from_the_end) {
  global uint *end = &((global Pair *)zeros)[G].head[3 + one];
  end[-1] = *second;
  CHECK(zeros[5 * G + 3] == 3);
}

// expect: misaligned
KERNEL(misaligned_vector) { ((global uint4 *)(zeros + one))[G] = (uint4)(G); }

// expect: clean
KERNEL(unaligned_vload) {
  vstore3((uint3)(G, 1, 2), G, zeros + one);
  CHECK(zeros[3 * G + 1] == G && vload3(G, zeros + one).z == 2);
}

// expect: clean
KERNEL(neighbouring_bytes) {
  zeros[G / 4 + 64] = 0;
  ((global uchar *)zeros)[G] = G;
  barrier(ALL);
  CHECK(zeros[G / 4] == (G & ~3) * 0x01010101 + 0x03020100);
}

// expect: data-race
KERNEL(one_byte_of_a_word) {
  if (G == 0) zeros[0] = 7;
  if (G == 31) ((global uchar *)zeros)[3] = 1;
}

// expect: data-race
KERNEL(wrong_fence) {
  zeros[G] = G;
  barrier(CLK_LOCAL_MEM_FENCE);
  fresh[G] = zeros[G ^ 1];
}

// expect: data-race
KERNEL(all_read_then_one_writes) {
  fresh[G] = zeros[get_group_id(0)];
  if (L == 0) zeros[get_group_id(0)] = 1;
}

// expect: data-race
KERNEL(same_value_but_read) {
  zeros[0] = one;
  fresh[G] = zeros[one - 1];
}

// expect: data-race
KERNEL(atomic_against_plain) {
  ADD(zeros, 1, relaxed);
  if (G == 31) fresh[0] = zeros[0];
}

// expect: data-race
KERNEL(relaxed_flag) {
  if (G == 31) { zeros[1] = 5; STORE(zeros, 1, relaxed); }
  if (G == 0) { while (!LOAD(zeros, relaxed)) {} fresh[0] = zeros[1]; }
}

// expect: clean
KERNEL(released_flag) {
  if (G == 31) { zeros[1] = 5; STORE(zeros, 1, release); }
  if (G == 0) { while (!LOAD(zeros, acquire)) {} CHECK(zeros[1] == 5); }
}

// expect: clean
KERNEL(ticket_lock_in_reverse) {
  while (LOAD(zeros, acquire) != 31 - G) {}
  CHECK(zeros[1]++ == 31 - G);
  ADD(zeros, 1, release);
}

// expect: clean
KERNEL(last_group_adds_up) {
  local uint last;
  fresh[G] = G;
  barrier(ALL);
  if (L == 0) last = ADD(zeros, 1, acq_rel) == get_num_groups(0) - 1;
  barrier(ALL);
  if (last) CHECK(fresh[L] + fresh[L + 16] == 2 * L + 16);
}

// expect: clean
KERNEL(leader_publishes_through_a_local_barrier) {
  local uint last;
  if (L == 0) {
    fresh[get_group_id(0)] = 1;
    last = ADD(zeros, 1, acq_rel) == get_num_groups(0) - 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (last) CHECK(fresh[L % 2] == 1);
}

// expect: clean
KERNEL(fence_then_local_barrier) {
  zeros[G] = G;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE);
  CHECK(zeros[G ^ 9] == (G ^ 9));
}

// expect: clean
KERNEL(hoisted_load) {
  local uint cell;
  if (L == 0) cell = one;
  uint early = cell; // as an optimiser may leave it
  fresh[G] = L == 0 ? early : 0;
}

// expect: data-race
KERNEL(unguarded_load) {
  local uint cell;
  if (L == 0) cell = one;
  fresh[G] = L < 2 ? cell : 0;
}

// expect: clean
KERNEL(sub_group_barrier_orders) {
  zeros[G] = G;
  sub_group_barrier(ALL);
  CHECK(zeros[G ^ 7] == (G ^ 7));
}

// expect: data-race
KERNEL(beyond_the_sub_group) {
  zeros[G] = G;
  sub_group_barrier(ALL);
  fresh[G] = zeros[G ^ 8];
}

// Only the first and the last of a group know of the write.
#define TELL_THE_LAST(cell) \
  if (L == 0) { zeros[cell] = 1; STORE(zeros + cell + 8, 1, release); } \
  if (L == 15) fresh[G + 32] = LOAD(zeros + cell + 8, acquire)

// expect: data-race
KERNEL(ends_ordered_at_one_address) {
  TELL_THE_LAST(get_group_id(0));
  fresh[G] = zeros[get_group_id(0)];
}

// expect: data-race
KERNEL(ends_ordered_at_equal_addresses) {
  TELL_THE_LAST(G / 16);
  if (L == 0) fresh[G + 32] = zeros[G / 16];
  fresh[G] = zeros[G / (15 + one)];
}

// expect: barrier-divergence
KERNEL(barrier_in_uneven_loop) {
  for (uint i = 0; i < L; i++) barrier(ALL);
}

// expect: barrier-divergence
KERNEL(half_a_sub_group) {
  if (L & 1) fresh[G] = sub_group_reduce_add(G);
}

// expect: clean
KERNEL(barrier_under_a_loaded_condition) {
  local uint s[16];
  for (uint i = 0; i < zeros[G] + 3; i++) {
    s[L] = i + L;
    barrier(ALL);
    CHECK(s[15 - L] == i + 15 - L);
    barrier(ALL);
  }
}

// expect: uninitialized
KERNEL(decides_a_branch) { if (fresh[G] > 3) ADD(zeros, 1, relaxed); }

// expect: uninitialized
KERNEL(is_an_address) { zeros[G] = zeros[64 + fresh[G] % 8]; }

// expect: uninitialized
KERNEL(is_printed) { if (G == 0) printf("%u", fresh[0]); }

// expect: uninitialized
KERNEL(is_computed_with) { zeros[G] = fresh[G] + 1; }

// expect: uninitialized
KERNEL(is_counted_in) { ADD(fresh, 1, relaxed); }

// expect: uninitialized
KERNEL(half_filled_array) {
  uint a[8];
  for (uint i = 0; i < 4 * one; i++) a[i] = i;
  zeros[G] = a[G % 8];
}

// expect: uninitialized
KERNEL(local_memory_is_fresh_in_each_group) {
  local uint s[16];
  if (get_group_id(0) == 0) s[L] = L;
  barrier(ALL);
  zeros[G] = s[L ^ one];
}

// expect: clean
KERNEL(copied_through_local_memory) {
  local uint s[16];
  s[L] = fresh[G];
  barrier(ALL);
  zeros[G] = s[15 - L];
}

// expect: clean
KERNEL(masked_away) { CHECK(((fresh[G] << 8 | G) & (255 * one)) == G); }

// expect: clean
KERNEL(padding_and_unused_lanes) {
  Padded p;
  p.tag = 1, p.value = G, p.extra = 2;
  ((global Padded *)zeros)[G] = p;
  float4 v;
  v.x = G;
  ((global float4 *)fresh)[G] = v * 2;
}

// expect: clean
KERNEL(padding_copied_piece_by_piece) {
  typedef struct { int a; long b; char c; short d; } Gappy;
  local Gappy s[16];
  s[L].a = 1, s[L].b = 2, s[L].c = 3, s[L].d = 4;
  barrier(ALL);
  Gappy t = s[15 - L];
  t.a++, t.b++, t.c++, t.d++;
  ((global Gappy *)zeros)[G] = t;
  if (G == 0) *(global Gappy *)fresh = t;
}

// expect: clean
KERNEL(padding_after_an_array) {
  typedef struct { uchar small; uint pair[2]; ulong wide; } Record;
  ((global Record *)zeros)[G].pair[2] = 0; // as an optimiser writes it
}

// expect: out-of-bounds
KERNEL(constant_index_into_the_next_member) { ((global Pair *)zeros)[G].head[4] = 1; }

// expect: uninitialized
KERNEL(member_never_set) {
  local Padded s[16];
  s[L].tag = 1;
  if (one == 0) s[L].value = G;
  barrier(ALL);
  ((global Padded *)zeros)[G].value = s[15 - L].value;
}

typedef struct { uint words[4]; } Row;
static uint flat(global Row *rows, uint i) { return ((global uint *)rows)[i]; }

// expect: clean
KERNEL(structs_cast_to_words) { CHECK(flat((global Row *)zeros, G) == 0); }

// expect: clean
KERNEL(set_only_where_used) {
  uint x;
  if (zeros[G] + L < 5) x = G;
  barrier(ALL);
  if (zeros[G] + L < 5) CHECK(x == G);
}

// expect: hang
KERNEL(endless) { for (uint i = 0; i != 1; i += 2 * one) zeros[G] = i; }

// expect: hang
KERNEL(nobody_answers) { while (!LOAD(zeros, relaxed)) {} }

// expect: clean
KERNEL(collectives) {
  uint s = get_sub_group_local_id(), first = G - s;
  CHECK(get_sub_group_size() == 8 && get_num_sub_groups() == 2 && get_sub_group_id() == L / 8);
  CHECK(work_group_reduce_add(L) == 120 && work_group_reduce_max((float)L) == 15);
  CHECK(work_group_scan_exclusive_add(2u) == 2 * L && work_group_broadcast(G, 3) == G - L + 3);
  CHECK(sub_group_scan_inclusive_min(-(int)G) == -(int)G);
  CHECK(sub_group_any(s == 7));
  CHECK(!sub_group_all(s));
  CHECK(sub_group_shuffle_xor(G, 1) == (G ^ 1));
  CHECK(intel_sub_group_shuffle_down(G, G + 100, 1) == (s == 7 ? first + 100 : G + 1));
  CHECK(intel_sub_group_shuffle_up(G + 100, G, 1) == (s == 0 ? first + 107 : G - 1));
  CHECK(sub_group_clustered_reduce_add(s, 2) == (s | 1) * 2 - 1);
  if (s & 1) {
    uint4 odd = sub_group_ballot(1);
    uint elected = sub_group_elect(), product = sub_group_non_uniform_reduce_mul(s), from = sub_group_broadcast_first(G);
    CHECK(odd.x == 0xAA && sub_group_ballot_exclusive_scan(odd) == s / 2 && sub_group_ballot_find_msb(odd) == 7);
    CHECK(!!elected == (s == 1) && product == 105 && from == first + 1);
  }
}

// expect: uninitialized
KERNEL(shuffle_from_nobody) { zeros[G] = sub_group_shuffle_down(G, 1); }

// expect: clean
KERNEL(block_access) {
  global uint *mine = fresh + (G & ~7) * 2;
  intel_sub_group_block_write2(mine, (uint2)(G, G + 100));
  CHECK(mine[G % 8 + 8] == G + 100 && intel_sub_group_block_read(mine) == G);
}

// expect: clean
KERNEL(asynchronous_copies) {
  local uint s[20];
  fresh[2 * G] = G;
  barrier(ALL);
  event_t e = async_work_group_strided_copy(s, fresh + 2 * (G - L), 16, 2, 0);
  wait_group_events(1, &e);
  CHECK(s[L] == G);
}

static void hand_over(global uint *zeros, uint to, memory_scope release_scope, memory_scope acquire_scope) {
  if (G == 1) {
    zeros[1] = 5;
    atomic_store_explicit(ATOMIC(zeros), 1, memory_order_release, release_scope);
  }
  if (G == to) {
    while (!atomic_load_explicit(ATOMIC(zeros), memory_order_acquire, acquire_scope)) {}
    CHECK(zeros[1] == 5);
  }
}

// expect: data-race
KERNEL(release_stops_at_its_group) { hand_over(zeros, 16, memory_scope_work_group, memory_scope_device); }

// expect: data-race
KERNEL(acquire_stops_at_its_group) { hand_over(zeros, 16, memory_scope_device, memory_scope_work_group); }

// expect: clean
KERNEL(acquire_within_its_group) { hand_over(zeros, 0, memory_scope_device, memory_scope_work_group); }

// expect: clean
KERNEL(release_within_its_group) { hand_over(zeros, 0, memory_scope_work_group, memory_scope_work_group); }

// expect: data-race
KERNEL(copy_not_waited_for) {
  local uint s[16];
  async_work_group_copy(s, zeros, 16, 0);
  fresh[G] = s[L];
}

// expect: data-race
KERNEL(copy_outlives_the_group) {
  local uint s[16];
  s[L] = L;
  barrier(ALL);
  async_work_group_copy(fresh + G - L, s, 16, 0);
}

// expect: data-race
KERNEL(barrier_before_the_wait) {
  local uint s[16];
  event_t e = async_work_group_copy(s, zeros, 16, 0);
  barrier(ALL);
  fresh[G] = s[L];
  barrier(ALL);
  wait_group_events(1, &e);
}

// expect: data-race
KERNEL(source_written_before_the_wait) {
  local uint s[16];
  event_t e = async_work_group_strided_copy(s, zeros + 2 * (G - L), 16, 2, 0);
  barrier(ALL);
  if (L == 0) zeros[2 * G + 30] = 1;
  wait_group_events(1, &e);
}

// expect: data-race
KERNEL(wait_for_the_other_copy) {
  local uint s[16], t[16];
  event_t first = async_work_group_copy(s, zeros, 16, 0), second = async_work_group_copy(t, zeros, 16, 0);
  wait_group_events(1, &first);
  fresh[G] = t[L];
  wait_group_events(1, &second);
}

// expect: barrier-divergence
KERNEL(copy_by_one) {
  local uint s[16];
  event_t e = 0;
  if (L == 0) e = async_work_group_copy(s, zeros, 16, 0);
  wait_group_events(1, &e);
}

// expect: barrier-divergence
KERNEL(copy_sizes_differ) {
  local uint s[16];
  event_t e = async_work_group_copy(s, zeros, L == 15 ? 1 : 16, 0);
  wait_group_events(1, &e);
}

// expect: barrier-divergence
KERNEL(events_differ) {
  local uint s[2];
  event_t e[2] = {async_work_group_copy(s, zeros, 1, 0), async_work_group_copy(s + 1, zeros, 1, 0)};
  wait_group_events(1, e + L % 2);
}

// expect: uninitialized
KERNEL(event_never_set) {
  local uint s[16];
  event_t e[2];
  e[one] = async_work_group_copy(s, zeros, 16, 0);
  wait_group_events(2, e);
}

// expect: barrier-divergence
KERNEL(broadcast_sources_differ) { fresh[G] = work_group_broadcast(G, L % 2); }

// expect: clean
KERNEL(double_buffering) {
  local uint s[2][16];
  for (uint i = 0; i < 4; i++) fresh[4 * (G - L) + 16 * i + L] = i;
  barrier(ALL);
  global uint *rows = fresh + 4 * (G - L);
  event_t e[2];
  e[0] = async_work_group_copy(s[0], rows, 8, 0);
  async_work_group_copy(s[0] + 8, rows + 8, 8, e[0]);
  for (uint i = 0; i < 3 + one; i++) {
    if (i < 3) e[~i & 1] = async_work_group_copy(s[~i & 1], rows + 16 * (i + 1), 16, 0);
    wait_group_events(1, &e[i & 1]);
    CHECK(s[i & 1][L] == i && rows[L] == 0);
    barrier(ALL);
  }
  wait_group_events(2, e);
  CHECK(work_group_broadcast(L, one) == 1);
}

static uint bump(uint *p) { return ++*p + (to_global(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_private(p) != 0); }

// expect: clean
KERNEL(generic_pointers) {
  local uint s[16];
  uint mine = 0;
  s[L] = 0;
  uint *choices[3] = {zeros + G, s + L, &mine};
  CHECK(bump(choices[G % 3]) == 1 + (1 << G % 3));
  CHECK(zeros[G] + 2 * s[L] + 4 * mine == 1 << G % 3);
}

// expect: clean
KERNEL(irreducible_loop) {
  uint n = 0, i = G;
  if (G & 1) goto middle;
top:
  n += 10;
middle:
  n++;
  if (i-- > 0) goto top;
  CHECK(n == 11 * G + (G & 1 ? 1 : 11));
}

// expect: clean
KERNEL(values_leave_loops) {
  uint a = one, b = 2, i = 0;
  for (; i < 100; i++) {
    uint t = a;
    a = b, b = t;
    if (i >= L + zeros[G]) break;
  }
  CHECK(i == L && a == 2 - L % 2);
}

// expect: clean
KERNEL(halves_and_wide_atomics) {
  half h = (half)G / (half)4 + (half)0.5f;
  vstore_half((float)h, G, (global half *)fresh);
  CHECK(vload_half(G, (global half *)fresh) == G * 0.25f + 0.5f);
  local long highest;
  if (L == 0) highest = -1;
  barrier(ALL);
  atom_max(&highest, (long)L << 40);
  barrier(ALL);
  CHECK(highest == 15L << 40);
}

// expect: clean
KERNEL(long_copy) {
  typedef struct { uint words[100]; } Big;
  Big a;
  for (uint i = 0; i < 99; i++) a.words[i] = i + G;
  Big b = a;
  CHECK(b.words[97 + one] == 98 + G);
}

__attribute__((noinline)) void leak_address(private uint **out, uint x) {
  uint mine[2] = {x, x + 1};
  *out = &mine[x & 1];
}

__attribute__((noinline)) uint read_through(private uint *p) { return *p; }

// expect: use-after-free
KERNEL(read_after_return) {
  private uint *p;
  leak_address(&p, one);
  zeros[G] = read_through(p);
}

// expect: use-after-free
KERNEL(write_after_return) {
  uint own = 0;
  private uint *choices[2] = {&own, &own};
  leak_address(&choices[1], 0);
  *choices[G & one] = 1;
  zeros[G] = own;
}

// expect: barrier-divergence
KERNEL(barrier_in_different_iterations) {
  for (uint i = 0; i < 4 * one; i++)
    if (i % 2 == L % 2) barrier(ALL);
}

// expect: barrier-divergence
KERNEL(barrier_in_different_outer_iterations) {
  for (uint i = 0; i < 2 * one; i++)
    for (uint j = 0; j < (i == L % 2 ? 3 * one : 0); j++) barrier(ALL);
}

// expect: clean
KERNEL(barrier_in_some_iterations) {
  local uint go[16];
  uint sum = 0;
  go[L] = one;
  barrier(ALL);
  for (uint i = 0; i < 6 * one; i++) {
    for (uint j = 0; j < L * one; j++) sum += zeros[j] + 1;
    if (i % 2 == go[L]) barrier(ALL);
  }
  CHECK(sum == 6 * L);
}

// expect: clean
KERNEL(uneven_loop_before_each_barrier) {
  uint rounds = 0, tries = 0;
  while (true) {
    if (tries++ < L * one) continue;
    tries = 0;
    barrier(ALL);
    if (++rounds == 3 * one) break;
  }
}

// expect: clean
KERNEL(different_components) {
  global uint4 *four = (global uint4 *)zeros + G / 4;
  global uint3 *three = (global uint3 *)fresh + G / 4;
  if (G % 4 == 0) four->x += 1, three->x = 5;
  barrier(0);
  if (G % 4 == 1) four->yw = (uint2)(2, 4), three->y = 6;
  barrier(0);
  if (G % 4 == 2) four->z = 3, three->z = 7;
  barrier(ALL);
  CHECK(all(*four == (uint4)(1, 2, 3, 4)) && all(*three == (uint3)(5, 6, 7)));
}

// expect: data-race
KERNEL(same_component) { ((global uint4 *)zeros)[G / 2].y = G; }

// expect: data-race
KERNEL(components_written_back_late) {
  global uint2 *two = (global uint2 *)zeros + G / 2;
  uint2 v = *two;
  barrier(0);
  if (G % 2) v.x = 1; else v.y = 2;
  *two = v;
}

// expect: uninitialized
KERNEL(undefined_component) {
  local uint never[16];
  if (one == 0) never[L] = 0;
  barrier(ALL);
  ((global uint2 *)zeros)[G].y = never[L];
}

// Work-item 0 waits until its compare-exchange fails, and then reads what the last has written.
#define READ_AFTER_FAILURE(order) {                                                                \
  uint expected = 0;                                                                               \
  if (G == 31) zeros[1] = 7, STORE(zeros, 1, release);                                             \
  while (G == 0 && atomic_compare_exchange_strong_explicit(                                        \
      ATOMIC(zeros), &expected, 0, memory_order_acq_rel, memory_order_##order, memory_scope_device)); \
  if (G == 0) zeros[2] = zeros[1];                                                                 \
}

// expect: clean
KERNEL(failed_exchange_acquires) READ_AFTER_FAILURE(acquire)

// expect: data-race
KERNEL(failed_exchange_is_relaxed) READ_AFTER_FAILURE(relaxed)

// expect: clean
KERNEL(fourth_dimension) { CHECK(get_global_id(2 + one) == 0 && get_local_size(2 + one) == 1 && get_num_groups(7 * one) == 1); }

// expect: clean
KERNEL(sum_with_a_closed_form) {
  ulong sum = 0, n = ((global ulong *)zeros)[0] + 10;
  for (ulong i = 0; i < n; i++) sum += i * i;
  CHECK(sum == 285);
}

// An optimiser gives the two loops one header.
// expect: clean
KERNEL(barrier_after_an_inner_loop) {
  uint k = 0;
  for (;;) {
    do k++;
    while ((k + L) % 5);
    barrier(ALL);
    if (zeros[G]++ > 2) break;
  }
  CHECK(k == 20 - L % 5);
}

// expect: clean
KERNEL(barrier_after_an_inner_loop_that_may_return) {
  uint k = 0;
  for (;;) {
    do {
      if (zeros[100 + ++k]) return;
    } while ((k + L) % 5);
    barrier(ALL);
    if (zeros[G]++ > 2) break;
  }
  CHECK(k == 20 - L % 5);
}

// Reads of local memory are checked wherever some path between the same two barriers writes it.
#define FILLED(s) local uint s[16]; s[L] = L; barrier(CLK_LOCAL_MEM_FENCE)

// expect: data-race
KERNEL(local_read_and_write_in_two_branches) {
  FILLED(s);
  if (L < 8) zeros[G] = s[L + 8];
  else s[L] = one;
}

// expect: data-race
KERNEL(local_read_meets_the_next_iterations_write) {
  local uint s[16];
  for (uint i = 0; i < 2 * one; i++) {
    s[L] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    zeros[G] += s[15 - L];
  }
}

// expect: data-race
KERNEL(local_read_before_a_barrier_that_may_be_skipped) {
  FILLED(s);
  zeros[G] = s[15 - L];
  if (one > 1) barrier(CLK_LOCAL_MEM_FENCE);
  s[L] = one;
}

// expect: data-race
KERNEL(local_read_before_a_global_barrier) {
  FILLED(s);
  zeros[G] = s[15 - L];
  barrier(CLK_GLOBAL_MEM_FENCE);
  s[L] = one + 20;
}

// expect: data-race
KERNEL(local_read_and_a_write_through_a_chosen_pointer) {
  local uint other[16];
  FILLED(s);
  zeros[G] = s[15 - L];
  (one ? s : other)[L] = one + 20;
}
