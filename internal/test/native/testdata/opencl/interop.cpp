// OpenCL objects in SYCL, and SYCL objects in OpenCL.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <cstdio>
#include <sycl/backend/opencl.hpp>
#include <sycl/sycl.hpp>

constexpr auto opencl = sycl::backend::opencl;

static void must(cl_int status) {
  if (status != CL_SUCCESS) {
    throw std::runtime_error("OpenCL status " + std::to_string(status));
  }
}

static cl_program build(cl_context context) {
  const char *source = "kernel void scale(global int *v, int by) { v[get_global_id(0)] *= by; }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  must(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  return program;
}

static void scale(sycl::queue &queue, const sycl::kernel &kernel, sycl::buffer<int> &buffer, int by) {
  queue.submit([&](sycl::handler &h) {
    h.set_args(sycl::accessor(buffer, h, sycl::read_write), by);
    h.parallel_for(buffer.get_range(), kernel);
  });
}

static void sycl_first() {
  sycl::queue queue;
  cl_context context = sycl::get_native<opencl>(queue.get_context());
  cl_program program = build(context);
  cl_kernel native = clCreateKernel(program, "scale", nullptr);
  sycl::kernel kernel = sycl::make_kernel<opencl>(native, queue.get_context());
  must(clReleaseKernel(native) | clReleaseProgram(program) | clReleaseContext(context));

  int values[] = {1, 2, 3, 4};
  sycl::buffer<int> buffer(values, 4);
  scale(queue, kernel, buffer, 3);
  queue.submit([&](sycl::handler &h) {
    sycl::accessor all(buffer, h, sycl::read_write);
    h.host_task([=](sycl::interop_handle handle) {
      int first = 100;
      cl_command_queue native = handle.get_native_queue<opencl>();
      must(clEnqueueWriteBuffer(native, handle.get_native_mem<opencl>(all)[0], CL_TRUE, 0, 4, &first, 0, nullptr, nullptr));
      must(clReleaseCommandQueue(native));
    });
  });
  sycl::host_accessor result(buffer);
  std::printf("SYCL first: %d %d\n", result[0], result[3]);
}

static void opencl_first() {
  cl_device_id device = sycl::get_native<opencl>(sycl::device());
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue native = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  int values[] = {1, 2, 3, 4};
  cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, nullptr);
  cl_program program = build(context);
  cl_kernel function = clCreateKernel(program, "scale", nullptr);
  cl_event filled;
  must(clEnqueueFillBuffer(native, memory, &values[3], 4, 0, 4, 0, nullptr, &filled));
  {
    sycl::context wrapped = sycl::make_context<opencl>(context);
    must(clReleaseContext(context));
    sycl::queue queue = sycl::make_queue<opencl>(native, wrapped);
    sycl::make_event<opencl>({filled}, wrapped).wait();
    auto bundle = sycl::make_kernel_bundle<opencl, sycl::bundle_state::executable>(program, wrapped);
    sycl::buffer<int> buffer = sycl::make_buffer<opencl, int>(memory, wrapped);
    scale(queue, sycl::make_kernel<opencl>(function, wrapped), buffer, 5);
    queue.wait();
  }
  must(clEnqueueReadBuffer(native, memory, CL_TRUE, 0, sizeof values, values, 0, nullptr, nullptr));
  std::printf("OpenCL first: %d %d\n", values[0], values[1]);
  must(clReleaseEvent(filled) | clReleaseKernel(function) | clReleaseProgram(program) | clReleaseMemObject(memory));
  must(clReleaseCommandQueue(native) | clReleaseDevice(device));
}

int main() {
  sycl_first();
  opencl_first();
}
