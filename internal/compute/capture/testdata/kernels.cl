// Kernels that reach their data in each of the ways that a capture must follow.

kernel void add(global int *data, int amount) { data[get_global_id(0)] += amount; }

kernel void copy(global int *to, global const int *from) { to[get_global_id(0)] = from[get_global_id(0)]; }

kernel void branch(global int *out, global const int *in) {
  if (in[get_global_id(0)] > 0) out[get_global_id(0)] = 1;
}

typedef struct node { int value; global struct node *next; } node;
typedef struct { long scale; ulong head; } list;

kernel void sum(global int *out, list l) {
  int total = 0;
  for (global node *n = (global node *)l.head; n; n = n->next) total += n->value;
  *out = total * l.scale;
}

kernel void hidden(ulong inverted) { *(global int *)~inverted += 1; }

kernel void reverse(global int *data, local int *staged) {
  size_t i = get_local_id(0);
  staged[i] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = staged[get_local_size(0) - 1 - i];
}

kernel void tickets(global int *next, global int *out) { out[get_global_id(0)] = atomic_inc(next) * 100 + get_sub_group_size(); }

kernel void sample(global float *out, read_only image2d_t image, sampler_t sampler) {
  out[get_global_id(0)] = read_imagef(image, sampler, (float2)(get_global_id(0) * 0.4f, 0.5f)).x;
}

global int calls = 10;
kernel void count(global int *out) { *out = ++calls; }

kernel void say(global int *data) { printf("it is %d\n", *data); }

kernel void spin(volatile global int *flag) { while (*flag == 0) {} }

kernel void divide(global int *data, int by) { data[0] /= by; }
