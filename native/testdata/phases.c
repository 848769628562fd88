// Allocates a buffer in each of the phases that its arguments name, and marks each phase. It
// never releases its context.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  void (*mark)(const char *) = dlsym(dlopen(getenv("URMOCK_LIBRARY"), RTLD_NOW), "urmock_mark");
  mark("start");
  if (argc == 1)
    return 0;
  cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU, NULL, NULL, NULL);
  for (int i = 1; i < argc; i++) {
    mark(argv[i]);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, i, NULL, NULL);
    printf("%s %s\n", argv[i], buffer ? "ok" : "failed");
    if (buffer)
      clReleaseMemObject(buffer);
  }
}
