// To rebuild kernels.spv, in this folder: go run ../../../../compute/clc/spv kernels.cl

kernel void scale(global int *data, int factor) { data[get_global_id(0)] *= factor; }

// Each work-group reverses its part of in, and adds to it unless extra is null.
kernel void reverse(global const int *in, global int *out, local int *scratch, global const int *extra) {
	size_t i = get_local_id(0);
	scratch[i] = in[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = scratch[get_local_size(0) - 1 - i] + (extra ? *extra : 0);
}

int __spirv_SpecConstant(int id, int fallback) __attribute__((overloadable));

kernel void constant_of(global int *out) { *out = __spirv_SpecConstant(7, 1); }

// Each texel of out is sampled at the left edge of in's, so halfway from the one before.
kernel void blend(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
	int x = get_global_id(0);
	write_imagef(out, (int2)(x, 0), read_imagef(in, sampler, (float2)(x, 0.5f)));
}
