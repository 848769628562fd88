// Recursive kernels, in the form of verdicts.cl.
#define KERNEL(name) kernel void name(global uint *zeros, global uint *fresh, uint one)
#define G ((uint)get_global_id(0))
#define CHECK(ok) do { if (!(ok)) printf("line %d failed\n", __LINE__); } while (0)
#define APART __attribute__((noinline))

APART uint fibonacci(uint n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

// expect: clean
KERNEL(each_work_item_has_its_own_depth) {
  uint a = 0, b = 1;
  for (uint i = 0; i < G % 11; i++) {
    b += a;
    a = b - a;
  }
  CHECK(fibonacci(G % 11) == a);
  CHECK(fibonacci(6 * one) == 8);
}

uint male(uint n);
APART uint female(uint n) { return n == 0 ? 1 : n - male(female(n - 1)); }
APART uint male(uint n) { return n == 0 ? 0 : n - female(male(n - 1)); }
// This cycle calls the other.
APART uint sum_of_males(uint n) { return n == 0 ? 0 : 3 * sum_of_males(n - 1) + male(n); }

// expect: clean
KERNEL(functions_call_each_other) {
  const uint females[] = {1, 1, 2, 2, 3, 3, 4, 5};
  CHECK(female(G % 8) == females[G % 8]);
  CHECK(sum_of_males(4 * one) == 17);
}

typedef struct { uint values[5]; } Row;

APART Row raise(Row row, uint depth, private uint *calls) {
  uint below = 0;
  row.values[depth] += depth;
  for (uint i = 0; i < depth; i++)
    row.values[depth] += raise(row, i, &below).values[i];
  *calls += below + 1;
  return row;
}

// expect: clean
KERNEL(each_call_has_its_own_variables) {
  Row row = {{G, G, G, G, G}};
  uint calls = 0;
  Row raised = raise(row, 3 * one, &calls);
  CHECK(raised.values[3] == 8 * G + 7 && raised.values[2] == G && row.values[3] == G && calls == 8);
}

// Optimised, its loop has a phi that only another phi uses after the call.
APART uint differences(uint n, uint laps) {
  uint sum = n, before = 1;
  _Pragma("nounroll") for (uint now = 5 * n, i = 0; i < laps; i++) {
    uint below = differences(now - before, laps - 1);
    before = now;
    now = below + i;
    sum += below;
  }
  return sum;
}

// expect: clean
KERNEL(a_call_leaves_the_values_of_a_loop) { CHECK(differences(2 * one, 3 * one) == 51392811u); }

APART float widen(float16 wide, uint n) {
  volatile float16 copy = wide;
  volatile uint4 words[2] __attribute__((aligned(128)));
  words[n % 2] = n;
  return n == 0 ? copy.s3 : 2 * widen(wide + 1, n - 1) + words[n % 2].x;
}

// expect: clean
KERNEL(variables_are_aligned_in_each_call) { CHECK(widen(G, 3 * one) == 8 * G + 35); }

APART uint fetch(private uint *words, int i) { return words[i]; }

APART uint stray(uint n, int i) {
  uint low[2] = {n, n}, middle[2] = {n, n}, high[2] = {n, n};
  return n == 0 ? fetch(low, 0) + fetch(middle, i) + fetch(high, 0) : 3 * stray(n - 1, i) ^ n;
}

// expect: out-of-bounds private variable
KERNEL(a_pointer_walks_past_a_variable) { zeros[G] = stray(G % 3, 2 * one); }

// expect: out-of-bounds private variable
KERNEL(a_pointer_walks_before_a_variable) { zeros[G] = stray(G % 3, -one); }

APART void halve(local uint *sums, uint width) {
  barrier(CLK_LOCAL_MEM_FENCE);
  if (width == 0)
    return;
  if (get_local_id(0) < width)
    sums[get_local_id(0)] += sums[get_local_id(0) + width];
  halve(sums, width / 2);
  barrier(CLK_LOCAL_MEM_FENCE);
}

// expect: clean
KERNEL(barriers_in_recursion) {
  local uint sums[16];
  sums[get_local_id(0)] = get_local_id(0);
  halve(sums, 8 * one);
  CHECK(sums[0] == 120);
}

APART uint steps(uint n) {
  volatile uint ballast[1024];
  ballast[n % 1024] = n;
  return n == 1 ? 0 : 3 * steps(n + 2) ^ ballast[n % 1024];
}

// expect: panic recursion has overflowed
KERNEL(never_ends) { zeros[G] = steps(2 * one); }

APART uint forgetful(uint n) {
  volatile uint set_once;
  if (n == 2)
    set_once = 1;
  return n == 0 ? set_once : 3 * forgetful(n - 1) ^ n;
}

// expect: uninitialized private variable
KERNEL(a_call_does_not_inherit_a_variable) { zeros[G] = forgetful(2 * one); }

APART void mark(global uint *words, uint n) {
  if (n > 0)
    mark(words, n - 1);
  words[n] = G;
}

// expect: data-race
KERNEL(races_in_recursion) { mark(zeros, one); }

// Each call leaves a pointer to its variable for its caller, which uses it once the call has returned.
typedef private uint *volatile Pointer;
APART void leave(private Pointer *left, private uint *word) { *left = word; }

APART uint lend(uint n, private Pointer *left) {
  uint own[2] = {n, n};
  leave(left, own + 1);
  return n == 0 ? **left : 3 * lend(n - 1, left) ^ own[0];
}

// expect: use-after-free after its function has returned
KERNEL(a_variable_is_read_after_the_recursion) {
  Pointer left;
  lend(G % 3, &left);
  zeros[G] = *left;
}

// expect: use-after-free after its function has returned
KERNEL(all_read_one_variable_after_the_recursion) {
  Pointer left;
  lend(one, &left);
  zeros[G] = *left;
}

// expect: use-after-free after its function has returned
KERNEL(one_reads_on_after_the_recursion) {
  Pointer left;
  if (G == 0) {
    for (uint i = 0; i < 80 * one; i++) lend(one, &left);
    zeros[0] = *left;
  }
}

// It makes more calls than there are generations.
// expect: clean
KERNEL(a_variable_is_lent_while_its_call_lasts) {
  Pointer left;
  for (uint i = 0; i < 90 * one; i += 1 + G % 2) CHECK(lend(2 * one, &left) == 1);
}

APART uint branch(uint n, private Pointer *left, bool stale) {
  uint own = n;
  if (n > 0)
    return branch(n - 1, left, false) + branch(n - 1, left, stale) * 3;
  if (stale)
    **left = 7;
  leave(left, &own);
  return own;
}

// The second call has the place on the stack that the first had.
// expect: use-after-free after its function has returned
KERNEL(a_sibling_writes_to_a_variable) {
  Pointer left;
  zeros[G] = branch(one, &left, G == 21);
}

APART uint descend(uint n, private Pointer *above) {
  uint own = n;
  Pointer mine = &own;
  **above += n;
  return n == 0 ? 0 : descend(n - 1, &mine) + descend(n - 1, above) + own;
}

// expect: clean
KERNEL(calls_use_the_variables_of_those_above) {
  uint total = 0;
  Pointer top = &total;
  descend(G % 5, &top);
  CHECK(total == G % 5 * (G % 5 + 1) / 2);
}

APART uint overreach(uint n, private Pointer *left, uint i) {
  uint own = n;
  leave(left, &own);
  return n == 0 ? (*left)[i] : 3 * overreach(n - 1, left, i) ^ own;
}

// expect: out-of-bounds private variable
KERNEL(a_pointer_that_was_kept_keeps_its_bounds) {
  Pointer left;
  zeros[G] = overreach(G % 5, &left, one);
}
