typedef struct { char tag; double scale; ulong out; } Job;
global int counter = 40;

__attribute__((reqd_work_group_size(2, 1, 1)))
kernel void parameters(Job job, short3 offsets, local float *scratch, constant float *in) {
  local char spare[24];
  size_t i = get_local_id(0);
  spare[i] = job.tag;
  scratch[i] = in[i] * job.scale;
  ((global float *)job.out)[i] = scratch[i] + offsets.z + spare[i];
}

kernel void count(void) { counter++; }

kernel void ids(global ulong *out) {
  ulong id = 0;
  for (uint d = 0; d < get_work_dim(); d++)
    id = id * 1000000 + get_global_id(d) * 10000 + get_group_id(d) * 100 + get_local_id(d);
  out[get_global_linear_id()] = id;
}

kernel void greet(void) {
  printf("%s %d,", "item", (int)get_global_id(0));
  printf(" %.1v2hlf\n", (float2)(0.5f, 2));
}

kernel void halve(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, read_imagef(in, sampler, (float2)(2 * at.x + 1, 0.5f)) + get_image_width(in));
}

kernel void every_other(global const uchar *in, global int *out) {
  size_t i = get_global_id(0);
  out[2 * i] = in[3 * i] + in[3 * i + 1];
  atomic_inc(out + 1);
}

kernel void overrun(global int *out) {
  out[get_global_id(0) + 1] = 1; // the line in reports
}

kernel void piped(read_only pipe int in, global int *out) { read_pipe(in, out); }

void __devicelib_assert_fail(constant char *expression, constant char *file, int line);
kernel void asserts(void) {
  if (get_global_id(0) == 5) __devicelib_assert_fail("i != 5", "user.cpp", 12);
}

// What -fsycl-instrument-device-code adds.
char __attribute__((overloadable)) __spirv_SpecConstant(int id, char fallback);
void __itt_offload_wi_start_stub(size_t *group, size_t item, uint size) {}
void __itt_offload_wg_barrier_stub(size_t id) {}
void __itt_offload_wi_resume_stub(size_t *group, size_t item) {}
void __itt_offload_atomic_op_start_stub(void *object, int op, int order) {}
kernel void instrumented(global int *out) {
  bool on = __spirv_SpecConstant(0xFF747469, 0);
  size_t group[3] = {get_group_id(0), 0, 0};
  if (on) __itt_offload_wi_start_stub(group, get_global_id(0), 2);
  if (on) __itt_offload_wg_barrier_stub(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (on) __itt_offload_wi_resume_stub(group, get_global_id(0));
  if (on) __itt_offload_atomic_op_start_stub(out + 1, 2, 3);
  atomic_inc(out + 1);
}

// Each work-item stirs its word, and adds in the word at a distance.
kernel void stir(global uint *words, global uint *copies, global const uint *fresh, uint distance, uint laps) {
  size_t i = get_global_id(0);
  uint x = words[i];
  for (int a = 0; a < 2; a++)
    for (int b = 0; b < 2; b++)
      for (int c = 0; c < laps; c++) x = rotate(x, 5u) + i;
  words[i] = x + words[i < distance ? i : i % max(distance, 1u) + (distance ? 0 : i)];
  copies[3 * i] = i % 2 ? x : fresh[i];
}

// Each work-item counts into a table, in two ways whose order shows in the result. With peek
// set, the last one reads a count while others may still change it.
kernel void tally(global uint *counts, global atomic_uint *highest, uint peek, uint laps) {
  uint i = get_global_id(0), x = i;
  for (int lap = 0; lap < laps; lap++) {
    x = x * 1664525 + 1013904223;
    atomic_inc(&counts[x >> 19]);
    if (lap % 8 == 0) atomic_min(&counts[x >> 19], 3 + lap % 5);
    atomic_fetch_max_explicit(highest, x >> 4, memory_order_relaxed);
  }
  if (peek && i == get_global_size(0) - 1) counts[8192] = counts[x >> 19];
}

kernel void shrink(global float *x) { x[get_global_id(0)] *= 0.5f; }

// Each work-item writes what it knows of its work-group.
kernel void extents(global uint8 *out) {
  local uint mirror[64];
  uint n = get_local_size(0) * get_local_size(1), me = get_local_linear_id(), own[2] = {0, 0};
  mirror[me] = own[me & 1] + me;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_linear_id()] = (uint8)(
      n, get_enqueued_local_size(0), get_global_size(0) * 100 + get_num_groups(1), mirror[n - 1 - me], work_group_reduce_add(1),
      get_num_sub_groups(), get_sub_group_size(), work_group_broadcast(me, 0, get_local_size(1) - 1));
}

// Each work-item claims every third word from its key on, until it gets one.
kernel void claim(global const uint *keys, global atomic_uint *slots) {
  uint at = keys[get_global_id(0)] % 2, expected = 0;
  while (!atomic_compare_exchange_strong(&slots[at], &expected, 2))
    at += 3, expected = 0;
  if (atomic_load(&slots[1100]) == 7) atomic_store(&slots[1101], 1);
}

kernel void broadcast_in_a_plane(global uint *out, uint x, uint y) {
  out[get_global_linear_id()] = work_group_broadcast((uint)get_local_linear_id(), x, y);
}
