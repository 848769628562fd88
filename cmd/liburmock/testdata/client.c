// Calls the mock through the real loader. It prints "ok", or each check that failed.

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ur_api.h>

// Before DPC++ 2025.3, which brought this macro, the function took a list of adapters.
#ifndef UR_KERNEL_LAUNCH_PROPERTIES_FLAGS_MASK
#define urPlatformGet(adapter, ...) urPlatformGet(&adapter, 1, __VA_ARGS__)
#endif

static bool failed;

#define CHECK(condition) ((condition) || (failed = printf("line %d: %s\n", __LINE__, #condition)))
#define OK(call) CHECK((call) == UR_RESULT_SUCCESS)

static ur_adapter_handle_t adapters[8];
static uint32_t adapter_count;
static ur_device_handle_t device;
static ur_context_handle_t context;
static ur_queue_handle_t queue;

static void start(void) {
	OK(urLoaderInit(0, NULL));
	OK(urAdapterGet(0, NULL, &adapter_count));
	OK(urAdapterGet(adapter_count, adapters, NULL));
	for (uint32_t i = 0; i < adapter_count; i++) {
		ur_platform_handle_t platform;
		char name[256] = "";
		OK(urPlatformGet(adapters[i], 1, &platform, NULL));
		OK(urPlatformGetInfo(platform, UR_PLATFORM_INFO_NAME, sizeof name, name, NULL));
		if (strstr(name, "urmock")) {
			OK(urDeviceGet(platform, UR_DEVICE_TYPE_GPU, 1, &device, NULL));
		}
	}
	OK(urContextCreate(1, &device, NULL, &context));
	OK(urQueueCreate(context, device, NULL, &queue));
}

static void stop(void) {
	OK(urQueueRelease(queue));
	OK(urContextRelease(context));
	OK(urDeviceRelease(device));
	for (uint32_t i = 0; i < adapter_count; i++) {
		OK(urAdapterRelease(adapters[i]));
	}
	OK(urLoaderTearDown());
}

static void note_event(ur_event_handle_t event, ur_execution_info_t status, void *seen) {
	CHECK(status == UR_EXECUTION_INFO_COMPLETE);
	*(ur_event_handle_t *)seen = event;
}

static void work(void) {
	ur_context_handle_t owner;
	OK(urQueueGetInfo(queue, UR_QUEUE_INFO_CONTEXT, sizeof owner, &owner, NULL));
	CHECK(owner == context);

	ur_mem_handle_t buffer;
	ur_event_handle_t read, seen = NULL;
	char box[5] = "";
	ur_buffer_properties_t contents = {UR_STRUCTURE_TYPE_BUFFER_PROPERTIES, NULL, "abcdefghijkl"};
	OK(urMemBufferCreate(context, UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, 12, &contents, &buffer));
	OK(urEnqueueMemBufferReadRect(queue, buffer, false, (ur_rect_offset_t){2, 1, 0}, (ur_rect_offset_t){0},
	                              (ur_rect_region_t){2, 2, 1}, 4, 12, 2, 4, box, 0, NULL, &read));
	OK(urEventSetCallback(read, UR_EXECUTION_INFO_COMPLETE, note_event, &seen));
	OK(urEventWait(1, &read));
	CHECK(seen == read && !strcmp(box, "ghkl"));
	OK(urEventRelease(read));
	OK(urMemRelease(buffer));

	char *shared;
	OK(urUSMSharedAlloc(context, device, NULL, NULL, 5, (void **)&shared));
	OK(urEnqueueUSMMemcpy(queue, true, shared, box, 5, 0, NULL, NULL));
	CHECK(!strcmp(shared, "ghkl"));
	OK(urUSMFree(context, shared));

	// This entry point comes after the loader's unlisted slot.
	CHECK(urEnqueueNativeCommandExp(queue, NULL, NULL, 0, NULL, NULL, 0, NULL, NULL) == UR_RESULT_ERROR_INVALID_NULL_POINTER);
}

static void misuse(void) {
	enum { SIZE = 1 << 16 };
	void *memory;
	OK(urUSMDeviceAlloc(context, device, NULL, NULL, SIZE, &memory));
	CHECK(urQueueCreate(context, device, memory, &queue) == UR_RESULT_ERROR_INVALID_HOST_PTR);

	ur_event_handle_t copied;
	void *host = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	mprotect(host, SIZE / 2, PROT_NONE); // The call itself looks only at the last byte.
	OK(urEnqueueUSMMemcpy(queue, false, host, memory, SIZE, 0, NULL, &copied));
	CHECK(urEventWait(1, &copied) != UR_RESULT_SUCCESS);
	OK(urEventRelease(copied));
	CHECK(urEventRetain(copied) == UR_RESULT_ERROR_INVALID_EVENT);
	OK(urUSMFree(context, memory));
}

int main(int argc, char **argv) {
	// The loader may be stopped and started again.
	for (int round = 0; round < 2; round++) {
		start();
		argc > 1 && !strcmp(argv[1], "misuse") ? misuse() : work();
		stop();
	}
	printf(failed ? "failed\n" : "ok on %u\n", adapter_count);
}
