float tenth(float x);

kernel void shrink(global float *v) { v[0] = tenth(v[0]); }
