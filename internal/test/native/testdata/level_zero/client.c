// Usage: client JOB [KERNELS.spv]

#include "common.h"

#include <level_zero/layers/zel_tracing_api.h>
#include <level_zero/zes_api.h>

enum { N = 64 };

static ze_device_handle_t devices[8];
static uint32_t device_count = 8;
static ze_context_handle_t context;
static ze_command_queue_handle_t queue;
static ze_command_list_handle_t list;
static ze_fence_handle_t fence;
static const char *kernels;

static const ze_device_mem_alloc_desc_t device_desc = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
static const ze_host_mem_alloc_desc_t host_desc = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
static const ze_fence_desc_t fence_desc = {ZE_STRUCTURE_TYPE_FENCE_DESC};

static void run_list(void) {
	OK(zeCommandListClose(list));
	OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
	OK(zeFenceHostSynchronize(fence, UINT64_MAX));
	OK(zeFenceReset(fence));
	OK(zeCommandListReset(list));
}

static void list_devices(void) {
	for (uint32_t i = 0; i < device_count; i++) {
		zes_device_properties_t properties = {ZES_STRUCTURE_TYPE_DEVICE_PROPERTIES};
		zes_pci_properties_t pci = {ZES_STRUCTURE_TYPE_PCI_PROPERTIES};
		zes_mem_state_t state = {ZES_STRUCTURE_TYPE_MEM_STATE};
		zes_device_handle_t device = (zes_device_handle_t)devices[i];
		zes_mem_handle_t memory;
		zes_temp_handle_t sensor;
		uint32_t one = 1, tiles = 0;
		double celsius;
		OK(zeDeviceGetSubDevices(devices[i], &tiles, NULL));
		OK(zesDeviceGetProperties(device, &properties));
		OK(zesDevicePciGetProperties(device, &pci));
		OK(zesDeviceEnumMemoryModules(device, &one, &memory));
		OK(zesMemoryGetState(memory, &state));
		OK(zesDeviceEnumTemperatureSensors(device, &one, &sensor));
		OK(zesTemperatureGetState(sensor, &celsius));
		REQUIRE(properties.stype == ZES_STRUCTURE_TYPE_DEVICE_PROPERTIES && properties.numSubdevices == tiles);
		REQUIRE(state.health == ZES_MEM_HEALTH_OK && state.free == state.size && celsius > 0);
		printf("%s: bus %u, %u tiles\n", properties.core.name, pci.address.bus, tiles);
	}
}

static void compute(void) {
	int data[N], *in, *out, factor = 3, constant = 42;
	for (int i = 0; i < N; i++) {
		data[i] = i;
	}
	OK(zeMemAllocDevice(context, &device_desc, sizeof data, 64, devices[0], (void **)&in));
	OK(zeMemAllocShared(context, &device_desc, &host_desc, sizeof data, 0, devices[0], (void **)&out));
	uint32_t id = 7, count = 0;
	const void *value = &constant;
	ze_module_handle_t module = load_module(context, devices[0], kernels, &(ze_module_constants_t){1, &id, &value});
	ze_kernel_handle_t scale = new_kernel(module, "scale"), reverse = new_kernel(module, "reverse");

	ze_event_pool_handle_t pool;
	ze_event_handle_t scaled;
	OK(zeEventPoolCreate(context, &(ze_event_pool_desc_t){.flags = ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, .count = 1}, 1, devices, &pool));
	OK(zeEventCreate(pool, &(ze_event_desc_t){0}, &scaled));
	OK(zeCommandListAppendMemoryCopy(list, in, data, sizeof data, NULL, 0, NULL));
	OK(zeCommandListAppendBarrier(list, NULL, 0, NULL));
	OK(zeKernelSetGroupSize(scale, 16, 1, 1));
	OK(zeKernelSetArgumentValue(scale, 0, sizeof in, &in));
	OK(zeKernelSetArgumentValue(scale, 1, sizeof factor, &factor));
	EXPECT(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX, zeKernelSetArgumentValue(scale, 2, sizeof factor, &factor));
	EXPECT(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE, zeKernelSetArgumentValue(scale, 1, 1, &factor));
	OK(zeCommandListAppendLaunchKernel(list, scale, &(ze_group_count_t){N / 16, 1, 1}, scaled, 0, NULL));
	OK(zeKernelSetGroupSize(reverse, 8, 1, 1));
	OK(zeKernelSetArgumentValue(reverse, 0, sizeof in, &in));
	OK(zeKernelSetArgumentValue(reverse, 1, sizeof out, &out));
	OK(zeKernelSetArgumentValue(reverse, 2, 8 * sizeof(int), NULL));
	OK(zeKernelSetArgumentValue(reverse, 3, sizeof(void *), NULL));
	OK(zeCommandListAppendLaunchKernel(list, reverse, &(ze_group_count_t){N / 8, 1, 1}, NULL, 1, &scaled));
	run_list();
	for (int i = 0; i < N; i++) {
		REQUIRE(out[i] == 3 * (i ^ 7));
	}
	ze_kernel_timestamp_result_t times;
	OK(zeEventQueryKernelTimestamp(scaled, &times));
	REQUIRE(times.global.kernelStart < times.global.kernelEnd);

	// The native binary has the kernels, and the constant.
	size_t size = 0;
	OK(zeModuleGetNativeBinary(module, &size, NULL));
	uint8_t *binary = malloc(size);
	OK(zeModuleGetNativeBinary(module, &size, binary));
	ze_module_handle_t cached;
	OK(zeModuleCreate(context, devices[0], &(ze_module_desc_t){.format = ZE_MODULE_FORMAT_NATIVE, .inputSize = size, .pInputModule = binary}, &cached, NULL));
	free(binary);
	const char *names[4];
	OK(zeModuleGetKernelNames(cached, &count, NULL));
	REQUIRE(count == 4);
	OK(zeModuleGetKernelNames(cached, &count, names));
	REQUIRE(strlen(names[0]) + strlen(names[1]) + strlen(names[2]) + strlen(names[3]) == strlen("scale" "reverse" "constant_of" "blend"));
	ze_kernel_handle_t constant_of = new_kernel(cached, "constant_of");
	ze_command_list_handle_t immediate;
	OK(zeCommandListCreateImmediate(context, devices[0], &(ze_command_queue_desc_t){.mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS}, &immediate));
	OK(zeKernelSetArgumentValue(constant_of, 0, sizeof out, &out));
	OK(zeCommandListAppendLaunchKernel(immediate, constant_of, &(ze_group_count_t){1, 1, 1}, NULL, 0, NULL));
	REQUIRE(*out == constant);

	OK(zeCommandListDestroy(immediate));
	OK(zeKernelDestroy(constant_of));
	OK(zeKernelDestroy(scale));
	OK(zeKernelDestroy(reverse));
	OK(zeModuleDestroy(cached));
	OK(zeModuleDestroy(module));
	OK(zeEventDestroy(scaled));
	OK(zeEventPoolDestroy(pool));
	OK(zeMemFree(context, in));
	OK(zeMemFree(context, out));
}

