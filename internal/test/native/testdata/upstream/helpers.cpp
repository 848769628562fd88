// What tests that were written for upstream's mock rely on. It prints each check that fails.
#include <ur_mock_helpers.hpp>
#include <urmock/urmock.hpp>

#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>

#define CHECK(condition) ((condition) ? 0 : std::printf("line %d: %s\n", __LINE__, #condition))
#define OK(call) CHECK((call) == UR_RESULT_SUCCESS)

namespace {

ur_adapter_handle_t adapter;
ur_platform_handle_t platform;
ur_device_handle_t device;
ur_context_handle_t context;
ur_queue_handle_t queue;
std::string order;

// Tests make handles before main, too.
ur_device_handle_t early = mock::createDummyHandle<ur_device_handle_t>();

template <class T> mock::dummy_handle_t_ &object(T handle) { return *reinterpret_cast<mock::dummy_handle_t>(handle); }

template <char name, ur_result_t result = UR_RESULT_SUCCESS> ur_result_t note(void *) {
  order += name;
  return result;
}

void open() {
  OK(urAdapterGet(1, &adapter, nullptr));
  OK(urPlatformGet(adapter, 1, &platform, nullptr));
  OK(urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 1, &device, nullptr));
  OK(urContextCreate(1, &device, nullptr, &context));
  OK(urQueueCreate(context, device, nullptr, &queue));
}

void callbacks() {
  mock::callbacks_t &all = mock::getCallbacks();
  all.set_after_callback("urQueueFinish", note<'a'>);
  all.set_replace_callback("urQueueFinish", note<'x'>);
  all.set_replace_callback("urQueueFinish", note<'r'>);
  all.set_before_callback("urQueueFinish", note<'b'>);
  CHECK(all.get_replace_callback("urQueueFinish") == note<'r'> && !all.get_before_callback("urQueueFlush"));
  OK(urQueueFinish(queue));
  all.set_replace_callback("urQueueFinish", note<'f', UR_RESULT_ERROR_DEVICE_LOST>);
  CHECK(urQueueFinish(queue) == UR_RESULT_ERROR_DEVICE_LOST);
  all.set_replace_callback("urQueueFinish", nullptr);
  OK(urQueueFinish(queue));
  all.set_before_callback("urQueueFinish", [](void *) -> ur_result_t { throw std::runtime_error("no"); });
  CHECK(urQueueFinish(queue) == UR_RESULT_ERROR_UNKNOWN);
  all.resetCallbacks();
  OK(urQueueFinish(queue));
  CHECK(order == "brabfba");
}

void answers() {
  char name[32];
  size_t size = 0;
  OK(urDeviceGetInfo(device, UR_DEVICE_INFO_NAME, sizeof name, name, nullptr));
  CHECK(std::strcmp(name, "Mock Device") == 0);

  // Upstream's own helpers give one byte as the size of any answer that they do not know.
  mock::getCallbacks().set_before_callback("urDeviceGetInfo", [](void *p) {
    auto &params = *static_cast<ur_device_get_info_params_t *>(p);
    *static_cast<uint32_t *>(*params.ppPropValue) = 42;
    **params.ppPropSizeRet = 1;
    return UR_RESULT_SUCCESS;
  });
  uint32_t units = 0;
  OK(urDeviceGetInfo(device, UR_DEVICE_INFO_MAX_COMPUTE_UNITS, sizeof units, &units, &size));
  CHECK(units == 42 && size == 1);
  mock::getCallbacks().resetCallbacks();
}

// own_handles holds on either back end.
void own_handles() {
  mock::getCallbacks().set_replace_callback("urDeviceGet", [](void *p) {
    ur_device_handle_t *devices = *static_cast<ur_device_get_params_t *>(p)->pphDevices;
    devices[0] = reinterpret_cast<ur_device_handle_t>(1);
    devices[1] = early;
    return UR_RESULT_SUCCESS;
  });
  mock::getCallbacks().set_replace_callback("urEnqueueEventsWait", [](void *p) {
    ur_event_handle_t event = mock::createDummyHandle<ur_event_handle_t>(sizeof(int));
    object(event).setDataAs<int>(7);
    **static_cast<ur_enqueue_events_wait_params_t *>(p)->pphEvent = event;
    return UR_RESULT_SUCCESS;
  });
  ur_device_handle_t devices[2];
  ur_context_handle_t shared;
  OK(urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 2, devices, nullptr));
  CHECK(devices[0] == reinterpret_cast<ur_device_handle_t>(1) && devices[1] == early);
  OK(urContextCreate(2, devices, nullptr, &shared));
  OK(urContextRelease(shared));

  urmock::Mock mock;
  ur_event_handle_t event;
  OK(urEnqueueEventsWait(queue, 0, nullptr, &event));
  OK(urEventRetain(event));
  CHECK(object(event).getDataAs<int>() == 7 && object(event).MRefCounter == 2);
  mock::releaseDummyHandle(event);
  OK(urEventWait(1, &event));
  OK(urEventRelease(event));
  CHECK(urEventRelease(event) == UR_RESULT_ERROR_INVALID_EVENT && mock.claim("double-free").size() == 1);

  // The allocator may give a deleted dummy's address to an object of the test's own.
  static ur_event_handle_t reused = event;
  mock::getCallbacks().set_replace_callback("urEnqueueEventsWait", [](void *p) {
    **static_cast<ur_enqueue_events_wait_params_t *>(p)->pphEvent = reused;
    return UR_RESULT_SUCCESS;
  });
  OK(urEnqueueEventsWait(queue, 0, nullptr, &event));
  OK(urEventRelease(event));
  mock::getCallbacks().resetCallbacks();
}

