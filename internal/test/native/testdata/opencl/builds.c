// Options, languages, binaries and the inputs of a link, as the specification has them.
// The argument is a folder whose name has a space, with "value.h" in it.

#include "common.h"

static char log[1 << 14];

static cl_int build(const char *source, const char *options) {
	cl_program program = from_source(source);
	cl_int result = clBuildProgram(program, 0, NULL, options, NULL, NULL);
	MUST(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL) | clReleaseProgram(program));
	return result;
}

#define EXPECT(want, got) expect(want, got, __LINE__)
static void expect(long want, long got, int line) {
	if (want != got) {
		printf("line %d: want %ld, got %ld\n%s\n", line, want, got, log);
	}
}

static void options(const char *folder) {
	const char *three = "#if V != 3\n#error\n#endif\n";
	EXPECT(0, build(three, "-D V=\"1 + 2\""));
	EXPECT(0, build(three, "\t-D \"V=1 + 2\"\n-w "));
	EXPECT(0, build(three, "-DV=\"3\""));
	EXPECT(0, build(three, "-DV=1\\ +\\ 2"));
	EXPECT(0, build(three, "-DV='\\3'"));
	EXPECT(0, build("constant char s[] = V; constant int fits[sizeof s == 4 ? 1 : -1] = {0};", "-DV=\"\\\"a b\\\"\""));
	EXPECT(0, build("kernel void k(global uint *p) { *p = x + data + T; }", "-Dx=1 -Ddata=2 -DT=3"));
	EXPECT(CL_INVALID_BUILD_OPTIONS, build(three, "-D V=\"3"));
	EXPECT(CL_INVALID_BUILD_OPTIONS, build(three, "-D"));
	const char *forms[] = {"-I \"%s\"", "-I\"%s\"", "\"-I%s\""};
	for (int i = 0; i < 3; i++) {
		char option[4096];
		snprintf(option, sizeof option, forms[i], folder);
		EXPECT(0, build("#include <value.h>\n#if V != 3\n#error\n#endif", option));
	}
}

static void languages(void) {
	const char *later = "kernel void k(global int *p) { *p = work_group_reduce_add(1); }";
	EXPECT(CL_BUILD_PROGRAM_FAILURE, build(later, NULL));
	EXPECT(1, strstr(log, "-cl-std=CL3.0") != NULL);
	EXPECT(0, build(later, "-cl-std=CL1.2 -cl-std=CL3.0"));
	EXPECT(CL_BUILD_PROGRAM_FAILURE, build("kernel void k() { typo; }", NULL));
	EXPECT(0, strstr(log, "-cl-std") != NULL);
	EXPECT(0, build("", NULL));
	EXPECT(0, build("", "-cl-std=CL1.1 -Werror"));
	EXPECT(0, build("template <class T> T f(T x) { return x; } kernel void k(global int *p) { *p = f(1); }", "-cl-std=CLC++ -Werror"));
}

static cl_program object(const char *source) {
	cl_program program = from_source(source);
	MUST(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
	return program;
}

static cl_program link(const char *options, cl_program a, cl_program b) {
	return clLinkProgram(context, 0, NULL, options, 2, (cl_program[]){a, b}, NULL, NULL, &status);
}

// reload returns a program made from another's binary, which must be of a type.
static cl_program reload(cl_program program, cl_program_binary_type type) {
	size_t size = ASK(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
	const unsigned char *binary = malloc(size);
	MUST(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
	cl_program copy = NEW(clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &status));
	EXPECT(type, ASK(cl_program_binary_type, clGetProgramBuildInfo, copy, device, CL_PROGRAM_BINARY_TYPE));
	return copy;
}

static void attributes(cl_program program, const char *want) {
	cl_kernel kernel = NEW(clCreateKernel(program, "k", &status));
	MUST(clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, sizeof log, log, NULL) | clReleaseKernel(kernel));
	EXPECT(0, strcmp(want, log));
}

static void links(void) {
	cl_program empty = object(""), uncompiled = from_source("");
	cl_program caller = object(
		"#define HINT(n) __attribute__((work_group_size_hint(n,1,1)))\n"
		"int f(void); __attribute__(( vec_type_hint(uint4) )) kernel HINT(4) void k(global int *p) { *p = f(); }");
	cl_program callee = object("int f(void) { return 1; }");
	cl_program whole = NEW(link(NULL, caller, callee)), library = NEW(link("-create-library -enable-link-options", callee, empty));
	attributes(whole, "vec_type_hint(uint4) work_group_size_hint(4,1,1)");

	cl_program stored[] = {
		reload(caller, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT), reload(library, CL_PROGRAM_BINARY_TYPE_LIBRARY),
		reload(whole, CL_PROGRAM_BINARY_TYPE_EXECUTABLE),
	};
	cl_program again = NEW(link(NULL, stored[0], stored[1]));
	attributes(again, "");
	cl_program unfit[] = {whole, stored[2], uncompiled};
	for (int i = 0; i < 3; i++) {
		EXPECT(0, (long)link(NULL, empty, unfit[i]));
		EXPECT(CL_INVALID_OPERATION, status);
	}
	link("-enable-link-options", caller, callee);
	EXPECT(CL_INVALID_LINKER_OPTIONS, status);
	cl_program all[] = {empty, uncompiled, caller, callee, whole, library, stored[0], stored[1], stored[2], again};
	for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
		MUST(clReleaseProgram(all[i]));
	}
}

int main(int argc, char **argv) {
	start();
	options(argv[1]);
	languages();
	links();
	return stop();
}
