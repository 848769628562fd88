// Level Zero commands run between SYCL kernels, on a queue and in a graph. With an argument, the
// last kernel does not wait for them.

#include "common.h"

#include <sycl/ext/oneapi/backend/level_zero.hpp>
#include <sycl/sycl.hpp>

constexpr auto l0 = sycl::backend::ext_oneapi_level_zero;

template <typename Native> static void submit(sycl::queue &q, int *data, bool waits, Native native) {
	auto written = q.single_task([=] { data[0] += 1; });
	auto copied = q.submit([&](sycl::handler &h) {
		h.depends_on(written);
		h.ext_codeplay_enqueue_native_command(native);
	});
	q.single_task(waits ? copied : written, [=] { data[2] += data[1]; });
}

int main(int argc, char **) {
	OK(zeInit(0));
	sycl::queue q;
	int *data = sycl::malloc_shared<int>(3, q);
	data[0] = data[1] = data[2] = 0;
	auto copy = [=](ze_command_list_handle_t list) { OK(zeCommandListAppendMemoryCopy(list, data + 1, data, sizeof *data, nullptr, 0, nullptr)); };

	ze_command_list_desc_t desc = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
	ze_command_list_handle_t list;
	OK(zeCommandListCreate(sycl::get_native<l0>(q.get_context()), sycl::get_native<l0>(q.get_device()), &desc, &list));
	copy(list);
	OK(zeCommandListClose(list));
	auto native = std::get<ze_command_queue_handle_t>(sycl::get_native<l0>(q));
	submit(q, data, argc == 1, [&](sycl::interop_handle) { OK(zeCommandQueueExecuteCommandLists(native, 1, &list, nullptr)); });
	q.wait();
	OK(zeCommandListDestroy(list));
	printf("queue: %d\n", data[2]);

	{
		sycl::ext::oneapi::experimental::command_graph graph(q);
		graph.begin_recording(q);
		submit(q, data, argc == 1, [=](sycl::interop_handle handle) { copy(handle.ext_codeplay_get_native_graph<l0>()); });
		graph.end_recording();
		auto executable = graph.finalize();
		q.ext_oneapi_graph(executable).wait();
		q.ext_oneapi_graph(executable).wait();
	}
	printf("graph: %d\n", data[2]);
	sycl::free(data, q);
}
