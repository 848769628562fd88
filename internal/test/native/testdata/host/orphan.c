// Overruns a buffer. With an argument it first becomes a daemon, and waits for its parents to be gone.

#include "../opencl/common.h"
#include <unistd.h>

int main(int argc, char **argv) {
	if (argc > 1) {
		if (fork() != 0 || setsid() < 0 || fork() != 0) {
			return 0;
		}
		for (int fd = 0; fd < 1024; fd++) {
			close(fd);
		}
		usleep(300 * 1000);
	}
	start();
	cl_kernel kernel = kernel_of("kernel void fill(global int *v) { v[get_global_id(0)] = 1; }", "fill");
	cl_mem buffer = counting(16);
	MUST(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
	MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, AT(17, 1, 1), NULL, NOW));
	clFinish(queue);
	MUST(clReleaseMemObject(buffer));
	MUST(clReleaseKernel(kernel));
	return stop();
}
