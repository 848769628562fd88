// To rebuild scale.spv, in this folder: go run ../../../internal/compute/clc/spv scale.cl
int __attribute__((overloadable)) __spirv_SpecConstant(int id, int fallback);

kernel void scale(global int *data) { data[get_global_id(0)] *= __spirv_SpecConstant(7, 2); }
