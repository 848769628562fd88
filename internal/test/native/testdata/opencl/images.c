// Images of each type, their commands, and sampling.

#include "common.h"

static const cl_image_format ints = {CL_RGBA, CL_UNSIGNED_INT8};

static void dump_image(const char *name, cl_mem image, const size_t *region) {
	int values[24];
	MUST(clEnqueueReadImage(queue, image, CL_TRUE, AT(0, 0, 0), region, 0, 0, values, NOW));
	print(name, values, region[0] * region[1] * region[2]);
}

static void exercise(cl_image_desc desc, const size_t *whole) {
	size_t last[3] = {1, whole[1] - 1, whole[2] - 1}, pitch, slice;
	cl_mem image = NEW(clCreateImage(context, CL_MEM_READ_WRITE, &ints, &desc, NULL, &status)), buffer = counting(24);
	SHOW(ASK(cl_uint, clGetMemObjectInfo, image, CL_MEM_TYPE));
	SHOW(ASK(size_t, clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE));
	SHOW(ASK(size_t, clGetImageInfo, image, CL_IMAGE_WIDTH));
	SHOW(ASK(size_t, clGetImageInfo, image, CL_IMAGE_HEIGHT));
	SHOW(ASK(size_t, clGetImageInfo, image, CL_IMAGE_DEPTH));
	SHOW(ASK(size_t, clGetImageInfo, image, CL_IMAGE_ARRAY_SIZE));
	SHOW(clEnqueueCopyBufferToImage(queue, buffer, image, 0, AT(0, 0, 0), whole, NOW));
	SHOW(clEnqueueFillImage(queue, image, (cl_uint[]){1, 1, 0, 0}, last, AT(2, 1, 1), NOW));
	SHOW(clEnqueueFillImage(queue, image, (cl_uint[]){1, 1, 0, 0}, last, AT(4, 1, 1), NOW));
	SHOW(clEnqueueWriteImage(queue, image, CL_TRUE, AT(3, 0, 0), AT(1, 1, 1), 0, 0, &(int){77}, NOW));
	dump_image("filled", image, whole);
	char *mapped = NEW(clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, AT(2, 0, 0), AT(2, whole[1], whole[2]), &pitch, &slice, NOW, &status));
	*(int *)(mapped + last[1] * (desc.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? slice : pitch) + last[2] * slice) += 1000;
	MUST(clEnqueueUnmapMemObject(queue, image, mapped, NOW));
	SHOW(clEnqueueCopyImageToBuffer(queue, image, buffer, AT(2, 0, 0), AT(2, whole[1], whole[2]), 8, NOW));
	dump("copied out", buffer, 24);
	MUST(clReleaseMemObject(image) | clReleaseMemObject(buffer));
}

static void errors(void) {
	cl_mem buffer = counting(4), image = NEW(clCreateImage2D(context, 0, &ints, 4, 4, 0, NULL, &status));
	cl_mem floats = NEW(clCreateImage2D(context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, 4, 4, 0, NULL, &status));
	int host[4];
	MADE(clCreateImage2D(context, 0, NULL, 4, 4, 0, NULL, &status));
	MADE(clCreateImage(context, 0, &ints, NULL, NULL, &status));
	SHOW(clEnqueueReadImage(queue, buffer, CL_TRUE, AT(0, 0, 0), AT(1, 1, 1), 0, 0, host, NOW));
	SHOW(clEnqueueReadImage(queue, image, CL_TRUE, AT(4, 0, 0), AT(1, 1, 1), 0, 0, host, NOW));
	SHOW(clEnqueueCopyImage(queue, image, floats, AT(0, 0, 0), AT(0, 0, 0), AT(1, 1, 1), NOW));
	cl_image_format formats[256];
	cl_uint count, found = 0;
	MUST(clGetSupportedImageFormats(context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, 256, formats, &count));
	while (count--) {
		found += memcmp(&formats[count], &ints, sizeof ints) == 0;
	}
	SHOW(found);
	MUST(clReleaseMemObject(buffer) | clReleaseMemObject(image) | clReleaseMemObject(floats));
}

static void sampling(void) {
	cl_kernel k = kernel_of(
		"kernel void k(read_only image2d_t in, sampler_t s, write_only image1d_buffer_t out) {\n"
		"  int i = get_global_id(0);\n"
		"  write_imageui(out, i, (uint4)(read_imagef(in, s, (float2)(0.5f + i * 0.5f, 1)).x, 0, 0, 0));\n"
		"}", "k");
	float texels[2][3][4] = {{{0}, {40}}, {{8}, {80}}};
	cl_mem in = NEW(clCreateImage2D(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA, CL_FLOAT}, 2, 2, 48, texels, &status));
	cl_mem buffer = counting(4);
	cl_mem out = NEW(clCreateImage(context, 0, &ints, &(cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, 4, .buffer = buffer}, NULL, &status));
	cl_sampler s = NEW(clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR, &status));
	MUST(clSetKernelArg(k, 0, sizeof in, &in) | clSetKernelArg(k, 1, sizeof s, &s) | clSetKernelArg(k, 2, sizeof out, &out));
	MUST(clEnqueueNDRangeKernel(queue, k, 1, NULL, AT(4, 0, 0), NULL, NOW));
	dump("sampled", buffer, 4);
	MUST(clReleaseKernel(k) | clReleaseSampler(s) | clReleaseMemObject(in) | clReleaseMemObject(out) | clReleaseMemObject(buffer));
}

int main(void) {
	start();
	exercise((cl_image_desc){CL_MEM_OBJECT_IMAGE1D, 4}, AT(4, 1, 1));
	exercise((cl_image_desc){CL_MEM_OBJECT_IMAGE1D_ARRAY, 4, .image_array_size = 3}, AT(4, 3, 1));
	exercise((cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 4, 3}, AT(4, 3, 1));
	exercise((cl_image_desc){CL_MEM_OBJECT_IMAGE2D_ARRAY, 4, 3, .image_array_size = 2}, AT(4, 3, 2));
	exercise((cl_image_desc){CL_MEM_OBJECT_IMAGE3D, 4, 3, 2}, AT(4, 3, 2));
	errors();
	sampling();
	return stop();
}
