// Each of the first three kernels needs one optional feature, and the others only seem to.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

float tenth(float x, double unused) {
  return x * 0.1;
}

kernel void doubles(global float *v) {
  v[0] = tenth(v[0], 0);
}

kernel void halves(global half *v) {
  v[0] *= v[1];
}

kernel void wide(global long *v) {
  atom_inc(v);
}

double uncalled(double x) { return x * x; }

kernel void stored(global half *v, global double *unused) { vstore_half(vload_half(1, v), 0, v); }

kernel void narrow(global int *v, global long *w) { w[0] = atomic_inc(v); }

typedef struct { char bytes[2040]; } table;

kernel void large(global char *out, table t) { *out = t.bytes[0]; }
