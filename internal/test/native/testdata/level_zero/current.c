// Uses what Level Zero has gained since 1.4. It is built with the headers of 1.4, so it declares
// that by itself, and a wrong layout or calling convention in the driver shows.

#include "common.h"

// Each extension struct here has one field of 32 bits.
typedef struct {
	uint32_t stype;
	const void *next;
	uint32_t value;
} chained;

enum { INIT_DRIVER_TYPE = 0x20021, COUNTER_BASED_POOL = 0x20014, COOPERATIVE = 0x20036, IP_VERSION = 0x1000f, IN_ORDER = 2 };

typedef struct {
	uint32_t x, y, z;
} sizes;

ze_result_t zeInitDrivers(uint32_t *, ze_driver_handle_t *, chained *);
ze_context_handle_t zeDriverGetDefaultContext(ze_driver_handle_t);
ze_result_t zeDeviceGetRootDevice(ze_device_handle_t, ze_device_handle_t *);
ze_result_t zeCommandListHostSynchronize(ze_command_list_handle_t, uint64_t);
ze_result_t zeCommandListAppendLaunchKernelWithArguments(ze_command_list_handle_t, ze_kernel_handle_t, sizes, sizes, void **, const void *,
	ze_event_handle_t, uint32_t, ze_event_handle_t *);
ze_result_t zeCommandListAppendHostFunction(ze_command_list_handle_t, void (*)(void *), void *, const void *, ze_event_handle_t, uint32_t, ze_event_handle_t *);
ze_result_t zesInit(uint32_t);
ze_result_t zesDriverGet(uint32_t *, void **);
ze_result_t zesDeviceGet(void *, uint32_t *, void **);
ze_result_t zesDriverGetDeviceByUuidExp(void *, ze_device_uuid_t, void **, ze_bool_t *, uint32_t *);

static uint32_t one = 1;
static ze_driver_handle_t driver;
static ze_device_handle_t device;
static ze_context_handle_t context;

static void devices(void) {
	ze_device_handle_t tiles[2], root;
	OK(zeDeviceGetSubDevices(device, &(uint32_t){2}, tiles));
	OK(zeDeviceGetRootDevice(tiles[1], &root));
	REQUIRE(root == device);

	chained unknown = {0x7fff0000, NULL, 99}, ip = {IP_VERSION, &unknown}, units = {ZE_STRUCTURE_TYPE_EU_COUNT_EXT, &ip};
	ze_device_properties_t properties = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, &units};
	OK(zeDeviceGetProperties(tiles[1], &properties));
	REQUIRE(units.value == 16 && ip.value == 0x030f0007 && unknown.value == 99);

	void *manager, *managed, *found;
	ze_bool_t on_tile;
	uint32_t tile;
	OK(zesInit(0));
	OK(zesDriverGet(&one, &manager));
	OK(zesDeviceGet(manager, &one, &managed));
	OK(zesDriverGetDeviceByUuidExp(manager, properties.uuid, &found, &on_tile, &tile));
	REQUIRE(found == managed && on_tile && tile == 1);
}

static void increment(void *counter) { ++*(int *)counter; }

