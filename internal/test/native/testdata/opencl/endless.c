// Launches a kernel that never ends.

#include "common.h"

int main(void) {
	start();
	cl_kernel kernel = kernel_of("kernel void endless(global int *v) { while (v[0] == 0) v[1]++; }", "endless");
	cl_mem buffer = counting(2);
	MUST(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
	MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, AT(1, 1, 1), NULL, NOW));
	dump("counts", buffer, 2);
	return stop();
}
