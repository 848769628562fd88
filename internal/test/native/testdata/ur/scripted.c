// Builds a program from placeholder bytes and launches the kernel that its argument names. It
// prints its device's handle, the kernel's references and the first error.
#include <stdbool.h>
#include <stdio.h>
#include <ur_api.h>

#define TRY(call)                                   \
  do {                                              \
    ur_result_t result = call;                      \
    if (result != UR_RESULT_SUCCESS) {              \
      return printf("error %d\n", (int)result), 1;  \
    }                                               \
  } while (0)

int main(int argc, char **argv) {
  ur_adapter_handle_t adapter;
  ur_platform_handle_t platform;
  ur_device_handle_t device;
  ur_context_handle_t context;
  ur_queue_handle_t queue;
  ur_program_handle_t program;
  ur_kernel_handle_t kernel;
  ur_event_handle_t event;
  uint32_t chosen, references;
  size_t size = 4, offset = 0;
  ur_device_binary_t image = {UR_STRUCTURE_TYPE_DEVICE_BINARY, NULL, "nvptx64"};

  TRY(urLoaderInit(0, NULL));
  TRY(urAdapterGet(1, &adapter, NULL));
  TRY(urPlatformGet(adapter, 1, &platform, NULL));
  TRY(urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 1, &device, NULL));
  printf("device %p\n", (void *)device);
  TRY(urContextCreate(1, &device, NULL, &context));
  TRY(urQueueCreate(context, device, NULL, &queue));
  TRY(urDeviceSelectBinary(device, &image, 1, &chosen));
  TRY(urProgramCreateWithIL(context, "\0\1\2\3\4", 5, NULL, &program));
  TRY(urProgramBuild(context, program, ""));
  TRY(urKernelCreate(program, argv[argc - 1], &kernel));
  TRY(urKernelRetain(kernel));
  TRY(urKernelGetInfo(kernel, UR_KERNEL_INFO_REFERENCE_COUNT, sizeof references, &references, NULL));
  printf("references %u\n", references);
  TRY(urKernelRelease(kernel));
  TRY(urEnqueueKernelLaunch(queue, kernel, 1, &offset, &size, NULL, 0, NULL, 0, NULL, &event));
  TRY(urEventWait(1, &event));
  TRY(urEventRelease(event));
  TRY(urKernelRelease(kernel));
  TRY(urProgramRelease(program));
  TRY(urQueueRelease(queue));
  TRY(urContextRelease(context));
  TRY(urAdapterRelease(adapter));
  return urLoaderTearDown();
}
