// Prints what the first device claims, and uses it. The arguments are a language version and
// the path of claims.cl, with a kernel "macros" added.

#include "common.h"

#include <CL/cl_ext.h>

static cl_mem image(cl_channel_type type, size_t width, size_t height, size_t depth, void *texels) {
	if (!ASK(cl_bool, clGetDeviceInfo, device, CL_DEVICE_IMAGE_SUPPORT)) {
		return NULL;
	}
	cl_image_format format = {CL_RGBA, type};
	cl_image_desc desc = {depth ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D, width, height, depth};
	return NEW(clCreateImage(context, texels ? CL_MEM_COPY_HOST_PTR : 0, &format, &desc, texels, &status));
}

static void list(cl_device_info query) {
	cl_name_version names[128];
	size_t size;
	MUST(clGetDeviceInfo(device, query, sizeof names, names, &size));
	for (size_t i = 0; i < size / sizeof *names; i++) {
		printf("lists %s\n", names[i].name);
	}
}

// The host's own extensions are each one function.
static void use_host_extensions(void) {
	clCreateProgramWithILKHR_fn from_il = clGetExtensionFunctionAddressForPlatform(platform, "clCreateProgramWithILKHR");
	const uint32_t empty_module[] = {0x07230203, 0x10000, 0, 1, 0, 2 << 16 | 17, 4, 2 << 16 | 17, 6, 3 << 16 | 14, 2, 2};
	cl_program program = NEW(from_il(context, empty_module, sizeof empty_module, &status));
	MUST(clBuildProgram(program, 0, NULL, NULL, NULL, NULL) | clReleaseProgram(program));
	puts("uses cl_khr_il_program");
}

// These extensions have no part in the language, and so no macro.
static void used_by_host(const char *extension, int works) {
	printf("%s %s\nhost %s\n", works ? "uses" : "fails", extension, extension);
}

static void use_queries_and_usm(cl_kernel kernel, size_t items) {
	cl_uchar uuid[CL_UUID_SIZE_KHR] = {0};
	MUST(clGetDeviceInfo(device, CL_DEVICE_UUID_KHR, sizeof uuid, uuid, NULL));
	used_by_host("cl_khr_device_uuid", uuid[0] != 0);
	if (ASK(cl_device_type, clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) {
		used_by_host("cl_khr_pci_bus_info", ASK(cl_device_pci_bus_info_khr, clGetDeviceInfo, device, CL_DEVICE_PCI_BUS_INFO_KHR).pci_bus != 0);
		used_by_host("cl_intel_device_attribute_query", ASK(cl_uint, clGetDeviceInfo, device, CL_DEVICE_NUM_SLICES_INTEL) != 0);
	}

	size_t local = 0;
	clGetKernelSuggestedLocalWorkSizeKHR_fn suggest = clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelSuggestedLocalWorkSizeKHR");
	MUST(suggest(queue, kernel, 1, NULL, &items, &local));
	used_by_host("cl_khr_suggested_local_work_size", local != 0 && items % local == 0);

	clDeviceMemAllocINTEL_fn allocate = clGetExtensionFunctionAddressForPlatform(platform, "clDeviceMemAllocINTEL");
	clMemBlockingFreeINTEL_fn release = clGetExtensionFunctionAddressForPlatform(platform, "clMemBlockingFreeINTEL");
	void *memory = NEW(allocate(context, device, NULL, 64, 0, &status));
	used_by_host("cl_intel_unified_shared_memory", memory && !release(context, memory));
}

static void use(const char *standard, const char *source) {
	size_t sizes[16];
	MUST(clGetDeviceInfo(device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes, NULL));
	size_t size = sizes[0], items = 2 * size;
	char options[64], log[4096];
	snprintf(options, sizeof options, "-cl-std=%s -Werror -D SIZE=%zu", standard, size);
	cl_program program = from_source(source);
	if (clBuildProgram(program, 0, NULL, options, NULL, NULL)) {
		clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
		printf("%s\n", log);
		exit(1);
	}
	use_host_extensions();

	int words[4 * 64];
	for (int i = 0; i < 4 * 64; i++) {
		words[i] = i;
	}
	cl_mem arguments[] = {
		counting(8 * items), image(CL_UNORM_INT8, 64, 4, 0, words), image(CL_UNORM_INT8, 64, 2, 0, NULL),
		image(CL_UNSIGNED_INT8, size, 2, 2, NULL), image(CL_UNSIGNED_INT8, 64, 1, 0, NULL),
	};
	cl_kernel kernel = NEW(clCreateKernel(program, "use", &status)), macros = NEW(clCreateKernel(program, "macros", &status));
	for (cl_uint i = 0; i < ASK(cl_uint, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS); i++) {
		MUST(clSetKernelArg(kernel, i, sizeof *arguments, &arguments[i]));
	}
	use_queries_and_usm(kernel, items);
	MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, NOW) | clEnqueueTask(queue, macros, NOW));
	MUST(clFinish(queue));
	if (arguments[1]) {
		MUST(clEnqueueReadImage(queue, arguments[2], CL_TRUE, AT(0, 0, 0), AT(items, 1, 1), 0, 0, words, NOW));
		MUST(clEnqueueReadImage(queue, arguments[3], CL_TRUE, AT(0, 0, 1), AT(size, 2, 1), 0, 0, words + items, NOW));
		for (size_t i = 0; i < items; i++) {
			if (words[i] != i || words[items + i] != i * 0x01010101) {
				printf("fails in the images at %zu\n", i);
			}
		}
	}
	for (int i = 0; i < 5 && arguments[i]; i++) {
		MUST(clReleaseMemObject(arguments[i]));
	}
	MUST(clReleaseKernel(kernel) | clReleaseKernel(macros) | clReleaseProgram(program));
}

int main(int argc, char **argv) {
	start();
	list(CL_DEVICE_EXTENSIONS_WITH_VERSION);
	list(CL_DEVICE_OPENCL_C_FEATURES);
	static char source[1 << 16];
	fread(source, 1, sizeof source - 1, fopen(argv[2], "r"));
	use(argv[1], source);
	return stop();
}
