// Tries the one thing that its argument names, which urmock does not model.

#include "common.h"

static void build(const char *body, const char *options) {
	char source[256];
	snprintf(source, sizeof source, "kernel void k(global uint *p) { %s; }", body);
	cl_program program = from_source(source);
	status = clBuildProgram(program, 0, NULL, options, NULL, NULL);
	MUST(clReleaseProgram(program));
}

int main(int argc, char **argv) {
#define TRIES(name) (strcmp(argv[1], name) == 0)
	start();
	if (TRIES("function")) {
		status = clGetExtensionFunctionAddressForPlatform(platform, "clTerminateContextKHR") == NULL;
	} else if (TRIES("pipe")) {
		clCreatePipe(context, 0, 4, 4, NULL, &status);
	} else if (TRIES("native kernel")) {
		status = clEnqueueNativeKernel(queue, free, NULL, 0, 0, NULL, NULL, NOW);
	} else if (TRIES("fine grain")) {
		status = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 4, 0) == NULL;
	} else if (TRIES("property")) {
		const cl_queue_properties high_priority[] = {0x1096, 1, 0};
		clCreateCommandQueueWithProperties(context, device, high_priority, &status);
	} else if (TRIES("image")) {
		clCreateImage(context, 0, &(cl_image_format){CL_DEPTH, CL_FLOAT}, &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 4, 4}, NULL, &status);
	} else if (TRIES("vendor's built-in")) {
		build("*p = intel_sub_group_block_read_us((global ushort *)p)", NULL);
	} else if (TRIES("built-in")) {
		build("*p = sub_group_rotate(*p, 1)", "-cl-std=CL3.0");
	} else if (TRIES("typo")) {
		build("*p = typo(1)", NULL);
	}
	puts(status ? "refused" : "done");
	return stop();
}
