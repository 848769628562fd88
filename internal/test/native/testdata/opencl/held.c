// Runs a kernel whose last work-group waits until standard input has ended.

#include "common.h"
#include <CL/cl_ext.h>
#include <pthread.h>

static void *release(void *flag) {
	while (getchar() != EOF) {
	}
	*(volatile int *)flag = 1;
	return NULL;
}

int main(void) {
	start();
	cl_kernel kernel = kernel_of("kernel void held(global volatile int *flag) { while (get_group_id(0) == 3 && !*flag) {} }", "held");
	clHostMemAllocINTEL_fn allocate = clGetExtensionFunctionAddressForPlatform(platform, "clHostMemAllocINTEL");
	clMemFreeINTEL_fn deallocate = clGetExtensionFunctionAddressForPlatform(platform, "clMemFreeINTEL");
	int *flag = NEW(allocate(context, NULL, sizeof *flag, 0, &status));
	*flag = 0;
	pthread_t releaser;
	pthread_create(&releaser, NULL, release, flag);
	printf("Solving... ");
	fflush(stdout);
	MUST(clSetKernelArgSVMPointer(kernel, 0, flag));
	MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, AT(1024, 1, 1), AT(256, 1, 1), NOW));
	MUST(clFinish(queue));
	printf("done\n");
	pthread_join(releaser, NULL);
	MUST(deallocate(context, flag));
	MUST(clReleaseKernel(kernel));
	return stop();
}
