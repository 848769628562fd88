// What the OpenCL programs share. They print what any conforming driver would.

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_int status;

#define SHOW(value) printf("%s = %ld\n", #value, (long)(value))
// MADE shows whether a call that is given &status made something, and the status.
#define MADE(call) (status = 1, printf("%s: %s", #call, (call) ? "made" : "null"), printf(", %d\n", status))
#define MUST(call) must(call, __LINE__)
#define NEW(call) ({ __auto_type made = (call); MUST(status); made; })
// ASK gives the answer of a query.
#define ASK(type, query, ...) ({ type answer; MUST(query(__VA_ARGS__, sizeof answer, &answer, NULL)); answer; })
#define SAY(query, ...) ({ char answer[4096]; MUST(query(__VA_ARGS__, sizeof answer, answer, NULL)); printf("%s = \"%s\"\n", #__VA_ARGS__, answer); })
#define AT(x, y, z) ((size_t[]){x, y, z})
#define NOW 0, NULL, NULL

static void must(cl_int result, int line) {
	if (result != CL_SUCCESS) {
		printf("line %d: %d\n", line, result);
		exit(1);
	}
}

static void start(void) {
	setvbuf(stdout, NULL, _IOLBF, 0);
	MUST(clGetPlatformIDs(1, &platform, NULL));
	MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
	context = NEW(clCreateContext(NULL, 1, &device, NULL, NULL, &status));
	queue = NEW(clCreateCommandQueue(context, device, 0, &status));
}

static int stop(void) {
	MUST(clReleaseCommandQueue(queue));
	MUST(clReleaseContext(context));
	return 0;
}

static cl_program from_source(const char *source) { return NEW(clCreateProgramWithSource(context, 1, &source, NULL, &status)); }

static cl_kernel kernel_of(const char *source, const char *name) {
	cl_program program = from_source(source);
	MUST(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	cl_kernel kernel = NEW(clCreateKernel(program, name, &status));
	MUST(clReleaseProgram(program));
	return kernel;
}

// counting makes a buffer of the ints from 0 up.
static cl_mem counting(int count) {
	int values[count];
	for (int i = 0; i < count; i++) {
		values[i] = i;
	}
	return NEW(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &status));
}

static void print(const char *name, const int *values, int count) {
	printf("%s:", name);
	for (int i = 0; i < count; i++) {
		printf(" %d", values[i]);
	}
	printf("\n");
}

static void dump(const char *name, cl_mem buffer, int count) {
	int values[count];
	MUST(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, NOW));
	print(name, values, count);
}
