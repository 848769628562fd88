// What the Level Zero programs share. It compiles as C and as C++.

#include <level_zero/ze_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) \
	do { \
		if (!(condition)) { \
			printf("%s:%d: %s\n", __FILE__, __LINE__, #condition); \
			exit(1); \
		} \
	} while (0)

#define EXPECT(want, call) \
	do { \
		ze_result_t got = (call); \
		if (got != (want)) { \
			printf("%s:%d: %s gave %#x\n", __FILE__, __LINE__, #call, got); \
			exit(1); \
		} \
	} while (0)

#define OK(call) EXPECT(ZE_RESULT_SUCCESS, call)

static inline ze_module_handle_t load_module(ze_context_handle_t context, ze_device_handle_t device, const char *path, const ze_module_constants_t *constants) {
	static uint8_t input[1 << 16];
	FILE *file = fopen(path, "rb");
	REQUIRE(file);
	ze_module_desc_t desc = {ZE_STRUCTURE_TYPE_MODULE_DESC, NULL, ZE_MODULE_FORMAT_IL_SPIRV, fread(input, 1, sizeof input, file), input, "", constants};
	fclose(file);
	ze_module_handle_t module;
	OK(zeModuleCreate(context, device, &desc, &module, NULL));
	return module;
}

static inline ze_kernel_handle_t new_kernel(ze_module_handle_t module, const char *name) {
	ze_kernel_desc_t desc = {ZE_STRUCTURE_TYPE_KERNEL_DESC, NULL, 0, name};
	ze_kernel_handle_t kernel;
	OK(zeKernelCreate(module, &desc, &kernel));
	return kernel;
}
