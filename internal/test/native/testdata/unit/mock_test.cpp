// The C++ API on UR and on OpenCL. Every test passes, except that each of the suite Planted fails.
#include <urmock/gtest.hpp>

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <atomic>
#include <future>
#include <thread>

#include "device.hpp"

namespace {

struct UR : testing::Test, Device {
  urmock::Mock mock;
};

template <class F> std::string error_of(F mistake) {
  try {
    mistake();
  } catch (const urmock::Error &error) {
    return error.what();
  }
  return "no error";
}

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

TEST_F(UR, HooksRunInOrder) {
  std::string order;
  mock.after("urQueueFlush", [&] { order += "after"; });
  mock.replace("urQueueFlush", [&] { order += "older "; });
  mock.replace("urQueueFlush", [&] { return order += "newer ", urmock::pass; });
  mock.before("urQueue*", [&](urmock::Call call) { order += std::string{call.entry_point} + " "; });
  must(urQueueFlush(queue));
  EXPECT_EQ(order, "urQueueFlush newer older after");
}

TEST_F(UR, BeforeHookChangesArguments) {
  mock.before("urUSMDeviceAlloc", [](ur_usm_device_alloc_params_t &p) { *p.psize *= 2; });
  void *memory;
  size_t size;
  must(try_allocate(32, &memory));
  must(urUSMGetMemAllocInfo(context, memory, UR_USM_ALLOC_INFO_SIZE, sizeof size, &size, nullptr));
  EXPECT_EQ(size, 64u);
  must(urUSMFree(context, memory));

  const ur_queue_properties_t profiled{UR_STRUCTURE_TYPE_QUEUE_PROPERTIES, nullptr, UR_QUEUE_FLAG_PROFILING_ENABLE};
  mock.before<ur_queue_create_params_t>("urQueueCreate", [&](auto &p) { *p.ppProperties = &profiled; });
  ur_queue_handle_t made;
  ur_queue_flags_t flags;
  must(urQueueCreate(context, device, nullptr, &made));
  must(urQueueGetInfo(made, UR_QUEUE_INFO_FLAGS, sizeof flags, &flags, nullptr));
  EXPECT_EQ(flags, UR_QUEUE_FLAG_PROFILING_ENABLE);
  must(urQueueRelease(made));

  const auto units = ask<uint32_t>(UR_DEVICE_INFO_MAX_COMPUTE_UNITS);
  mock.before("urDeviceGetInfo", [](ur_device_get_info_params_t &p) { *p.ppropName = UR_DEVICE_INFO_MAX_COMPUTE_UNITS; });
  EXPECT_EQ(ask<uint32_t>(UR_DEVICE_INFO_VENDOR_ID), units);
}

TEST_F(UR, HookSeesArgumentsThatFollowRectangles) {
  ur_mem_handle_t buffer;
  must(urMemBufferCreate(context, UR_MEM_FLAG_READ_WRITE, 64, nullptr, &buffer));
  char host[64] = {};
  mock.before("urEnqueueMemBufferWriteRect", [&](ur_enqueue_mem_buffer_write_rect_params_t &p) {
    EXPECT_EQ(p.pbufferOrigin->y, 1u);
    EXPECT_EQ(p.pregion->height, 2u);
    EXPECT_EQ(*p.pbufferRowPitch, 8u);
    EXPECT_EQ(*p.ppSrc, host);
  });
  must(urEnqueueMemBufferWriteRect(queue, buffer, true, {0, 1, 0}, {0, 0, 0}, {4, 2, 1}, 8, 32, 8, 32, host, 0, nullptr, nullptr));
  EXPECT_EQ(mock.count("urEnqueueMemBufferWriteRect"), 1);
  must(urMemRelease(buffer));
}

TEST_F(UR, AfterHookSeesAndChangesOutputs) {
  ur_event_handle_t seen = nullptr, event = nullptr;
  mock.after("urEnqueueEventsWait", [&](ur_enqueue_events_wait_params_t &p) { seen = **p.pphEvent; });
  must(urEnqueueEventsWait(queue, 0, nullptr, &event));
  EXPECT_EQ(seen, event);
  must(urEventRelease(event));

  mock.after("urDeviceGetInfo", [&](ur_device_get_info_params_t &p) {
    if (*p.ppropName == UR_DEVICE_INFO_PLATFORM)
      EXPECT_EQ(*static_cast<ur_platform_handle_t *>(*p.ppPropValue), platform);
    else
      *static_cast<uint32_t *>(*p.ppPropValue) = 7;
  });
  EXPECT_EQ(ask<ur_platform_handle_t>(UR_DEVICE_INFO_PLATFORM), platform);
  EXPECT_EQ(ask<uint32_t>(UR_DEVICE_INFO_MAX_COMPUTE_UNITS), 7u);
}

TEST_F(UR, AfterHookThatFailsLeavesNoOutputAndNoLeak) {
  mock.after("urUSMDeviceAlloc", [] {});
  mock.after("urUSMDeviceAlloc", [] { return UR_RESULT_ERROR_OUT_OF_RESOURCES; });
  void *memory = &memory;
  EXPECT_EQ(try_allocate(16, &memory), UR_RESULT_ERROR_OUT_OF_RESOURCES);
  EXPECT_EQ(memory, &memory);
}

TEST_F(UR, ReplaceHookHandsOutDummies) {
  const ur_device_handle_t dummies[] = {mock.dummy<ur_device_handle_t>(), mock.dummy<ur_device_handle_t>()};
  mock.replace("urDeviceGet", [&](ur_device_get_params_t &p) {
    if (*p.ppNumDevices)
      **p.ppNumDevices = 2;
    std::copy_n(dummies, std::min(*p.pNumEntries, 2u), *p.pphDevices);
  });
  uint32_t count = 0;
  ur_device_handle_t got[3] = {};
  must(urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 0, nullptr, &count));
  EXPECT_EQ(count, 2u);
  must(urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 3, got, nullptr));
  EXPECT_EQ(got[1], dummies[1]);
  EXPECT_EQ(got[2], nullptr);

  mock.replace("urDeviceGetInfo", [&](ur_device_get_info_params_t &p) {
    return *p.ppropName == UR_DEVICE_INFO_PARENT_DEVICE ? urmock::reply(p, dummies[0]) : urmock::pass;
  });
  EXPECT_EQ(ask<ur_device_handle_t>(UR_DEVICE_INFO_PARENT_DEVICE), dummies[0]);
  EXPECT_EQ(ask<ur_platform_handle_t>(UR_DEVICE_INFO_PLATFORM), platform);

  for (ur_device_handle_t dummy : dummies) {
    EXPECT_EQ(urmock::ref_count(dummy), 1);
    must(urDeviceRelease(dummy));
    EXPECT_EQ(urmock::ref_count(dummy), 0);
  }
}

