// Planted defects. The argument picks one.

#include "common.h"

int main(int argc, char **argv) {
	start();
	cl_mem buffer = counting(4);
	if (strcmp(argv[1], "leak") == 0) {
		clCreateBuffer(context, 0, 64, NULL, &status);
	} else if (strcmp(argv[1], "leak-and-exit") == 0) {
		clCreateBuffer(context, 0, 32, NULL, &status);
		MUST(clReleaseMemObject(buffer));
		exit(stop());
	} else if (strcmp(argv[1], "queue-race") == 0) {
		cl_command_queue other = NEW(clCreateCommandQueue(context, device, 0, &status));
		MUST(clEnqueueFillBuffer(queue, buffer, &(int){1}, 4, 0, 16, NOW));
		MUST(clEnqueueFillBuffer(other, buffer, &(int){2}, 4, 0, 16, NOW));
		MUST(clFinish(queue) | clFinish(other) | clReleaseCommandQueue(other));
	} else if (strcmp(argv[1], "kernel-race") == 0) {
		cl_kernel kernel = kernel_of("kernel void k(global int *v) {\n v[0] += get_global_id(0);\n}", "k");
		MUST(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
		MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, AT(4, 0, 0), NULL, NOW));
		MUST(clFinish(queue) | clReleaseKernel(kernel));
	} else if (strcmp(argv[1], "double-free") == 0) {
		MUST(clReleaseMemObject(buffer));
		return clReleaseMemObject(buffer) != CL_INVALID_MEM_OBJECT;
	}
	MUST(clReleaseMemObject(buffer));
	return stop();
}
