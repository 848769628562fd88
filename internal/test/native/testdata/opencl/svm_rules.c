// Uses coarse-grained SVM by the rules, or with the one mistake that its argument names.

#include "common.h"

int main(int count, char **arguments) {
	const char *mistake = count > 1 ? arguments[1] : "";
#define MAKES(name) !strcmp(mistake, name)
	start();
	volatile int *value = clSVMAlloc(context, CL_MEM_READ_WRITE, sizeof *value, 0);
	volatile int **table = clSVMAlloc(context, CL_MEM_READ_WRITE, sizeof *table, 0);
	if (MAKES("unmapped_write")) {
		*value = 1; // unmapped_write
	}
	MUST(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, (void *)value, sizeof *value, NOW));
	MUST(clEnqueueSVMMap(queue, !MAKES("map_not_awaited"), CL_MAP_WRITE, table, sizeof *table, NOW));
	// An unmap that cannot start yet leaves the mapping to the host.
	cl_event filled = NEW(clCreateUserEvent(context, &status));
	*table = NULL; // map_not_awaited
	MUST(clEnqueueSVMUnmap(queue, table, 1, &filled, NULL));
	*value = 41;
	*table = value;
	MUST(clSetUserEventStatus(filled, CL_COMPLETE));
	MUST(clReleaseEvent(filled));
	if (MAKES("late_write")) {
		MUST(clFinish(queue));
		*table = value; // late_write
	}
	if (!MAKES("still_mapped")) {
		MUST(clEnqueueSVMUnmap(queue, (void *)value, NOW));
	}

	cl_kernel kernel = kernel_of("typedef struct { global int *to; } link;\nkernel void bump(global link *table) { ++*table->to; }", "bump");
	MUST(clSetKernelArgSVMPointer(kernel, 0, table));
	if (!MAKES("undeclared")) {
		MUST(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof value, &value));
	}
	MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, AT(1, 1, 1), NULL, NOW)); // still_mapped // undeclared
	if (!MAKES("early_free")) {
		MUST(clFinish(queue));
	}
	clSVMFree(context, table); // early_free
	MUST(clFinish(queue));
	if (!MAKES("unmapped_read")) {
		MUST(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, (void *)value, sizeof *value, NOW));
	}
	SHOW(*value); // unmapped_read
	MUST(clEnqueueSVMUnmap(queue, (void *)value, NOW));
	if (!MAKES("free_under_unmap")) {
		MUST(clFinish(queue));
	}
	clSVMFree(context, (void *)value); // free_under_unmap
	MUST(clReleaseKernel(kernel));
	return stop();
}
