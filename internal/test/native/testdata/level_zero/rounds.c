// Repeats one kind of work: rounds JOB COUNT KERNELS.spv.

#include "common.h"

int main(int argc, char **argv) {
	ze_driver_handle_t driver;
	ze_device_handle_t device;
	ze_context_handle_t context;
	ze_command_queue_handle_t queue;
	ze_command_list_handle_t list;
	ze_fence_handle_t fence;
	void *data;
	OK(zeInit(0));
	OK(zeDriverGet(&(uint32_t){1}, &driver));
	OK(zeDeviceGet(driver, &(uint32_t){1}, &device));
	OK(zeContextCreate(driver, &(ze_context_desc_t){0}, &context));
	OK(zeCommandQueueCreate(context, device, &(ze_command_queue_desc_t){0}, &queue));
	OK(zeCommandListCreate(context, device, &(ze_command_list_desc_t){0}, &list));
	OK(zeFenceCreate(queue, &(ze_fence_desc_t){0}, &fence));
	int values[64] = {0};
	OK(zeMemAllocDevice(context, &(ze_device_mem_alloc_desc_t){0}, sizeof values, 0, device, &data));
	ze_module_handle_t module = load_module(context, device, argv[3], NULL);
	ze_kernel_handle_t kernel = new_kernel(module, "scale");
	OK(zeKernelSetGroupSize(kernel, 64, 1, 1));
	OK(zeKernelSetArgumentValue(kernel, 0, sizeof data, &data));
	for (int i = 0, count = atoi(argv[2]); i < count; i++) {
		if (!strcmp(argv[1], "query")) {
			OK(zeDeviceGetProperties(device, &(ze_device_properties_t){0}));
		} else if (!strcmp(argv[1], "create")) {
			void *made;
			OK(zeMemAllocDevice(context, &(ze_device_mem_alloc_desc_t){0}, sizeof values, 0, device, &made));
			OK(zeMemFree(context, made));
		} else {
			OK(zeCommandListReset(list));
			OK(zeCommandListAppendMemoryCopy(list, data, values, sizeof values, NULL, 0, NULL));
			OK(zeCommandListAppendBarrier(list, NULL, 0, NULL));
			OK(zeKernelSetArgumentValue(kernel, 1, sizeof i, &i));
			OK(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){1, 1, 1}, NULL, 0, NULL));
			OK(zeCommandListClose(list));
			OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
			OK(zeFenceHostSynchronize(fence, UINT64_MAX));
			OK(zeFenceReset(fence));
		}
	}
	OK(zeKernelDestroy(kernel));
	OK(zeModuleDestroy(module));
	OK(zeMemFree(context, data));
	OK(zeFenceDestroy(fence));
	OK(zeCommandListDestroy(list));
	OK(zeCommandQueueDestroy(queue));
	OK(zeContextDestroy(context));
}
