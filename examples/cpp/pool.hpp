// The code under test: a small cache of device memory, written against Unified Runtime.
#pragma once

#include <ur_api.h>

#include <new>
#include <vector>

class Pool {
public:
  explicit Pool(size_t block_size) : block_size_{block_size} {
    ur_platform_handle_t platform;
    urLoaderInit(0, nullptr);
    urAdapterGet(1, &adapter_, nullptr);
    urPlatformGet(adapter_, 1, &platform, nullptr);
    urDeviceGet(platform, UR_DEVICE_TYPE_GPU, 1, &device_, nullptr);
    urContextCreate(1, &device_, nullptr, &context_);
  }

  ~Pool() {
    for (void *block : spare_)
      urUSMFree(context_, block);
    urContextRelease(context_);
    urAdapterRelease(adapter_);
  }

  Pool(const Pool &) = delete;
  Pool &operator=(const Pool &) = delete;

  // take returns a block. If the device is out of memory, it tries once more.
  void *take() {
    void *block = nullptr;
    if (!spare_.empty()) {
      block = spare_.back();
      spare_.pop_back();
    }
    for (int tries = 0; !block && tries < 2; tries++)
      urUSMDeviceAlloc(context_, device_, nullptr, nullptr, block_size_, &block);
    return block ? block : throw std::bad_alloc{};
  }

  void give_back(void *block) { spare_.push_back(block); }

private:
  size_t block_size_;
  ur_adapter_handle_t adapter_;
  ur_device_handle_t device_;
  ur_context_handle_t context_;
  std::vector<void *> spare_;
};
