// Each kernel loops for long enough to get windows, and some then go wrong. The comment before it gives
// the one kind of finding that it must get, or "clean". words has 1 << 18 and fresh 256.
#define KERNEL(name) kernel void name(global uint *words, global uint *fresh, uint laps)
#define LOOP _Pragma("nounroll") for (uint i = 0; i < laps; i++)
#define LAST (i == laps - 1)

// expect: clean
KERNEL(every_size) {
  LOOP {
    // Narrower words come later, when the windows of the wider ones are open.
    ((global ulong *)words)[5 * i] += i * 0x100000001;
    if (i > 50) words[1000 + 3 * i] -= i;
    if (i > 100) ((global ushort *)words)[4000 + 3 * i] ^= ~i;
    if (i > 150) ((global uchar *)words)[12000 + 3 * i] += ~i;
  }
}

// expect: clean
KERNEL(far_apart) {
  LOOP words[i * 1301] += words[(1 << 18) - 1 - i * 1297];
}

// expect: clean
KERNEL(negative_indices) {
  global uint *middle = words + 500;
  LOOP middle[(int)(words[i] % 600) - 300] += i;
}

// expect: clean
KERNEL(unused_components) {
  global uint4 *vectors = (global uint4 *)words;
  LOOP fresh[i] = vectors[i].y;
}

// expect: clean
KERNEL(private_table) {
  uint table[16];
  for (int j = 0; j < 16; j++) table[j] = j;
  LOOP table[words[i] % 16] += table[i % 16];
  fresh[get_global_id(0)] = table[laps % 16];
}

// expect: clean
KERNEL(lanes_in_turn) {
  uint table[16];
  for (int j = 0; j < 16; j++) table[j] = get_global_id(0);
  for (uint turn = 0; turn < get_local_size(0); turn++) {
    if (get_local_id(0) == turn) LOOP table[words[i] % 16] += table[i % 16] + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  fresh[get_global_id(0)] = table[laps % 16];
}

// expect: clean
KERNEL(after_an_atomic) {
  LOOP {
    words[2 * i] += words[2 * i + 1];
    if (i == 100) atomic_inc(&words[2 * i + 3]);
  }
}

// expect: out-of-bounds
KERNEL(just_past_the_end) {
  LOOP words[(1 << 18) - laps + 1 + i] += i;
}

// expect: out-of-bounds
KERNEL(just_before_the_start) {
  LOOP words[(int)(laps - 2 - i)] += i;
}

// expect: out-of-bounds
KERNEL(from_another_root) {
  LOOP {
    global uint *volatile root = LAST ? fresh : words;
    volatile long distance = LAST ? words - fresh : 0;
    root[distance + i] = i;
  }
}

// expect: misaligned
KERNEL(crooked) {
  LOOP *(global uint *)((global uchar *)words + 8 * i + LAST) += i;
}

// expect: uninitialized
KERNEL(beyond_what_was_written) {
  LOOP if (!LAST) fresh[i] = i;
  LOOP if (fresh[i] & 1) words[i]++;
}

// expect: uninitialized
KERNEL(spoiled_on_the_way) {
  LOOP {
    if (i == 100) words[150] = fresh[0];
    if (words[i] & 1) fresh[1] = i;
  }
}
