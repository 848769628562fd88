// Runs a kernel whose last work-group waits until standard input has ended.

#include "common.h"
#include <CL/cl_ext.h>
#include <pthread.h>

static void *release(void *flag) {
	while (getchar() != EOF) {
	}
	__atomic_store_n((int *)flag, 1, __ATOMIC_RELAXED);
	return NULL;
}

int main(void) {
	start();
	// A kernel that polls the host in this way has no step budget.
	cl_program program = from_source("kernel void held(global atomic_int *flag) {"
	                                 "  while (get_group_id(0) == 3 && get_local_id(0) == 0 &&"
	                                 "         !atomic_load_explicit(flag, memory_order_relaxed, memory_scope_all_svm_devices)) {}"
	                                 "}");
	MUST(clBuildProgram(program, 0, NULL, "-cl-std=CL2.0", NULL, NULL));
	cl_kernel kernel = NEW(clCreateKernel(program, "held", &status));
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
	MUST(clReleaseProgram(program));
	return stop();
}
