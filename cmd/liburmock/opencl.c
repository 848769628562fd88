//go:build linux

// The library as a driver under the OpenCL loader.

#include <string.h>

#include "_cgo_export.h"

typedef uintptr_t word;

enum { GET_PLATFORM_IDS, GET_PLATFORM_INFO };
enum { SUCCESS = 0, OUT_OF_RESOURCES = -5 };

// refuse fails a call that cannot enter Go.
static word refuse(int slot, uint64_t *words) {
	int at = opencl_signatures[slot].status_word;
	if (at == 0) {
		return OUT_OF_RESOURCES;
	}
	if (at > 0 && words[at]) {
		*(int32_t *)words[at] = OUT_OF_RESOURCES;
	}
	return 0;
}

opencl_result opencl_call(int slot, uint64_t *words) {
	guest_call call;
	if (guest_forked() && opencl_releases(slot)) {
		return SUCCESS;
	}
	if (!guest_enter(&call, true)) {
		return refuse(slot, words);
	}
	word result = urmockServeOpenCL(slot, words, opencl_signatures[slot].words);
	guest_leave(&call);
	return result;
}

// clGetExtensionFunctionAddress is how a loader finds the driver's platforms.
void *clGetExtensionFunctionAddress(const char *name) {
	if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0) {
		return (void *)opencl_dispatch[GET_PLATFORM_IDS];
	}
	return strcmp(name, "clGetPlatformInfo") == 0 ? (void *)opencl_dispatch[GET_PLATFORM_INFO] : NULL;
}

void opencl_call_back(word fn, word a, word b, word c, word d) {
	guest_before_callback();
	((void (*)(word, word, word, word))fn)(a, b, c, d);
	guest_after_callback();
}
