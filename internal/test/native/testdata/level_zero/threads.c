// A ring of threads, each of which waits for its neighbour's event with a timeout.

#include <pthread.h>

#include "common.h"

enum { THREADS = 32, ROUNDS = 50 };

static const uint64_t minute = 60000000000;
static ze_device_handle_t device;
static ze_context_handle_t context;
static ze_module_handle_t module;
static ze_event_handle_t events[THREADS * ROUNDS];

static void *work(void *argument) {
	int id = (int)(size_t)argument, factor = -1, *value;
	ze_command_queue_handle_t queue;
	ze_command_list_handle_t list;
	ze_fence_handle_t fence;
	ze_kernel_handle_t kernel = new_kernel(module, "scale");
	OK(zeCommandQueueCreate(context, device, &(ze_command_queue_desc_t){0}, &queue));
	OK(zeCommandListCreate(context, device, &(ze_command_list_desc_t){0}, &list));
	OK(zeFenceCreate(queue, &(ze_fence_desc_t){0}, &fence));
	OK(zeKernelSetArgumentValue(kernel, 1, sizeof factor, &factor));
	for (int round = 0; round < ROUNDS; round++) {
		OK(zeMemAllocHost(context, &(ze_host_mem_alloc_desc_t){0}, sizeof *value, 0, (void **)&value));
		*value = round;
		OK(zeKernelSetArgumentValue(kernel, 0, sizeof value, &value));
		OK(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){1, 1, 1}, events[round * THREADS + id], 0, NULL));
		OK(zeCommandListClose(list));
		OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
		OK(zeEventHostSynchronize(events[round * THREADS + (id + 1) % THREADS], minute));
		OK(zeFenceHostSynchronize(fence, minute));
		REQUIRE(*value == -round);
		OK(zeFenceReset(fence) | zeCommandListReset(list) | zeMemFree(context, value));
	}
	OK(zeFenceDestroy(fence) | zeCommandListDestroy(list) | zeCommandQueueDestroy(queue) | zeKernelDestroy(kernel));
	return NULL;
}

int main(int argc, char **argv) {
	ze_driver_handle_t driver;
	ze_event_pool_handle_t pool;
	pthread_t threads[THREADS];
	OK(zeInit(0));
	OK(zeDriverGet(&(uint32_t){1}, &driver));
	OK(zeDeviceGet(driver, &(uint32_t){1}, &device));
	OK(zeContextCreate(driver, &(ze_context_desc_t){0}, &context));
	module = load_module(context, device, argv[1], NULL);
	OK(zeEventPoolCreate(context, &(ze_event_pool_desc_t){.flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE, .count = THREADS * ROUNDS}, 0, NULL, &pool));
	for (int i = 0; i < THREADS * ROUNDS; i++) {
		OK(zeEventCreate(pool, &(ze_event_desc_t){.index = i}, &events[i]));
	}
	for (size_t i = 0; i < THREADS; i++) {
		pthread_create(&threads[i], NULL, work, (void *)i);
	}
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], NULL);
	}
	for (int i = 0; i < THREADS * ROUNDS; i++) {
		OK(zeEventDestroy(events[i]));
	}
	OK(zeEventPoolDestroy(pool) | zeModuleDestroy(module) | zeContextDestroy(context));
	puts("ok threads");
}
