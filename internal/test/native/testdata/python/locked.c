// A library that calls OpenCL under a lock of its own, as a SYCL runtime calls its driver.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <pthread.h>
#include <stdatomic.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
atomic_int is_held, is_wanted;

void allocate_under_lock(cl_context context) {
  pthread_mutex_lock(&lock);
  for (is_held = 1; !is_wanted;) {
  }
  clReleaseMemObject(clCreateBuffer(context, CL_MEM_READ_WRITE, 4, NULL, NULL));
  pthread_mutex_unlock(&lock);
}

void wait_for_lock(void) {
  is_wanted = 1;
  pthread_mutex_lock(&lock);
  pthread_mutex_unlock(&lock);
}
