// Coarse-grained shared virtual memory: a linked list that a kernel follows.

#include "common.h"

typedef struct node {
	struct node *next;
	int value;
} node;

static void release(cl_command_queue on, cl_uint count, void *pointers[], void *name) {
	printf("%s frees %u on its queue: %d\n", (char *)name, count, on == queue);
	clSVMFree(context, pointers[0]);
}

int main(void) {
	start();
	SHOW(ASK(cl_device_svm_capabilities, clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
	SHOW(clSVMAlloc(context, CL_MEM_READ_WRITE, 0, 0));
	SHOW(clSVMAlloc(context, CL_MEM_READ_WRITE, 8, 3));
	SHOW(clSVMAlloc(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 8, 0));
	node *nodes = clSVMAlloc(context, CL_MEM_READ_WRITE, 4 * sizeof *nodes, 0);
	int *sums = clSVMAlloc(context, CL_MEM_READ_WRITE, 16, 64), host[4];
	SHOW((size_t)nodes % 128 + (size_t)sums % 64);

	MUST(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, nodes, 4 * sizeof *nodes, NOW));
	for (int i = 0; i < 4; i++) {
		nodes[i] = (node){i < 3 ? &nodes[i + 1] : NULL, 1 << i};
	}
	MUST(clEnqueueSVMUnmap(queue, nodes, NOW));
	SHOW(clEnqueueSVMMemFill(queue, sums, &(int){100}, 3, 12, NOW));
	SHOW(clEnqueueSVMMemFill(queue, sums, &(int){100}, 4, 16, NOW));

	cl_kernel kernel = kernel_of(
		"typedef struct node { global struct node *next; int value; } node;\n"
		"kernel void sum(global node *nodes, global int *sums) {\n"
		"  for (global node *n = nodes + get_global_id(0); n; n = n->next) sums[get_global_id(0)] += n->value;\n"
		"}", "sum");
	MUST(clSetKernelArgSVMPointer(kernel, 0, nodes + 1));
	MUST(clSetKernelArgSVMPointer(kernel, 1, sums));
	SHOW(clSetKernelArgSVMPointer(kernel, 2, sums));
	SHOW(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof nodes, &nodes));
	MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, AT(3, 1, 1), NULL, NOW));
	cl_event copied;
	MUST(clEnqueueSVMMemcpy(queue, CL_TRUE, host, sums, sizeof host, 0, NULL, &copied));
	print("sums", host, 4);
	SHOW(ASK(cl_command_type, clGetEventInfo, copied, CL_EVENT_COMMAND_TYPE));
	SHOW(clEnqueueSVMMemcpy(queue, CL_TRUE, sums + 1, sums, 8, NOW));
	SHOW(clEnqueueSVMMemcpy(queue, CL_TRUE, NULL, sums, 8, NOW));
	SHOW(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, sums, 0, NOW));

	cl_mem buffer = NEW(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 16, sums, &status));
	SHOW(ASK(cl_bool, clGetMemObjectInfo, buffer, CL_MEM_USES_SVM_POINTER));
	dump("as a buffer", buffer, 4);
	MUST(clReleaseMemObject(buffer) | clReleaseEvent(copied) | clReleaseKernel(kernel));

	MUST(clEnqueueSVMFree(queue, 1, (void *[]){sums}, release, "the callback", NOW));
	MUST(clEnqueueSVMFree(queue, 1, (void *[]){nodes}, NULL, NULL, NOW));
	MUST(clFinish(queue));
	return stop();
}
