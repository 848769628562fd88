// Building, compiling and linking; kernels, their arguments and their launches.

#include "common.h"

#define BUILD(type, program, name) ASK(type, clGetProgramBuildInfo, program, device, CL_PROGRAM_##name)

static void built(cl_program program, void *flag) { *(int *)flag = 1; }

static int logged(cl_program program, const char *words) {
	static char log[1 << 16];
	MUST(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
	return strstr(log, words) != NULL;
}

static void run(const char *title, cl_program program) {
	cl_kernel kernel = NEW(clCreateKernel(program, "k", &status));
	cl_mem buffer = counting(4);
	MUST(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
	MUST(clEnqueueNDRangeKernel(queue, kernel, 1, AT(1, 0, 0), AT(3, 0, 0), NULL, NOW));
	MUST(clReleaseKernel(kernel));
	dump(title, buffer, 4);
	MUST(clReleaseMemObject(buffer));
}

static void builds(void) {
	cl_program p = from_source("kernel void k(global int *v) { v[get_global_id(0)] *= FACTOR; }");
	SHOW(BUILD(cl_int, p, BUILD_STATUS));
	MADE(clCreateKernel(p, "k", &status));
	SHOW(clBuildProgram(p, 0, NULL, "--no-such-option", NULL, NULL));
	SHOW(clBuildProgram(p, 0, NULL, NULL, NULL, NULL));
	SHOW(BUILD(cl_int, p, BUILD_STATUS));
	SHOW(logged(p, "undeclared identifier 'FACTOR'"));
	int told = 0;
	SHOW(clBuildProgram(p, 1, &device, "-D FACTOR=3 -cl-mad-enable", built, &told));
	SHOW(told);
	SHOW(BUILD(cl_uint, p, BINARY_TYPE));
	SAY(clGetProgramBuildInfo, p, device, CL_PROGRAM_BUILD_OPTIONS);
	SAY(clGetProgramInfo, p, CL_PROGRAM_SOURCE);
	SAY(clGetProgramInfo, p, CL_PROGRAM_KERNEL_NAMES);
	MADE(clCreateKernel(p, "other", &status));
	cl_kernel kernel;
	MUST(clCreateKernelsInProgram(p, 1, &kernel, NULL));
	SHOW(clBuildProgram(p, 0, NULL, "-DFACTOR=5", NULL, NULL));
	MUST(clReleaseKernel(kernel));
	run("times three", p);

	size_t size = ASK(size_t, clGetProgramInfo, p, CL_PROGRAM_BINARY_SIZES);
	const unsigned char *binary = malloc(size), *junk = (const unsigned char *)"this is no binary of any driver's";
	MUST(clGetProgramInfo(p, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
	cl_program copy = NEW(clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &status));
	MUST(clBuildProgram(copy, 0, NULL, NULL, NULL, NULL));
	run("from its binary", copy);
	MADE(clCreateProgramWithBinary(context, 1, &device, AT(32, 0, 0), &junk, NULL, &status));
	MUST(clReleaseProgram(p) | clReleaseProgram(copy));

	p = from_source("#warning look here\nkernel void k(global int *v) { v[get_global_id(0)] += TERM; }");
	MUST(clBuildProgram(p, 0, NULL, "-DTERM=10", NULL, NULL) | clBuildProgram(p, 0, NULL, "-DTERM=20", NULL, NULL));
	run("built again", p);
	SHOW(logged(p, "look here"));
	SHOW(clBuildProgram(p, 0, NULL, "-DTERM=1 -Werror", NULL, NULL));
	MUST(clReleaseProgram(p));
}

static void links(void) {
	cl_program header = from_source("int twice(int);");
	cl_program parts[] = {
		from_source("#include \"lib/twice.h\"\nkernel void k(global int *v) { int i = get_global_id(0); v[i] = twice(v[i]); }"),
		from_source("int twice(int x) { return 2 * x; }"),
	};
	MUST(clCompileProgram(parts[0], 0, NULL, NULL, 1, &header, (const char *[]){"lib/twice.h"}, NULL, NULL));
	MUST(clCompileProgram(parts[1], 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
	SHOW(BUILD(cl_uint, parts[1], BINARY_TYPE));
	cl_program library = NEW(clLinkProgram(context, 0, NULL, "-create-library", 1, parts + 1, NULL, NULL, &status));
	SHOW(BUILD(cl_uint, library, BINARY_TYPE));
	cl_program whole = NEW(clLinkProgram(context, 0, NULL, NULL, 2, (cl_program[]){parts[0], library}, NULL, NULL, &status));
	run("linked", whole);
	MUST(clReleaseProgram(header) | clReleaseProgram(parts[0]) | clReleaseProgram(parts[1]) | clReleaseProgram(library) | clReleaseProgram(whole));
}

static void arguments(void) {
	cl_program p = from_source(
		"typedef struct { int add; float scale; } pair;\n"
		"__attribute__((reqd_work_group_size(4, 1, 1)))\n"
		"kernel void k(global int *restrict v, constant int *table, local int *scratch, pair by, int2 ends) {\n"
		"  int i = get_local_id(0);\n"
		"  scratch[i] = v[get_global_id(0)];\n"
		"  barrier(CLK_LOCAL_MEM_FENCE);\n"
		"  v[get_global_id(0)] = scratch[3 - i] * by.scale + by.add + table[i] + ends.y;\n"
		"  if (get_global_id(0) == 0) printf(\"hello %d\\n\", ends.x);\n"
		"}");
	MUST(clBuildProgram(p, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
	cl_kernel k = NEW(clCreateKernel(p, "k", &status));
	for (cl_uint i = 0; i < ASK(cl_uint, clGetKernelInfo, k, CL_KERNEL_NUM_ARGS); i++) {
		SAY(clGetKernelArgInfo, k, i, CL_KERNEL_ARG_NAME);
		SAY(clGetKernelArgInfo, k, i, CL_KERNEL_ARG_TYPE_NAME);
		SHOW(ASK(cl_uint, clGetKernelArgInfo, k, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER));
		SHOW(ASK(cl_uint, clGetKernelArgInfo, k, i, CL_KERNEL_ARG_ACCESS_QUALIFIER));
		SHOW(ASK(cl_ulong, clGetKernelArgInfo, k, i, CL_KERNEL_ARG_TYPE_QUALIFIER));
	}
	SHOW(ASK(cl_program, clGetKernelInfo, k, CL_KERNEL_PROGRAM) == p);
	cl_mem v = counting(8), table = counting(4);
	SHOW(clSetKernelArg(k, 5, sizeof v, &v));
	SHOW(clSetKernelArg(k, 0, 4, &v));
	SHOW(clSetKernelArg(k, 2, 16, &v));
	SHOW(clSetKernelArg(k, 2, 0, NULL));
	SHOW(clSetKernelArg(k, 4, 8, NULL));
	SHOW(clSetKernelArg(k, 4, 4, &v));
	SHOW(clEnqueueNDRangeKernel(queue, k, 1, NULL, AT(8, 0, 0), AT(4, 0, 0), NOW));
	MUST(clSetKernelArg(k, 0, sizeof v, &v) | clSetKernelArg(k, 1, sizeof table, &table) | clSetKernelArg(k, 2, 16, NULL));
	MUST(clSetKernelArg(k, 3, 8, &(struct { int add; float scale; }){100, 2}) | clSetKernelArg(k, 4, 8, (int[]){5, 1000}));
	SHOW(ASK(cl_ulong, clGetKernelWorkGroupInfo, k, NULL, CL_KERNEL_LOCAL_MEM_SIZE));
	SHOW(clEnqueueNDRangeKernel(queue, k, 0, NULL, AT(8, 0, 0), AT(4, 0, 0), NOW));
	SHOW(clEnqueueNDRangeKernel(queue, k, 4, NULL, AT(8, 0, 0), AT(4, 0, 0), NOW));
	SHOW(clEnqueueNDRangeKernel(queue, k, 1, NULL, AT(8, 0, 0), AT(2, 0, 0), NOW));
	SHOW(clEnqueueNDRangeKernel(queue, k, 1, NULL, AT(6, 0, 0), AT(4, 0, 0), NOW));
	SHOW(clEnqueueNDRangeKernel(queue, k, 1, NULL, AT(0, 0, 0), AT(4, 0, 0), NOW));
	cl_kernel clone = NEW(clCloneKernel(k, &status));
	MUST(clSetKernelArg(k, 4, 8, (int[]){0, 0}));
	MUST(clEnqueueNDRangeKernel(queue, clone, 1, NULL, AT(8, 0, 0), AT(4, 0, 0), NOW));
	dump("the clone's", v, 8);
	MUST(clReleaseKernel(k) | clReleaseKernel(clone) | clReleaseProgram(p) | clReleaseMemObject(v) | clReleaseMemObject(table));
}

// Portable source takes the branch that the device can run.
static void macros(void) {
	cl_program program = from_source(
		"#if defined(cl_amd_media_ops) || defined(cl_khr_gl_msaa_sharing) || defined(__opencl_c_device_enqueue)\n"
		"#error\n"
		"#endif\n"
		"kernel void k(void) {}");
	SHOW(clBuildProgram(program, 0, NULL, "-cl-std=CL1.2", NULL, NULL));
	SHOW(clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
	MUST(clReleaseProgram(program));
}

int main(void) {
	start();
	macros();
	builds();
	links();
	arguments();
	return stop();
}
