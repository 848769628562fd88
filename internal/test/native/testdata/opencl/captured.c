// Launches to capture. The argument says how the program ends: well, or by a crash or a hang.

#include "common.h"

static const char *source =
	"kernel void scale(global int *data, int factor) { data[get_global_id(0)] *= factor; }\n"
	"kernel void spin(volatile global int *flag) { printf(\"spinning\\n\"); while (*flag == 0) {} }\n";

int main(int argc, char **argv) {
	start();
	cl_mem data = counting(4);
	cl_kernel scale = kernel_of(source, "scale"), spin = kernel_of(source, "spin");
	MUST(clSetKernelArg(scale, 0, sizeof data, &data));
	MUST(clSetKernelArg(spin, 0, sizeof data, &data));
	for (int factor = 2; factor < 5; factor++) {
		MUST(clSetKernelArg(scale, 1, sizeof factor, &factor));
		MUST(clEnqueueNDRangeKernel(queue, scale, 1, AT(1, 0, 0), AT(3, 1, 1), NULL, NOW));
	}
	if (strcmp(argv[1], "hang") == 0) {
		MUST(clEnqueueNDRangeKernel(queue, spin, 1, NULL, AT(1, 1, 1), NULL, NOW));
	}
	if (strcmp(argv[1], "crash-at-once") != 0) {
		MUST(clFinish(queue));
	}
	if (strncmp(argv[1], "crash", 5) == 0) {
		abort();
	}
	MUST(clReleaseKernel(scale));
	MUST(clReleaseKernel(spin));
	MUST(clReleaseMemObject(data));
	return stop();
}
