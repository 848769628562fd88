// Runs kernels on PoCL: host SOURCE RESULTS < COMMANDS
//
// A command is a line, followed by SIZE bytes if it has a SIZE. Numbers are OpenCL's.
//   kernel NAME
//   buffer SIZE
//   image TYPE ORDER CHANNELS WIDTH HEIGHT DEPTH LAYERS SIZE
//   sampler NORMALIZED ADDRESSING FILTER
//   run ITEMS
// After a run, each buffer and image is appended to RESULTS.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) \
  do { if (!(condition)) { fprintf(stderr, "host.c:%d: failed, status %d\n", __LINE__, status); exit(1); } } while (0)
#define CHECK(call) REQUIRE((status = (call)) == CL_SUCCESS)

typedef struct {
  cl_mem memory;
  void *data;
  size_t size, region[3];  // region is zero for a buffer
} Object;

static cl_int status;
static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;
static cl_uint argument_count, object_count;
static Object objects[32];

static cl_device_id find_device(void) {
  cl_platform_id platforms[16];
  cl_uint count;
  cl_device_id device = NULL;
  CHECK(clGetPlatformIDs(16, platforms, &count));
  for (cl_uint i = 0; i < count && i < 16; i++) {
    char name[256];
    CHECK(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
    if (strcmp(name, "Portable Computing Language") == 0)
      CHECK(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL));
  }
  REQUIRE(device);
  return device;
}

static cl_program build(const char *path, cl_device_id device) {
  static char text[1 << 20];
  const char *source = text;
  FILE *file = fopen(path, "rb");
  REQUIRE(file && fread(text, 1, sizeof text - 1, file) && feof(file));
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  REQUIRE(program);
  if ((status = clBuildProgram(program, 1, &device, "-w -DPOCL", NULL, NULL))) {
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
    fputs(text, stderr);
  }
  REQUIRE(status == CL_SUCCESS);
  return program;
}

static Object *read_object(size_t size) {
  REQUIRE(object_count < sizeof objects / sizeof *objects);
  Object *object = &objects[object_count++];
  *object = (Object){.data = malloc(size), .size = size};
  REQUIRE(object->data && fread(object->data, 1, size, stdin) == size);
  return object;
}

static void bind(Object *object, cl_mem memory) {
  REQUIRE(object->memory = memory);
  CHECK(clSetKernelArg(kernel, argument_count++, sizeof memory, &memory));
}

static void add_image(cl_image_format format, cl_image_desc desc, size_t size) {
  Object *image = read_object(size);
  int rows_are_layers = desc.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  image->region[0] = desc.image_width;
  image->region[1] = rows_are_layers ? desc.image_array_size : desc.image_height;
  image->region[2] = desc.image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? desc.image_array_size : desc.image_depth;
  bind(image, clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &desc, image->data, &status));
}

static void run(size_t items, FILE *results) {
  const size_t origin[3] = {0};
  size_t group[3];
  CHECK(clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group, group, NULL));
  if (!group[0])
    group[0] = 1;
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, group, 0, NULL, NULL));
  CHECK(clFinish(queue));
  for (Object *o = objects; o < objects + object_count; o++) {
    if (o->region[0])
      CHECK(clEnqueueReadImage(queue, o->memory, CL_TRUE, origin, o->region, 0, 0, o->data, 0, NULL, NULL));
    else
      CHECK(clEnqueueReadBuffer(queue, o->memory, CL_TRUE, 0, o->size, o->data, 0, NULL, NULL));
    REQUIRE(fwrite(o->data, 1, o->size, results) == o->size);
    CHECK(clReleaseMemObject(o->memory));
    free(o->data);
  }
  argument_count = object_count = 0;
}

int main(int argc, char **argv) {
  REQUIRE(argc == 3);
  cl_device_id device = find_device();
  REQUIRE(context = clCreateContext(NULL, 1, &device, NULL, NULL, &status));
  REQUIRE(queue = clCreateCommandQueue(context, device, 0, &status));
  cl_program program = build(argv[1], device);
  FILE *results = fopen(argv[2], "wb");
  REQUIRE(results);

  char line[256], name[256];
  while (fgets(line, sizeof line, stdin)) {
    size_t size;
    cl_uint normalized, addressing, filter;
    cl_image_format format;
    cl_image_desc desc = {0};
    if (sscanf(line, "kernel %255s", name) == 1) {
      REQUIRE(kernel = clCreateKernel(program, name, &status));
    } else if (sscanf(line, "buffer %zu", &size) == 1) {
      Object *buffer = read_object(size);
      bind(buffer, clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, buffer->data, &status));
    } else if (sscanf(line, "image %u %u %u %zu %zu %zu %zu %zu", &desc.image_type, &format.image_channel_order,
                      &format.image_channel_data_type, &desc.image_width, &desc.image_height, &desc.image_depth,
                      &desc.image_array_size, &size) == 8) {
      add_image(format, desc, size);
    } else if (sscanf(line, "sampler %u %u %u", &normalized, &addressing, &filter) == 3) {
      cl_sampler sampler = clCreateSampler(context, normalized, addressing, filter, &status);
      REQUIRE(sampler);
      CHECK(clSetKernelArg(kernel, argument_count++, sizeof sampler, &sampler));
    } else {
      REQUIRE(sscanf(line, "run %zu", &size) == 1);
      run(size, results);
    }
  }
  return fclose(results) != 0;
}