TEST_F(UR, HookCallsURAgainFromAnyThread) {
  std::atomic<int> flushed = 0;
  mock.after("urQueueFlush", [&] { flushed++; });
  mock.before("urQueueFinish", [&](ur_queue_finish_params_t &p) {
    must(urQueueFlush(*p.phQueue));
    return std::async(std::launch::async, urQueueFlush, *p.phQueue).get();
  });
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; i++)
    threads.emplace_back([&] { EXPECT_EQ(urQueueFinish(queue), UR_RESULT_SUCCESS); });
  for (std::thread &thread : threads)
    thread.join();
  EXPECT_EQ(flushed, 8);
}

TEST_F(UR, HookThatThrowsIsAFinding) {
  mock.before("urQueueFlush", [] { throw std::runtime_error{"boom"}; });
  EXPECT_EQ(urQueueFlush(queue), UR_RESULT_ERROR_UNKNOWN);
  auto found = mock.claim("panic");
  ASSERT_EQ(found.size(), 1u);
  EXPECT_EQ(found[0].message, "a hook on urQueueFlush threw an exception: boom");
}

TEST_F(UR, HooksAndCountsEndWithTheirMock) {
  auto token = std::make_shared<int>();
  {
    urmock::Mock inner;
    inner.before("urUSMDeviceAlloc", [token] { return UR_RESULT_ERROR_INVALID_VALUE; });
    EXPECT_EQ(allocate_and_free(), UR_RESULT_ERROR_INVALID_VALUE);
    EXPECT_EQ(token.use_count(), 2);
  }
  EXPECT_EQ(token.use_count(), 1);
  urmock::Mock later;
  EXPECT_EQ(allocate_and_free(), UR_RESULT_SUCCESS);
  EXPECT_EQ(later.count("urUSMDeviceAlloc"), 1);
  EXPECT_EQ(mock.count("urUSM*"), 3);
  mock.reset_counts();
  EXPECT_EQ(mock.count("*"), 0);
}