static void images(void) {
	ze_image_desc_t desc = {
		.flags = ZE_IMAGE_FLAG_KERNEL_WRITE, .type = ZE_IMAGE_TYPE_2D, .width = 3, .height = 1,
		.format = {ZE_IMAGE_FORMAT_LAYOUT_32, ZE_IMAGE_FORMAT_TYPE_FLOAT, ZE_IMAGE_FORMAT_SWIZZLE_R, ZE_IMAGE_FORMAT_SWIZZLE_0, ZE_IMAGE_FORMAT_SWIZZLE_0, ZE_IMAGE_FORMAT_SWIZZLE_1},
	};
	ze_image_handle_t in, out;
	ze_sampler_handle_t sampler;
	OK(zeImageCreate(context, devices[0], &desc, &in) | zeImageCreate(context, devices[0], &desc, &out));
	OK(zeSamplerCreate(context, devices[0], &(ze_sampler_desc_t){.addressMode = ZE_SAMPLER_ADDRESS_MODE_CLAMP, .filterMode = ZE_SAMPLER_FILTER_MODE_LINEAR}, &sampler));
	ze_module_handle_t module = load_module(context, devices[0], kernels, NULL);
	ze_kernel_handle_t blend = new_kernel(module, "blend");
	OK(zeKernelSetArgumentValue(blend, 0, sizeof in, &in) | zeKernelSetArgumentValue(blend, 1, sizeof sampler, &sampler) | zeKernelSetArgumentValue(blend, 2, sizeof out, &out));

	float texels[] = {2, 4, 8};
	OK(zeCommandListAppendImageCopyFromMemory(list, in, texels, NULL, NULL, 0, NULL) | zeCommandListAppendBarrier(list, NULL, 0, NULL));
	OK(zeCommandListAppendLaunchKernel(list, blend, &(ze_group_count_t){3, 1, 1}, NULL, 0, NULL) | zeCommandListAppendBarrier(list, NULL, 0, NULL));
	OK(zeCommandListAppendImageCopyToMemory(list, texels, out, &(ze_image_region_t){0, 0, 0, 3, 1, 1}, NULL, 0, NULL) | zeCommandListClose(list));
	OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence) | zeFenceHostSynchronize(fence, UINT64_MAX));
	REQUIRE(texels[0] == 2 && texels[1] == 3 && texels[2] == 6);
	OK(zeKernelDestroy(blend) | zeModuleDestroy(module) | zeSamplerDestroy(sampler) | zeImageDestroy(in) | zeImageDestroy(out));
}

