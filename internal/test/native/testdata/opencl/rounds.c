// Repeats one kind of work: rounds JOB COUNT.

#include "common.h"

int main(int argc, char **argv) {
	start();
	cl_kernel kernel = kernel_of("kernel void add(global int *v, int n) { v[get_global_id(0)] += n; }", "add");
	cl_mem buffer = counting(64);
	MUST(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
	int values[64] = {0};
	for (int i = 0, count = atoi(argv[2]); i < count; i++) {
		if (!strcmp(argv[1], "query")) {
			ASK(size_t, clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
		} else if (!strcmp(argv[1], "create")) {
			MUST(clReleaseMemObject(NEW(clCreateBuffer(context, 0, sizeof values, NULL, &status))));
		} else {
			cl_event launched;
			MUST(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof values, values, NOW));
			MUST(clSetKernelArg(kernel, 1, sizeof i, &i));
			MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, AT(64, 1, 1), NULL, 0, NULL, &launched));
			MUST(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 1, &launched, NULL));
			MUST(clReleaseEvent(launched));
		}
	}
	MUST(clReleaseMemObject(buffer));
	MUST(clReleaseKernel(kernel));
	return stop();
}
