// Buffers, sub-buffers, their commands and their errors.

#include "common.h"

static void gone(cl_mem buffer, void *name) { puts(name); }

static void creation(void) {
	int host[4];
	MADE(clCreateBuffer(context, 0, 0, NULL, &status));
	MADE(clCreateBuffer(context, 0, -2, NULL, &status));
	MADE(clCreateBuffer(context, 0, 16, host, &status));
	MADE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 16, NULL, &status));
	MADE(clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 16, NULL, &status));
	MADE(clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 16, host, &status));
	MADE(clCreateBuffer(context, CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 16, NULL, &status));
	MADE(clCreateBufferWithProperties(context, (cl_mem_properties[]){0x7777, 1, 0}, 0, 16, NULL, &status));

	cl_mem closed = NEW(clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 16, NULL, &status));
	SHOW(ASK(cl_mem_flags, clGetMemObjectInfo, closed, CL_MEM_FLAGS));
	SHOW(ASK(cl_uint, clGetMemObjectInfo, closed, CL_MEM_TYPE));
	SHOW(clEnqueueReadBuffer(queue, closed, CL_TRUE, 0, 16, host, NOW));
	SHOW(clEnqueueWriteBuffer(queue, closed, CL_TRUE, 0, 16, host, NOW));
	MADE(clEnqueueMapBuffer(queue, closed, CL_TRUE, CL_MAP_READ, 0, 16, NOW, &status));
	MADE(clCreateSubBuffer(closed, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, AT(0, 8, 0), &status));
	MUST(clSetMemObjectDestructorCallback(closed, gone, "set first"));
	MUST(clSetMemObjectDestructorCallback(closed, gone, "set second"));
	SHOW(clRetainMemObject(closed) + ASK(cl_uint, clGetMemObjectInfo, closed, CL_MEM_REFERENCE_COUNT));
	SHOW(clReleaseMemObject(closed));
	SHOW(clReleaseMemObject(closed));
}

static void transfers(void) {
	cl_mem a = counting(16), b = counting(16);
	int host[16] = {0}, pattern[] = {7, 8};
	SHOW(clEnqueueReadBuffer(queue, a, CL_TRUE, 60, 8, host, NOW));
	SHOW(clEnqueueReadBuffer(queue, a, CL_TRUE, 0, 8, NULL, NOW));
	SHOW(clEnqueueReadBuffer(queue, NULL, CL_TRUE, 0, 8, host, NOW));
	SHOW(clEnqueueFillBuffer(queue, a, pattern, 3, 0, 12, NOW));
	SHOW(clEnqueueFillBuffer(queue, a, pattern, 8, 4, 16, NOW));
	SHOW(clEnqueueFillBuffer(queue, a, pattern, 8, 8, 16, NOW));
	pattern[0] = -1;
	SHOW(clEnqueueReadBuffer(queue, a, CL_TRUE, 8, 0, host, NOW));
	SHOW(clEnqueueWriteBuffer(queue, a, CL_FALSE, 8, 0, host, NOW));
	SHOW(clEnqueueFillBuffer(queue, a, pattern, 8, 8, 0, NOW));
	MADE(clEnqueueMapBuffer(queue, a, CL_TRUE, CL_MAP_READ, 0, 0, NOW, &status));
	SHOW(clEnqueueCopyBuffer(queue, a, a, 0, 4, 8, NOW));
	SHOW(clEnqueueCopyBuffer(queue, a, a, 8, 56, 8, NOW));
	SHOW(clEnqueueCopyBuffer(queue, a, b, 8, 60, 8, NOW));
	dump("filled and copied", a, 16);
	SHOW(clEnqueueCopyBufferRect(queue, b, b, AT(0, 0, 0), AT(4, 1, 0), AT(8, 2, 1), 16, 0, 16, 0, NOW));
	SHOW(clEnqueueCopyBufferRect(queue, b, b, AT(0, 0, 0), AT(8, 1, 0), AT(8, 2, 1), 16, 0, 16, 0, NOW));
	SHOW(clEnqueueReadBufferRect(queue, b, CL_TRUE, AT(8, 1, 0), AT(4, 0, 0), AT(8, 3, 1), 16, 0, 12, 0, host, NOW));
	SHOW(clEnqueueReadBufferRect(queue, b, CL_TRUE, AT(8, 3, 0), AT(0, 0, 0), AT(8, 3, 1), 16, 0, 0, 0, host, NOW));
	SHOW(clEnqueueWriteBufferRect(queue, a, CL_TRUE, AT(0, 0, 0), AT(0, 0, 0), AT(4, 4, 1), 16, 0, 8, 0, host, NOW));
	SHOW(clEnqueueMigrateMemObjects(queue, 1, &a, CL_MIGRATE_MEM_OBJECT_HOST, NOW));
	print("rectangle", host, 16);
	dump("column", a, 16);

	cl_context other = NEW(clCreateContext(NULL, 1, &device, NULL, NULL, &status));
	cl_mem foreign = NEW(clCreateBuffer(other, 0, 16, NULL, &status));
	SHOW(clEnqueueCopyBuffer(queue, a, foreign, 0, 0, 8, NOW));
	MUST(clReleaseMemObject(foreign) | clReleaseContext(other) | clReleaseMemObject(a) | clReleaseMemObject(b));
}

static void parts_and_maps(void) {
	_Alignas(128) static int host[64];
	cl_mem whole = NEW(clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, sizeof host, host, &status));
	MADE(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, AT(4, 8, 0), &status));
	MADE(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, AT(128, 256, 0), &status));
	MADE(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, AT(128, 0, 0), &status));
	cl_mem part = NEW(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, AT(128, 16, 0), &status));
	MADE(clCreateSubBuffer(part, 0, CL_BUFFER_CREATE_TYPE_REGION, AT(0, 8, 0), &status));
	SHOW(ASK(cl_mem, clGetMemObjectInfo, part, CL_MEM_ASSOCIATED_MEMOBJECT) == whole);
	SHOW(ASK(size_t, clGetMemObjectInfo, part, CL_MEM_OFFSET));
	SHOW(ASK(int *, clGetMemObjectInfo, part, CL_MEM_HOST_PTR) - host);
	SHOW(clEnqueueCopyBuffer(queue, whole, part, 132, 0, 8, NOW));
	int *mapped = NEW(clEnqueueMapBuffer(queue, part, CL_TRUE, CL_MAP_WRITE, 4, 8, NOW, &status));
	SHOW(mapped - host);
	MUST(clEnqueueUnmapMemObject(queue, part, mapped, NOW));

	cl_mem plain = counting(4);
	mapped = NEW(clEnqueueMapBuffer(queue, plain, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 4, 8, NOW, &status));
	mapped[1] += 40;
	SHOW(ASK(cl_uint, clGetMemObjectInfo, plain, CL_MEM_MAP_COUNT));
	SHOW(clEnqueueUnmapMemObject(queue, plain, host, NOW));
	SHOW(clEnqueueUnmapMemObject(queue, plain, mapped, NOW));
	dump("mapped", plain, 4);
	MUST(clReleaseMemObject(whole) | clReleaseMemObject(part) | clReleaseMemObject(plain));
}

int main(void) {
	start();
	creation();
	transfers();
	parts_and_maps();
	return stop();
}
