// Objects cross from SYCL to Level Zero and back. Usage: interop KERNELS.spv

#include "common.h"

#include <sycl/ext/oneapi/backend/level_zero.hpp>
#include <sycl/sycl.hpp>

constexpr auto l0 = sycl::backend::ext_oneapi_level_zero;
using sycl::ext::oneapi::level_zero::ownership;

static sycl::event scale(sycl::queue &q, const sycl::kernel &kernel, int *data, int factor, std::vector<sycl::event> after = {}) {
	return q.submit([&](sycl::handler &h) {
		h.depends_on(after);
		h.set_args(data, factor);
		h.parallel_for(sycl::range<1>(4), kernel);
	});
}

static ze_command_list_handle_t new_immediate(ze_context_handle_t context, ze_device_handle_t device) {
	ze_command_queue_desc_t desc = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
	desc.mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
	ze_command_list_handle_t list;
	OK(zeCommandListCreateImmediate(context, device, &desc, &list));
	return list;
}

static void cross(sycl::queue q, const char *path, ownership owner) {
	auto context = sycl::get_native<l0>(q.get_context());
	auto device = sycl::get_native<l0>(q.get_device());
	ze_module_handle_t module = load_module(context, device, path, nullptr);
	ze_kernel_handle_t native = new_kernel(module, "scale");
	ze_event_pool_desc_t pool_desc = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr, 0, 1};
	ze_event_desc_t event_desc = {ZE_STRUCTURE_TYPE_EVENT_DESC};
	ze_event_pool_handle_t pool;
	ze_event_handle_t start;
	OK(zeEventPoolCreate(context, &pool_desc, 0, nullptr, &pool));
	OK(zeEventCreate(pool, &event_desc, &start));
	ze_command_list_handle_t list = new_immediate(context, device);
	{
		auto bundle = sycl::make_kernel_bundle<l0, sycl::bundle_state::executable>({module, owner}, q.get_context());
		auto kernel = sycl::make_kernel<l0>({bundle, native, owner}, q.get_context());
		int *data = sycl::malloc_shared<int>(4, q);
		std::fill_n(data, 4, 7);

		// A Level Zero event starts a SYCL command, whose event Level Zero waits for.
		auto done = scale(q, kernel, data, 3, {sycl::make_event<l0>({start, owner}, q.get_context())});
		EXPECT(ZE_RESULT_NOT_READY, zeEventHostSynchronize(sycl::get_native<l0>(done), 1000000));
		OK(zeEventHostSignal(start));
		OK(zeEventHostSynchronize(sycl::get_native<l0>(done), UINT64_MAX));
		REQUIRE(data[3] == 21);

		auto on_list = sycl::make_queue<l0>({list, q.get_device(), owner}, q.get_context());
		scale(on_list, kernel, data, 2).wait();
		REQUIRE(data[3] == 42);

		// Level Zero reads a buffer by its address.
		int host[4] = {1, 2, 3, 4};
		sycl::buffer<int> buffer(host, 4);
		q.submit([&](sycl::handler &h) {
			sycl::accessor values(buffer, h, sycl::read_only);
			h.host_task([=](sycl::interop_handle handle) {
				OK(zeCommandListAppendMemoryCopy(list, data, handle.get_native_mem<l0>(values), sizeof host, nullptr, 0, nullptr));
			});
		}).wait();
		REQUIRE(data[3] == 4);
		sycl::free(data, q);
	}
	if (owner == ownership::keep) {
		OK(zeCommandListDestroy(list));
		OK(zeEventDestroy(start));
		OK(zeKernelDestroy(native));
		OK(zeModuleDestroy(module));
	}
	OK(zeEventPoolDestroy(pool));
}

int main(int, char **argv) {
	OK(zeInit(0));
	sycl::queue q;
	cross(q, argv[1], ownership::keep);
	cross(q, argv[1], ownership::transfer);
	OK(zeCommandQueueSynchronize(std::get<ze_command_queue_handle_t>(sycl::get_native<l0>(q)), UINT64_MAX));

	// Here Level Zero comes first.
	uint32_t one = 1;
	ze_driver_handle_t driver;
	ze_device_handle_t native_device;
	ze_context_handle_t native_context;
	ze_command_queue_handle_t native_queue;
	ze_context_desc_t context_desc = {ZE_STRUCTURE_TYPE_CONTEXT_DESC};
	ze_command_queue_desc_t queue_desc = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
	OK(zeDriverGet(&one, &driver));
	OK(zeDeviceGet(driver, &one, &native_device));
	OK(zeContextCreate(driver, &context_desc, &native_context));
	OK(zeCommandQueueCreate(native_context, native_device, &queue_desc, &native_queue));
	REQUIRE(sycl::make_platform<l0>(driver) == q.get_device().get_platform());
	auto device = sycl::make_device<l0>(native_device);
	REQUIRE(device == q.get_device());
	{
		// The SYCL runtime never takes a context over, whatever it is told.
		auto context = sycl::make_context<l0>({native_context, {device}, ownership::keep});
		cross(sycl::make_queue<l0>({native_queue, device, ownership::transfer}, context), argv[1], ownership::transfer);
	}
	OK(zeContextDestroy(native_context));
	puts("ok interop");
}
