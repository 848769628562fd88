// A device, a context and a queue from the UR loader, for tests written against ur_api.h.
#pragma once

#include <ur_api.h>

#include <stdexcept>
#include <string>

inline void must(ur_result_t result) {
  if (result != UR_RESULT_SUCCESS)
    throw std::runtime_error{"a call failed with " + std::to_string(result)};
}

struct Device {
  ur_adapter_handle_t adapter;
  ur_platform_handle_t platform;
  ur_device_handle_t device;
  ur_context_handle_t context;
  ur_queue_handle_t queue;

  Device() {
    static const ur_result_t started = urLoaderInit(0, nullptr);
    must(started);
    must(urAdapterGet(1, &adapter, nullptr));
    must(urPlatformGet(adapter, 1, &platform, nullptr));
    must(urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 1, &device, nullptr));
    must(urContextCreate(1, &device, nullptr, &context));
    must(urQueueCreate(context, device, nullptr, &queue));
  }

  ~Device() {
    urQueueRelease(queue);
    urContextRelease(context);
    urAdapterRelease(adapter);
  }

  ur_result_t try_allocate(size_t size, void **memory) { return urUSMDeviceAlloc(context, device, nullptr, nullptr, size, memory); }

  // allocate_and_free returns the result of the allocation.
  ur_result_t allocate_and_free(size_t size = 16) {
    void *memory;
    ur_result_t result = try_allocate(size, &memory);
    return result == UR_RESULT_SUCCESS ? urUSMFree(context, memory) : result;
  }

  int *shared(size_t count) {
    void *memory;
    must(urUSMSharedAlloc(context, device, nullptr, nullptr, count * sizeof(int), &memory));
    return static_cast<int *>(memory);
  }

  void fill(int *data, int value, ur_queue_handle_t on = nullptr) {
    must(urEnqueueUSMFill(on ? on : queue, data, sizeof value, &value, sizeof value, 0, nullptr, nullptr));
  }

  template <class T> T ask(ur_device_info_t property) {
    T value{};
    must(urDeviceGetInfo(device, property, sizeof value, &value, nullptr));
    return value;
  }

  std::string name() {
    size_t size = 0;
    must(urDeviceGetInfo(device, UR_DEVICE_INFO_NAME, 0, nullptr, &size));
    std::string text(size, '\0');
    must(urDeviceGetInfo(device, UR_DEVICE_INFO_NAME, size, text.data(), nullptr));
    return text.c_str();
  }
};
