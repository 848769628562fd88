// The source of saxpy.spv:
//
//	clang -c -target spir64 -cl-std=CL1.2 -emit-llvm -O2 saxpy.cl && llvm-spirv saxpy.bc

kernel void saxpy(float a, global const float *x, global float *y) {
	size_t i = get_global_id(0);
	y[i] = a * x[i] + y[i];
}
