// The least that a program does: build, launch and read.

#include "common.h"

int main(void) {
	start();
	cl_kernel kernel = kernel_of("kernel void square(global int *v) { int i = get_global_id(0); v[i] *= v[i]; }", "square");
	cl_mem buffer = counting(1024);
	MUST(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
	MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, AT(1024, 1, 1), NULL, NOW));
	dump("squares", buffer, 8);
	MUST(clReleaseMemObject(buffer));
	MUST(clReleaseKernel(kernel));
	return stop();
}