TEST_F(UR, MocksEndWhileAnotherThreadCalls) {
  std::atomic<bool> done = false;
  std::thread caller{[&] {
    while (!done)
      urQueueFlush(queue);
  }};
  for (int i = 0; i < 200; i++) {
    std::atomic<int> running = 0;
    {
      urmock::Mock brief;
      brief.before("urQueueFlush", [&] {
        running++;
        std::this_thread::yield();
        running--;
      });
      std::this_thread::yield();
    }
    EXPECT_EQ(running, 0);
  }
  done = true;
  caller.join();
}

TEST_F(UR, Faults) {
  mock.fail_nth("urUSMDeviceAlloc", 2, UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  mock.fail_when("urUSMDeviceAlloc", [](ur_usm_device_alloc_params_t &p) { return *p.psize > 100; }, "INVALID_USM_SIZE");
  EXPECT_EQ(allocate_and_free(), UR_RESULT_SUCCESS);
  EXPECT_EQ(allocate_and_free(), UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  EXPECT_EQ(allocate_and_free(101), UR_RESULT_ERROR_INVALID_USM_SIZE);
  auto always = mock.fail("urUSM*Alloc", UR_RESULT_ERROR_OUT_OF_RESOURCES);
  EXPECT_EQ(allocate_and_free(), UR_RESULT_ERROR_OUT_OF_RESOURCES);
  always.remove();
  EXPECT_EQ(allocate_and_free(), UR_RESULT_SUCCESS);
}

TEST_F(UR, Answers) {
  mock.answer(UR_DEVICE_INFO_NAME, "Any device");
  mock.answer(UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE, uint64_t{64});
  EXPECT_EQ(name(), "Any device");
  EXPECT_EQ(allocate_and_free(65), UR_RESULT_ERROR_INVALID_USM_SIZE);

  auto other = mock.dummy<ur_device_handle_t>();
  mock.answer_for(other, UR_DEVICE_INFO_NAME, std::string{"The other"});
  mock.answer_for(device, UR_DEVICE_INFO_COMPONENT_DEVICES, std::vector{other});
  EXPECT_EQ(name(), "Any device");
  EXPECT_EQ(ask<ur_device_handle_t>(UR_DEVICE_INFO_COMPONENT_DEVICES), other);
  must(urDeviceRelease(other));

  ASSERT_TRUE(urmock_answer_text(mock.id(), "device_info_max_compute_units", nullptr, "3"));
  EXPECT_EQ(ask<uint32_t>(UR_DEVICE_INFO_MAX_COMPUTE_UNITS), 3u);
}

TEST_F(UR, RecordedCalls) {
  auto recording = mock.record<ur_usm_device_alloc_params_t>("urUSMDeviceAlloc");
  auto all = mock.record("*");
  void *memory;
  must(try_allocate(24, &memory));
  must(urUSMFree(context, memory));
  EXPECT_EQ(allocate_and_free(0), UR_RESULT_ERROR_INVALID_USM_SIZE);
  recording.stop();
  allocate_and_free();

  auto calls = recording.calls();
  ASSERT_EQ(calls.size(), 2u);
  EXPECT_EQ(*calls[0]->phContext, context);
  EXPECT_EQ(*calls[0]->psize, 24u);
  EXPECT_EQ(**calls[0]->pppMem, memory);
  EXPECT_CONTAINS(std::string{calls[0].json}, R"("Size":24)");
  EXPECT_EQ(calls[1].result, UR_RESULT_ERROR_INVALID_USM_SIZE);
  EXPECT_EQ(all.calls().at(1).entry_point, "urUSMFree");
}

TEST_F(UR, Gates) {
  auto gate = mock.gate_when("urUSMDeviceAlloc", [](ur_usm_device_alloc_params_t &p) { return *p.psize == 1; });
  auto held = std::async(std::launch::async, [&] { return allocate_and_free(1); });
  ASSERT_TRUE(gate.wait());
  EXPECT_EQ(allocate_and_free(2), UR_RESULT_SUCCESS);
  EXPECT_EQ(gate.held(), 1);
  gate.fail(UR_RESULT_ERROR_OUT_OF_RESOURCES);
  EXPECT_EQ(held.get(), UR_RESULT_ERROR_OUT_OF_RESOURCES);
  {
    urmock::Mock inner;
    auto opened_at_the_end = inner.gate("urQueueFlush");
    held = std::async(std::launch::async, urQueueFlush, queue);
    ASSERT_TRUE(opened_at_the_end.wait());
  }
  EXPECT_EQ(held.get(), UR_RESULT_SUCCESS);
}

TEST_F(UR, Holds) {
  int *data = shared(1);
  auto hold = mock.hold_queue(queue);
  fill(data, 1);
  fill(data, 2);
  auto finished = std::async(std::launch::async, urQueueFinish, queue);
  ASSERT_TRUE(mock.wait_until_blocked());
  EXPECT_TRUE(hold.step());
  EXPECT_EQ(hold.held(), 1);
  hold.release();
  must(finished.get());
  EXPECT_EQ(*data, 2);
  must(urUSMFree(context, data));
}

TEST_F(UR, ScheduleEndsWithItsMock) {
  // Only a look before the wait shows when the command ran.
  mock.set_level("data-race", "off");
  auto runs_at_once = [&] {
    int *data = shared(1);
    *data = 0;
    fill(data, 1);
    const bool ran = *data == 1;
    must(urQueueFinish(queue));
    must(urUSMFree(context, data));
    return ran;
  };
  {
    urmock::Mock inner;
    inner.set_schedule("eager");
    EXPECT_TRUE(runs_at_once());
  }
  EXPECT_FALSE(runs_at_once());
}

TEST(Machine, ProfileEndsWithItsMock) {
  auto describe = [] {
    Device d;
    uint32_t devices;
    must(urDeviceGet(d.platform, UR_DEVICE_TYPE_ALL, 0, nullptr, &devices));
    return std::tuple{d.name(), devices, d.allocate_and_free(64 << 20)};
  };
  const auto usual = describe();
  EXPECT_EQ(std::get<2>(usual), UR_RESULT_SUCCESS);
  {
    urmock::Mock mock;
    mock.set_profile("tiny");
    EXPECT_EQ(std::get<2>(describe()), UR_RESULT_ERROR_INVALID_USM_SIZE);
    mock.set_profile("multi");
    EXPECT_GT(std::get<1>(describe()), 1u);
  }
  EXPECT_EQ(describe(), usual);
}

TEST(Machine, LostDeviceComesBack) {
  Device d;
  int *data = d.shared(1);
  {
    urmock::Mock mock;
    mock.lose_device(d.device);
    EXPECT_EQ(d.allocate_and_free(), UR_RESULT_ERROR_DEVICE_LOST);
  }
  EXPECT_EQ(Device{}.allocate_and_free(), UR_RESULT_SUCCESS);
  // The context is older than the loss, as SYCL's default context would be.
  EXPECT_EQ(d.allocate_and_free(), UR_RESULT_SUCCESS);
  d.fill(data, 2);
  EXPECT_EQ(urQueueFinish(d.queue), UR_RESULT_SUCCESS);
  EXPECT_EQ(*data, 2);
  must(urUSMFree(d.context, data));
}

TEST_F(UR, FindingsAreReadAndClaimed) {
  int *data = shared(1);
  must(urUSMFree(context, data));
  const int line = (urUSMFree(context, data), __LINE__);
  ASSERT_EQ(mock.findings().size(), 1u);
  EXPECT_TRUE(mock.claim("data-race").empty());
  auto found = mock.claim("double-free");
  ASSERT_EQ(found.size(), 1u);
  EXPECT_EQ(found[0].entry_point, "urUSMFree");
  EXPECT_CONTAINS(found[0].file, "mock_test.cpp");
  EXPECT_EQ(found[0].line, line);
  EXPECT_TRUE(mock.findings().empty());
}

TEST_F(UR, LeaksAreClaimedOrExpected) {
  shared(1);
  EXPECT_EQ(mock.claim("leak").size(), 1u);
  mock.expect("leak");
  shared(2);
}

TEST_F(UR, LevelsLastForOneTest) {
  mock.set_level("wrong-handle", "off");
  mock.report("wrong-handle", "dropped");
  mock.set_level("hang", "warn");
  mock.report("hang", "only a warning");
  ASSERT_EQ(mock.findings().size(), 1u);
  EXPECT_TRUE(mock.findings()[0].is_warning);
}

TEST_F(UR, SkippedTestLeaksNothing) {
  shared(1);
  GTEST_SKIP();
}

TEST(Planted, AssertionEndsTheTest) {
  Device d;
  d.shared(1);
  FAIL() << "the test ends here";
}

TEST(Leaks, AreJudgedAfterTheMockHasEnded) {
  Device d;
  int *data;
  {
    urmock::Mock mock;
    data = d.shared(1);
  }
  must(urUSMFree(d.context, data));
}

TEST_F(UR, MistakesAreExplained) {
  EXPECT_CONTAINS(error_of([&] { mock.count("urUSMDeviceAloc"); }), R"(did you mean "urUSMDeviceAlloc"?)");
  EXPECT_CONTAINS(error_of([&] { mock.before("urQeue*", [] {}); }), "unknown entry point");
  EXPECT_CONTAINS(error_of([&] { mock.fail("urUSMFree", "OUT_OF_RESORCES"); }), R"(did you mean "OUT_OF_RESOURCES"?)");
  EXPECT_CONTAINS(error_of([&] { mock.fail("urUSMFree", UR_RESULT_SUCCESS); }), "needs an error");
  EXPECT_CONTAINS(error_of([&] { mock.fail_nth("urUSMFree", 0, "UNKNOWN"); }), "counted from 1");
  EXPECT_CONTAINS(error_of([&] { mock.claim("race"); }), "unknown kind");
  EXPECT_CONTAINS(error_of([&] { mock.before("urQueueFlush", [](ur_queue_finish_params_t &) {}); }), "not the type of the parameters of urQueueFlush");
  EXPECT_CONTAINS(error_of([&] { mock.answer(UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE, 64); }), "8 bytes, not 4");
  EXPECT_CONTAINS(error_of([&] { mock.answer(UR_DEVICE_TYPE_GPU, 64); }), "not the type of a query's property");
  EXPECT_CONTAINS(error_of([&] { mock.set_profile("h200"); }), "h100");
  EXPECT_CONTAINS(error_of([&] { mock.set_schedule("soon"); }), "unknown schedule");
  EXPECT_CONTAINS(error_of([&] { mock.hold_queue(&queue); }), "cannot be used");
  EXPECT_FALSE(urmock_before(mock.id(), nullptr, nullptr));
  EXPECT_FALSE(urmock_gate_wait(mock.id()));
  EXPECT_EQ(urmock_count(0, "urUSMFree"), -1);
}

struct OpenCL : testing::Test {
  urmock::Mock mock;
  cl_platform_id platform;
  cl_device_id device;
  cl_context context;

  OpenCL() {
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  }
  ~OpenCL() override { clReleaseContext(context); }
};

TEST_F(OpenCL, HooksChangeArgumentsAndOutputs) {
  mock.fail_once("urMemBufferCreate", UR_RESULT_ERROR_OUT_OF_HOST_MEMORY);
  cl_int status;
  EXPECT_EQ(clCreateBuffer(context, CL_MEM_READ_WRITE, 16, nullptr, &status), nullptr);
  EXPECT_EQ(status, CL_OUT_OF_HOST_MEMORY);

  ur_mem_handle_t made = nullptr;
  mock.after("urMemBufferCreate", [&](ur_mem_buffer_create_params_t &p) { made = **p.pphBuffer; });
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(int), nullptr, nullptr);
  EXPECT_EQ(urmock::ref_count(made), 1);

  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  const int given = 1, swapped = 2;
  mock.before("urEnqueueMemBufferWrite", [&](ur_enqueue_mem_buffer_write_params_t &p) {
    EXPECT_EQ(*p.phBuffer, made);
    EXPECT_EQ(*p.ppSrc, &given);
    *p.ppSrc = &swapped;
  });
  int read = 0;
  clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof given, &given, 0, nullptr, nullptr);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof read, &read, 0, nullptr, nullptr);
  EXPECT_EQ(read, swapped);

  mock.replace("urDeviceGetInfo", [](ur_device_get_info_params_t &p) {
    return *p.ppropName == UR_DEVICE_INFO_NAME ? urmock::reply(p, "Hooked") : urmock::pass;
  });
  char name[16];
  clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, nullptr);
  EXPECT_STREQ(name, "Hooked");
  clReleaseCommandQueue(queue);
  clReleaseMemObject(buffer);
}

