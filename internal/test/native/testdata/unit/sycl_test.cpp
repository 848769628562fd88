// The C++ API under a SYCL runtime. Every test passes, except that each of the suite Planted fails.
#include <sycl/sycl.hpp>
#include <urmock/gtest.hpp>

namespace {

sycl::ext::oneapi::experimental::device_global<int *> remembered;

void increment(sycl::queue &q, int *data, size_t n) {
  q.parallel_for(n, [=](sycl::id<1> i) { data[i]++; }); // the kernel
}

TEST(SYCL, HooksSeeLaunches) {
  urmock::Mock mock;
  size_t items = 0;
  mock.before("urEnqueueKernelLaunch", [&](ur_enqueue_kernel_launch_params_t &p) {
    items = (*p.ppGlobalWorkSize)[0];
    static const size_t fewer = 2;
    *p.ppGlobalWorkSize = &fewer;
  });
  mock.fail_once("urUSMSharedAlloc", UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  mock.answer(UR_DEVICE_INFO_MAX_COMPUTE_UNITS, uint32_t{3});
  sycl::queue q;
  EXPECT_EQ(q.get_device().get_info<sycl::info::device::max_compute_units>(), 3u);
  EXPECT_EQ(sycl::malloc_shared<int>(3, q), nullptr);
  int *data = sycl::malloc_shared<int>(3, q);
  std::fill_n(data, 3, 0);
  increment(q, data, 3);
  q.wait();
  EXPECT_EQ(items, 3u);
  EXPECT_EQ(std::vector(data, data + 3), (std::vector{1, 1, 0}));
  EXPECT_EQ(mock.count("urEnqueueKernelLaunch"), 1);
  sycl::free(data, q);
}

TEST(SYCL, WhatTheRuntimeKeepsIsNoLeak) {
  urmock::Mock mock;
  mock.set_leaks("all");
  mock.before("*", [] {});
  mock.after("*", [] {});
  sycl::queue q;
  int *sum = sycl::malloc_shared<int>(1, q);
  *sum = 0;
  q.parallel_for(sycl::nd_range<1>{64, 16}, sycl::reduction(sum, sycl::plus<>{}), [](auto, auto &total) { total += 1; }).wait();
  EXPECT_EQ(*sum, 64);
  q.single_task([=] { remembered = sum; }).wait();
  sycl::free(sum, q);
  sycl::buffer<int> released_later{1};
  q.submit([&](sycl::handler &h) { h.fill(sycl::accessor{released_later, h, sycl::write_only}, 1); });
}

TEST(SYCL, ProfileEndsWithItsMock) {
  auto memory = [] { return sycl::device{}.get_info<sycl::info::device::global_mem_size>(); };
  const auto usual = memory();
  {
    urmock::Mock mock;
    mock.set_profile("tiny");
    EXPECT_LT(memory(), usual);
    EXPECT_THROW(mock.set_profile("multi"), urmock::Error);
  }
  EXPECT_EQ(memory(), usual);
}

TEST(SYCL, ClaimsAnOverrun) {
  urmock::Mock mock;
  sycl::queue q;
  int *data = sycl::malloc_device<int>(4, q);
  q.fill(data, 0, 4).wait();
  increment(q, data, 5);
  q.wait();
  // The increment's read and its write are a finding each.
  EXPECT_EQ(mock.claim("out-of-bounds").size(), 2u);
  sycl::free(data, q);
}

TEST(SYCLDeathTest, ChildUsesTheDevice) {
  sycl::queue q;
  EXPECT_EXIT(std::exit(sycl::malloc_device<int>(1, q) ? 3 : 4), testing::ExitedWithCode(3), "");
}

TEST(Hooks, HandOutMadeUpSubDevices) {
  urmock::Mock mock;
  mock.replace("urDevicePartition", [](ur_device_partition_params_t &p) {
    for (uintptr_t i = 0; *p.pphSubDevices && i < *p.pNumDevices; i++)
      (*p.pphSubDevices)[i] = reinterpret_cast<ur_device_handle_t>(1000 + i);
    if (*p.ppNumDevicesRet)
      **p.ppNumDevicesRet = *p.pNumDevices;
  });
  const sycl::device device;
  const size_t half = device.get_info<sycl::info::device::max_compute_units>() / 2;
  EXPECT_EQ(device.create_sub_devices<sycl::info::partition_property::partition_equally>(half).size(), 2u);
}

TEST(Planted, Overrun) {
  sycl::queue q;
  int *data = sycl::malloc_shared<int>(4, q);
  std::fill_n(data, 4, 0);
  increment(q, data, 5);
  q.wait();
  sycl::free(data, q);
}

TEST(Planted, Leak) {
  sycl::queue q;
  sycl::malloc_device<int>(4, q); // the leak
}

} // namespace