void back_ends_handles() {
  unsigned char host[8] = {};
  ur_buffer_properties_t properties = {UR_STRUCTURE_TYPE_BUFFER_PROPERTIES, nullptr, host};
  ur_mem_handle_t borrowing, owning;
  void *mapped;
  OK(urMemBufferCreate(context, UR_MEM_FLAG_USE_HOST_POINTER, sizeof host, &properties, &borrowing));
  OK(urMemBufferCreate(context, UR_MEM_FLAG_READ_WRITE, 16, nullptr, &owning));
  CHECK(object(borrowing).MData == host && object(owning).MSize == 16);
  object(owning).setDataAs<int>(5);
  OK(urEnqueueMemBufferMap(queue, owning, true, UR_MAP_FLAG_READ, 0, 16, 0, nullptr, nullptr, &mapped));
  CHECK(*static_cast<int *>(mapped) == 5);
  mock::retainDummyHandle(owning);
  OK(urMemRetain(owning));
  CHECK(object(owning).MRefCounter == 3);
}

void native_handles() {
  ur_native_handle_t native;
  ur_queue_handle_t again;
  OK(urQueueGetNativeHandle(queue, nullptr, &native));
  OK(urQueueCreateWithNativeHandle(native, context, device, nullptr, &again));
  CHECK(native == reinterpret_cast<ur_native_handle_t>(queue) && again == queue && object(queue).MRefCounter == 2);

  mock::dummy_handle_t_ on_stack;
  ur_kernel_handle_t kernel;
  OK(urKernelCreateWithNativeHandle(reinterpret_cast<ur_native_handle_t>(&on_stack), context, nullptr, nullptr, &kernel));
  CHECK(&object(kernel) == &on_stack && on_stack.MRefCounter == 2);
  OK(urKernelRelease(kernel));
}

void scripted_simulator() {
  urmock::Mock mock;
  mock.set_leaks("all");
  mock.declare_kernel("declared");
  ur_program_handle_t program;
  ur_kernel_handle_t kernel, foreign;
  ur_context_handle_t home = nullptr;
  OK(urProgramCreateWithIL(context, "placeholder", 5, nullptr, &program));
  OK(urProgramBuild(context, program, ""));
  OK(urKernelCreate(program, "declared", &kernel));
  CHECK(urKernelCreate(program, "other", &foreign) == UR_RESULT_ERROR_INVALID_KERNEL_NAME);
  OK(urKernelRelease(kernel));

  mock.install_kernel_interop();
  OK(urKernelCreateWithNativeHandle(0x1234, context, nullptr, nullptr, &foreign));
  OK(urKernelGetInfo(foreign, UR_KERNEL_INFO_CONTEXT, sizeof home, &home, nullptr));
  CHECK(home == context);
  OK(urKernelRelease(foreign));
  {
    urmock::Mock inner;
    inner.use_dummy();
    OK(urKernelCreate(program, "other", &kernel));
    OK(urKernelRelease(kernel));
  }
  CHECK(urKernelCreate(program, "other", &kernel) == UR_RESULT_ERROR_INVALID_KERNEL_NAME);
  OK(urProgramRelease(program));
}

} // namespace

int main(int, char **argv) {
  bool mocking = argv[1] == std::string("mocking");
  ur_loader_config_handle_t config;
  OK(urLoaderConfigCreate(&config));
  CHECK(urLoaderConfigSetMockingEnabled(nullptr, true) == UR_RESULT_ERROR_INVALID_NULL_HANDLE);
  OK(urLoaderConfigSetMockingEnabled(config, mocking));
  OK(urLoaderInit(0, config));
  open();
  callbacks();
  own_handles();
  if (mocking) {
    answers();
    back_ends_handles();
    native_handles();
  } else {
    scripted_simulator();
  }
  std::puts("done");
}
