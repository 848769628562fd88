// The source of kernels.spv:
//
//	clang -c -target spir64 -cl-std=CL1.2 -emit-llvm -O2 kernels.cl && llvm-spirv kernels.bc

kernel void scale(global int *data, int factor) { data[get_global_id(0)] *= factor; }

kernel void reverse(global int *data, local int *scratch) {
	size_t i = get_local_id(0);
	scratch[i] = data[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	data[get_global_id(0)] = scratch[get_local_size(0) - 1 - i];
}
