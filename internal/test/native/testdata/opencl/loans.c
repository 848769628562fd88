// Lends memory to the device, and takes it back in ways that need no call that waits.

#include "common.h"

static int freed;

static void free_heap(cl_mem buffer, void *memory) {
	freed += *(int *)memory == 2;
	*(volatile int *)memory = 0;
	free(memory);
}

static void free_svm(cl_mem buffer, void *memory) {
	freed++;
	clSVMFree(context, memory);
}

// Launches a kernel on a buffer that frees its memory when it dies. The last to let go of the buffer
// is the kernel if that is held back, and otherwise may be the host.
static void lend(cl_program program, void *memory, void (*gone)(cl_mem, void *), int held) {
	cl_mem buffer = NEW(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof(int), memory, &status));
	cl_event go = NEW(clCreateUserEvent(context, &status));
	cl_kernel kernel = NEW(clCreateKernel(program, "set", &status));
	MUST(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
	MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, AT(1, 1, 1), NULL, held, held ? &go : NULL, NULL));
	MUST(clSetMemObjectDestructorCallback(buffer, gone, memory));
	MUST(clReleaseKernel(kernel));
	MUST(clReleaseMemObject(buffer));
	MUST(clSetUserEventStatus(go, CL_COMPLETE));
	MUST(clReleaseEvent(go));
	MUST(clFinish(queue));
}

int main(void) {
	start();
	// The kernel is given host memory, and so does its work ahead of the schedule, after the unmap's.
	int sum = 1;
	cl_mem buffer = NEW(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof sum, &sum, &status));
	cl_kernel add = kernel_of("kernel void add(global int *p) { *p += 1; }\nkernel void set(global int *p) { *p = 2; }", "add");
	MUST(clSetKernelArg(add, 0, sizeof buffer, &buffer));
	int *mapped = NEW(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, sizeof sum, NOW, &status));
	*mapped = 2;
	MUST(clEnqueueUnmapMemObject(queue, buffer, mapped, NOW));
	MUST(clEnqueueNDRangeKernel(queue, add, 1, NULL, AT(1, 1, 1), NULL, NOW));
	MUST(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof sum, &sum, NOW));
	SHOW(sum);

	cl_program program = ASK(cl_program, clGetKernelInfo, add, CL_KERNEL_PROGRAM);
	for (int held = 0; held < 2; held++) {
		lend(program, calloc(1, sizeof(int)), free_heap, held);
		lend(program, clSVMAlloc(context, CL_MEM_READ_WRITE, sizeof(int), 0), free_svm, held);
	}
	SHOW(freed);
	MUST(clReleaseKernel(add));
	MUST(clReleaseMemObject(buffer));
	return stop();
}
