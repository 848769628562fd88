// To rebuild scale.spv, in this folder: go run ../../internal/compute/clc/spv scale.cl
int __attribute__((overloadable)) __spirv_SpecConstant(int id, int fallback);
int offset(void);

global int bias = 100;

kernel void scale(global int *data) {
  size_t i = get_global_id(0);
  data[i] = data[i] * __spirv_SpecConstant(7, 2) + offset() + bias;
}
