// Platforms, devices, contexts, queues, samplers and the query protocol.

#include "common.h"

static void gone(cl_context c, void *name) { printf("%s sees the context: %d\n", (char *)name, c == context); }

static void queries(void) {
	size_t size = 77;
	cl_uint room[4] = {9, 9, 9, 9}, count;
	SHOW(clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES, 2, room, &size));
	SHOW(size + room[0]);
	SHOW(clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES, sizeof room, room, &size));
	SHOW(size * 100 + room[0] * 10 + room[1]);
	SHOW(clGetContextInfo(context, 0x7777, 0, NULL, &size));
	SHOW(clGetDeviceInfo(device, 0x7777, 0, NULL, &size));
	SHOW(clGetPlatformInfo(platform, 0x7777, 0, NULL, &size));
	SHOW(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 0, NULL, &count));
	SHOW(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, &device, NULL));
	SHOW(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, NULL));
	SHOW(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 0, NULL, &count) + count);
	SHOW(ASK(cl_platform_id, clGetDeviceInfo, device, CL_DEVICE_PLATFORM) == platform);
	SHOW(clReleaseDevice(device) + ASK(cl_uint, clGetDeviceInfo, device, CL_DEVICE_REFERENCE_COUNT));
	// The queries of OpenCL 3.0 have the same sizes everywhere, but for strings and lists.
	for (cl_device_info name = CL_DEVICE_TYPE; name <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED; name++) {
		int varies = (name >= CL_DEVICE_NAME && name <= CL_DEVICE_EXTENSIONS) || (name >= 0x105F && name <= 0x1062) ||
		             name == CL_DEVICE_OPENCL_C_VERSION || name == CL_DEVICE_BUILT_IN_KERNELS || name == CL_DEVICE_PARTITION_PROPERTIES ||
		             name == CL_DEVICE_PARTITION_TYPE || name == CL_DEVICE_IL_VERSION || name == CL_DEVICE_OPENCL_C_ALL_VERSIONS ||
		             name == CL_DEVICE_OPENCL_C_FEATURES || name == CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED;
		// PoCL has no halves, and gives the enqueue capabilities in too few bytes.
		if (!varies && name != 0x1033 && name != CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES && (name < 0x106A || name > 0x106E)) {
			size = 0;
			status = clGetDeviceInfo(device, name, 0, NULL, &size);
			printf("%#x: %d, %zu bytes\n", name, status, size);
		}
	}
}

static void contexts(void) {
	cl_context_properties given[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0}, got[3];
	cl_context_properties twice[] = {given[0], given[1], given[0], given[1], 0}, unknown[] = {given[0], given[1], 0x7777, 1, 0};
	MADE(clCreateContext(twice, 1, &device, NULL, NULL, &status));
	MADE(clCreateContext(unknown, 1, &device, NULL, NULL, &status));
	MADE(clCreateContext(given, 0, &device, NULL, NULL, &status));
	MADE(clCreateContext(given, 1, &device, NULL, &device, &status));
	cl_context c = NEW(clCreateContextFromType(given, CL_DEVICE_TYPE_ALL, NULL, NULL, &status));
	MUST(clGetContextInfo(c, CL_CONTEXT_PROPERTIES, sizeof got, got, NULL));
	SHOW(memcmp(given, got, sizeof got));
	SHOW(clRetainContext(c) + ASK(cl_uint, clGetContextInfo, c, CL_CONTEXT_REFERENCE_COUNT));
	SHOW(clReleaseContext(c) + ASK(cl_uint, clGetContextInfo, c, CL_CONTEXT_REFERENCE_COUNT));
	MUST(clReleaseContext(c));
	SHOW(clSetContextDestructorCallback(context, NULL, NULL));
	MUST(clSetContextDestructorCallback(context, gone, "first"));
	MUST(clSetContextDestructorCallback(context, gone, "second"));
}

static void queues(void) {
	cl_queue_properties given[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}, got[3];
	MADE(clCreateCommandQueue(context, device, 1 << 9, &status));
	MADE(clCreateCommandQueue(context, NULL, 0, &status));
	cl_command_queue q = NEW(clCreateCommandQueueWithProperties(context, device, given, &status));
	MUST(clGetCommandQueueInfo(q, CL_QUEUE_PROPERTIES_ARRAY, sizeof got, got, NULL));
	SHOW(memcmp(given, got, sizeof got));
	SHOW(ASK(cl_bitfield, clGetCommandQueueInfo, q, CL_QUEUE_PROPERTIES));
	SHOW(ASK(cl_context, clGetCommandQueueInfo, q, CL_QUEUE_CONTEXT) == context);
	SHOW(ASK(cl_device_id, clGetCommandQueueInfo, q, CL_QUEUE_DEVICE) == device);
	MUST(clReleaseCommandQueue(q));
}

static void samplers(void) {
	cl_sampler s = NEW(clCreateSamplerWithProperties(context, (cl_sampler_properties[]){CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0}, &status));
	SHOW(ASK(cl_bool, clGetSamplerInfo, s, CL_SAMPLER_NORMALIZED_COORDS));
	SHOW(ASK(cl_uint, clGetSamplerInfo, s, CL_SAMPLER_ADDRESSING_MODE));
	SHOW(ASK(cl_uint, clGetSamplerInfo, s, CL_SAMPLER_FILTER_MODE));
	MUST(clReleaseSampler(s));
	MADE(clCreateSampler(context, CL_FALSE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST, &status));
}

static void sub_devices(void) {
	cl_device_id part;
	cl_uint count;
	cl_device_partition_property one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0}, got[4];
	SHOW(clCreateSubDevices(device, one, 0, NULL, &count) + count);
	SHOW(clCreateSubDevices(device, (cl_device_partition_property[]){0x7777, 1, 0}, 0, NULL, &count));
	MUST(clCreateSubDevices(device, one, 1, &part, NULL));
	SHOW(ASK(cl_uint, clGetDeviceInfo, part, CL_DEVICE_MAX_COMPUTE_UNITS));
	SHOW(ASK(cl_device_id, clGetDeviceInfo, part, CL_DEVICE_PARENT_DEVICE) == device);
	MUST(clGetDeviceInfo(part, CL_DEVICE_PARTITION_TYPE, sizeof got, got, NULL));
	SHOW(memcmp(one, got, 3 * sizeof *got));
	MUST(clReleaseDevice(part));
}

int main(void) {
	start();
	queries();
	contexts();
	queues();
	samplers();
	sub_devices();
	return stop();
}