static void launches(const char *path) {
	ze_command_list_handle_t list;
	OK(zeCommandListCreateImmediate(context, device, &(ze_command_queue_desc_t){ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .flags = IN_ORDER}, &list));
	ze_event_pool_handle_t pool;
	ze_event_handle_t event;
	chained counter_based = {COUNTER_BASED_POOL};
	OK(zeEventPoolCreate(context, &(ze_event_pool_desc_t){ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, &counter_based, .count = 1}, 0, NULL, &pool));
	OK(zeEventCreate(pool, &(ze_event_desc_t){ZE_STRUCTURE_TYPE_EVENT_DESC}, &event));
	ze_module_handle_t module = load_module(context, device, path, NULL);
	ze_kernel_handle_t reverse = new_kernel(module, "reverse");

	int *in, *extra = NULL;
	OK(zeMemAllocHost(context, &(ze_host_mem_alloc_desc_t){ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC}, 12 * sizeof(int), 0, (void **)&in));
	int *out = in + 6;
	size_t scratch = 3 * sizeof(int);
	void *arguments[] = {&in, &out, &scratch, &extra};
	for (int round = 1; round <= 2; round++) {
		for (int i = 0; i < 6; i++) {
			in[i] = round * i;
		}
		OK(zeCommandListAppendLaunchKernelWithArguments(list, reverse, (sizes){2, 1, 1}, (sizes){3, 1, 1}, arguments, NULL, event, 0, NULL));
		OK(zeEventHostSynchronize(event, UINT64_MAX));
		REQUIRE(out[0] == 2 * round && out[5] == 3 * round);
	}
	chained option = {COOPERATIVE, NULL, 1};
	OK(zeCommandListAppendLaunchKernelWithArguments(list, reverse, (sizes){1, 1, 1}, (sizes){3, 1, 1}, arguments, &option, NULL, 0, NULL));
	option.stype = IP_VERSION;
	EXPECT(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
		zeCommandListAppendLaunchKernelWithArguments(list, reverse, (sizes){1, 1, 1}, (sizes){3, 1, 1}, arguments, &option, NULL, 0, NULL));

	OK(zeCommandListAppendMemoryFill(list, out, &one, 4, 4, NULL, 0, NULL));
	OK(zeCommandListAppendHostFunction(list, increment, out, NULL, NULL, 0, NULL));
	OK(zeCommandListHostSynchronize(list, UINT64_MAX));
	REQUIRE(*out == 2);
	OK(zeMemFreeExt(context, &(ze_memory_free_ext_desc_t){ZE_STRUCTURE_TYPE_MEMORY_FREE_EXT_DESC}, in));
	OK(zeKernelDestroy(reverse));
	OK(zeModuleDestroy(module));
	OK(zeEventDestroy(event));
	OK(zeEventPoolDestroy(pool));
	OK(zeCommandListDestroy(list));
}

static void relaxed_limits(void) {
	ze_device_properties_t properties = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
	OK(zeDeviceGetProperties(device, &properties));
	ze_relaxed_allocation_limits_exp_desc_t relaxed = {ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC};
	ze_device_mem_alloc_desc_t desc = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, &relaxed};
	void *address;
	EXPECT(ZE_RESULT_ERROR_UNSUPPORTED_SIZE, zeMemAllocDevice(context, &desc, properties.maxMemAllocSize + 1, 0, device, &address));
	relaxed.flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
	// The limit is all of this device's memory, so only that now stands in the way.
	EXPECT(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, zeMemAllocDevice(context, &desc, properties.maxMemAllocSize + 1, 0, device, &address));
}

static void extensions(void) {
	void *address;
	OK(zeDriverGetExtensionFunctionAddress(driver, "zeCommandListImmediateAppendCommandListsExp", &address));
	REQUIRE(address);
	EXPECT(ZE_RESULT_ERROR_INVALID_ARGUMENT, zeDriverGetExtensionFunctionAddress(driver, "zeMemGetIpcHandle", &address));
	REQUIRE(!address);

	chained export = {ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC}, hint = {ZE_STRUCTURE_TYPE_MEMORY_COMPRESSION_HINTS_EXT_DESC};
	ze_device_mem_alloc_desc_t desc = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, &hint};
	OK(zeMemAllocDevice(context, &desc, 4, 0, device, &address));
	OK(zeMemFree(context, address));
	hint.next = &export;
	EXPECT(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, zeMemAllocDevice(context, &desc, 4, 0, device, &address));
	hint.next = &hint;
	EXPECT(ZE_RESULT_ERROR_INVALID_ARGUMENT, zeMemAllocDevice(context, &desc, 4, 0, device, &address));
	EXPECT(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, zeContextSystemBarrier(context, device));
}

// With a second argument it fails at the end, so that the launcher explains what was refused.
int main(int argc, char **argv) {
	OK(zeInitDrivers(&one, &driver, &(chained){INIT_DRIVER_TYPE, NULL, 1}));
	OK(zeDeviceGet(driver, &one, &device));
	// A loader that intercepts forgets to wrap this handle, and then crashes on it.
	if (!getenv("ZE_ENABLE_LOADER_INTERCEPT")) {
		OK(zeContextGetStatus(zeDriverGetDefaultContext(driver)));
	}
	OK(zeContextCreate(driver, &(ze_context_desc_t){ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context));
	devices();
	launches(argv[1]);
	relaxed_limits();
	extensions();
	OK(zeContextDestroy(context));
	puts("ok current");
	return argc > 2;
}