TEST_F(OpenCL, HooksOnEveryCallChangeNothing) {
  int calls = 0;
  mock.before("*", [&] { calls++; });
  mock.replace("*", [] { return urmock::pass; });
  mock.after("*", [] {});
  cl_uint count = 0;
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  EXPECT_EQ(count, 1u);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  int value = 5;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, nullptr);
  cl_event event;
  auto *mapped = static_cast<int *>(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, sizeof value, 0, nullptr, nullptr, nullptr));
  EXPECT_EQ(*mapped, 5);
  clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, &event);
  bool notified = false;
  clSetEventCallback(event, CL_COMPLETE, [](cl_event, cl_int, void *flag) { *static_cast<bool *>(flag) = true; }, &notified);
  clFinish(queue);
  EXPECT_TRUE(notified);
  EXPECT_GT(calls, 5);
  clReleaseEvent(event);
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
}

TEST(MockDeathTest, ChildUsesTheDeviceAndItsHooks) {
  urmock::Mock mock;
  Device d;
  mock.fail_once("urUSMDeviceAlloc", UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  EXPECT_EXIT(std::exit(d.allocate_and_free()), testing::ExitedWithCode(UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY), "");
  EXPECT_EQ(d.allocate_and_free(), UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
}

void free_twice_and_abort(Device &d) {
  int *data = d.shared(1);
  urUSMFree(d.context, data);
  urUSMFree(d.context, data);
  std::abort();
}

TEST(MockDeathTest, ChildsFindingIsForTheParentToMatch) {
  urmock::Mock mock;
  Device d;
  EXPECT_DEATH(free_twice_and_abort(d), "urmock: double-free");
}

TEST(Planted, DoubleFreeWithoutAMock) {
  Device d;
  int *data = d.shared(1);
  urUSMFree(d.context, data);
  urUSMFree(d.context, data); // the second free
}

TEST(Planted, Leak) {
  Device d;
  d.shared(1); // the leak
}

TEST(Planted, LeakedQueue) {
  urmock::Mock mock;
  mock.set_leaks("all");
  Device d;
  urQueueRetain(d.queue);
}

TEST(Planted, RaceThatIsLeftPending) {
  static Device d;
  urmock::Mock mock;
  mock.set_leaks("at-exit");
  static const std::unique_ptr<int, void (*)(int *)> data{d.shared(1), [](int *p) { urUSMFree(d.context, p); }};
  ur_queue_handle_t second;
  must(urQueueCreate(d.context, d.device, nullptr, &second));
  d.fill(data.get(), 1); // the first write
  d.fill(data.get(), 2, second);
}

TEST(Planted, ExpectedFindingNeverComes) {
  urmock::Mock mock;
  mock.expect("data-race"); // the expectation
}

TEST(Planted, HookThrows) {
  urmock::Mock mock;
  Device d;
  mock.before("urQueueFlush", [] { throw 42; });
  urQueueFlush(d.queue); // the hooked call
}

TEST(Planted, MisspeltName) { urmock::Mock{}.count("urQueueFinnish"); }

// These are run one at a time.

TEST(DISABLED_Alone, Aborts) {
  Device d;
  free_twice_and_abort(d);
}

TEST(DISABLED_Alone, LeavesALeakForExit) {
  urmock::Mock mock;
  mock.set_leaks("at-exit");
  Device{}.shared(1);
}

TEST(DISABLED_Alone, HasAFaultThatNeverFires) {
  urmock::Mock mock;
  mock.fail_nth("urQueueFinish", 3, "UNKNOWN"); // the idle fault
}

} // namespace
