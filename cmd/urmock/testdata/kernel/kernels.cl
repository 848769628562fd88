// To rebuild kernels.spv, in this folder: go run ../../../../internal/compute/clc/spv kernels.cl
kernel void scale(float factor, global float *data) {
  data[get_global_id(0)] *= factor;
}

typedef struct { int low, high; } Bounds;

kernel void everything(Bounds bounds, int2 shift, constant char *in, local int *scratch, global int *unused, global uint *out) {
  size_t i = get_local_id(0);
  scratch[i] = clamp((int)in[i], bounds.low, bounds.high);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = scratch[1 - i] + shift.y;
  if (i == 0)
    printf("%d dimensions, %s\n", get_work_dim(), unused ? "set" : "null");
}

kernel void spin(global volatile int *flag) {
  while (*flag == 0) {}
}

__attribute__((reqd_work_group_size(2, 1, 1)))
kernel void pairs() {}

kernel void picture(read_only image2d_t image) {}

int missing(void);
kernel void unresolved(global int *out) { *out = missing(); }

kernel void component(global int4 *out, int from) { out[0].y = from ? out[from].x : 7; }
