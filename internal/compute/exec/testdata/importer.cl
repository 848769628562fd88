int triple(int x);
kernel void imports(global int *out) { *out = triple(14); }
