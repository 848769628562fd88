// To rebuild offset.spv, in this folder: go run ../../internal/compute/clc/spv offset.cl
int __attribute__((overloadable)) __spirv_SpecConstant(int id, int fallback);

int offset(void) { return __spirv_SpecConstant(7, 0); }