static void errors(void) {
	ze_fence_handle_t other;
	EXPECT(ZE_RESULT_ERROR_INVALID_NULL_HANDLE, zeFenceReset(NULL));
	EXPECT(ZE_RESULT_ERROR_INVALID_NULL_POINTER, zeFenceCreate(queue, NULL, &other));
	EXPECT(ZE_RESULT_ERROR_INVALID_NULL_POINTER, zeFenceCreate(queue, &fence_desc, NULL));
	EXPECT(ZE_RESULT_ERROR_INVALID_ENUMERATION, zeFenceCreate(queue, &(ze_fence_desc_t){.flags = 2}, &other));
	EXPECT(ZE_RESULT_NOT_READY, zeFenceHostSynchronize(fence, UINT64_MAX));
	EXPECT(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, zeContextSystemBarrier(context, devices[0]));

	const char *bad[] = {"not SPIR-V at all", "\x03\x02\x23\x07 but then not"};
	for (int i = 0; i < 2; i++) {
		ze_module_handle_t module;
		ze_module_build_log_handle_t log;
		ze_module_desc_t desc = {.inputSize = strlen(bad[i]), .pInputModule = (const uint8_t *)bad[i]};
		EXPECT(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, zeModuleCreate(context, devices[0], &desc, &module, &log));
		char text[8];
		size_t size = sizeof text;
		OK(zeModuleBuildLogGetString(log, &size, text));
		REQUIRE(strlen(text) == sizeof text - 1);
		OK(zeModuleBuildLogDestroy(log));
	}

	ze_device_properties_t properties = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2};
	OK(zeDeviceGetProperties(devices[0], &properties));
	REQUIRE(properties.timerResolution == 1000000000);
}

static void leak(void) {
	void *forgotten;
	OK(zeMemAllocDevice(context, &device_desc, 16, 0, devices[0], &forgotten));
}

static void race(void) {
	int zero = 0, copy, *data;
	OK(zeMemAllocDevice(context, &device_desc, sizeof zero, 0, devices[0], (void **)&data));
	OK(zeCommandListAppendMemoryFill(list, data, &zero, sizeof zero, sizeof zero, NULL, 0, NULL));
	OK(zeCommandListAppendMemoryCopy(list, &copy, data, sizeof copy, NULL, 0, NULL));
	run_list();
	OK(zeMemFree(context, data));
}

static void before_wait(ze_fence_host_synchronize_params_t *params, ze_result_t result, void *name, void **slot) {
	(void)result;
	*slot = name;
	printf("%s: waiting, while the fence says %d\n", (char *)name, zeFenceQueryStatus(*params->phFence));
	*params->ptimeout = UINT64_MAX;
}

static void after_wait(ze_fence_host_synchronize_params_t *params, ze_result_t result, void *name, void **slot) {
	(void)params, (void)name;
	printf("%s: the wait gave %d\n", (char *)*slot, result);
}

static void trace(void) {
	zel_tracer_handle_t tracer;
	OK(zelTracerCreate(&(zel_tracer_desc_t){.pUserData = "tracer"}, &tracer));
	OK(zelTracerSetPrologues(tracer, &(zel_core_callbacks_t){.Fence.pfnHostSynchronizeCb = before_wait}));
	OK(zelTracerSetEpilogues(tracer, &(zel_core_callbacks_t){.Fence.pfnHostSynchronizeCb = after_wait}));
	OK(zelTracerSetEnabled(tracer, 1));
	OK(zeCommandListClose(list));
	OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
	OK(zeFenceHostSynchronize(fence, 0));
	OK(zelTracerSetEnabled(tracer, 0));
	OK(zelTracerDestroy(tracer));
}

int main(int argc, char **argv) {
	static const struct {
		const char *name;
		void (*run)(void);
	} jobs[] = {{"devices", list_devices}, {"compute", compute}, {"images", images}, {"errors", errors}, {"leak", leak}, {"race", race}, {"trace", trace}};
	kernels = argv[argc - 1];

	ze_driver_handle_t driver;
	uint32_t one = 1;
	OK(zeInit(ZE_INIT_FLAG_GPU_ONLY));
	OK(zeDriverGet(&one, &driver));
	OK(zeDeviceGet(driver, &device_count, devices));
	OK(zeContextCreate(driver, &(ze_context_desc_t){0}, &context));
	OK(zeCommandQueueCreate(context, devices[0], &(ze_command_queue_desc_t){0}, &queue));
	OK(zeCommandListCreate(context, devices[0], &(ze_command_list_desc_t){0}, &list));
	OK(zeFenceCreate(queue, &fence_desc, &fence));
	for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++) {
		if (!strcmp(jobs[i].name, argv[1])) {
			jobs[i].run();
			printf("ok %s\n", argv[1]);
		}
	}
	OK(zeFenceDestroy(fence));
	OK(zeCommandListDestroy(list));
	OK(zeCommandQueueDestroy(queue));
	OK(zeContextDestroy(context));
}
