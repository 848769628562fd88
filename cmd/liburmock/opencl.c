//go:build linux

// The entry points of the OpenCL driver. No header of OpenCL is needed: every
// argument is one word, and package opencl knows what they mean.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <string.h>

#include "_cgo_export.h"

typedef uintptr_t word;

enum { GET_PLATFORM_IDS, GET_PLATFORM_INFO };
enum { SUCCESS = 0, OUT_OF_RESOURCES = -5 };

int8_t opencl_status_words[OPENCL_SLOTS];
bool opencl_releases[OPENCL_SLOTS];

// refuse fails a call that cannot enter Go.
static word refuse(int slot, word *words) {
	int at = opencl_status_words[slot];
	if (at == 0) {
		return OUT_OF_RESOURCES;
	}
	if (at > 0 && words[at]) {
		*(int32_t *)words[at] = OUT_OF_RESOURCES;
	}
	return 0;
}

__attribute__((noinline)) static word serve(int slot, word *words) {
	guest_call call;
	if (guest_forked() && opencl_releases[slot]) {
		return SUCCESS;
	}
	if (!guest_enter(&call, true)) {
		return refuse(slot, words);
	}
	word result = urmockServeOpenCL(slot, words);
	guest_leave(&call);
	return result;
}

// Each stub takes as many arguments as the longest entry point. Those that a caller
// did not pass are words of its own stack, which nothing looks at.
#define STUB(tens, units) \
	static word stub##tens##_##units(word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l, word m, word n) { \
		word words[OPENCL_MAX_WORDS] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n}; \
		return serve(10 * tens + units, words); \
	}
#define ADDRESS(tens, units) (void *)stub##tens##_##units,

#define NINE(X, t) X(t, 0) X(t, 1) X(t, 2) X(t, 3) X(t, 4) X(t, 5) X(t, 6) X(t, 7) X(t, 8)
#define TEN(X, t) NINE(X, t) X(t, 9)
#define EACH_SLOT(X) \
	TEN(X, 0) TEN(X, 1) TEN(X, 2) TEN(X, 3) TEN(X, 4) TEN(X, 5) TEN(X, 6) TEN(X, 7) \
	TEN(X, 8) TEN(X, 9) TEN(X, 10) TEN(X, 11) TEN(X, 12) TEN(X, 13) NINE(X, 14)

EACH_SLOT(STUB)

void *const opencl_dispatch[OPENCL_SLOTS] = {EACH_SLOT(ADDRESS)};

// clGetExtensionFunctionAddress is how a loader finds the driver's platforms.
void *clGetExtensionFunctionAddress(const char *name) {
	if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0) {
		return opencl_dispatch[GET_PLATFORM_IDS];
	}
	return strcmp(name, "clGetPlatformInfo") == 0 ? opencl_dispatch[GET_PLATFORM_INFO] : NULL;
}

void opencl_call_back(word fn, word a, word b, word c, word d) {
	guest_before_callback();
	((void (*)(word, word, word, word))fn)(a, b, c, d);
	guest_after_callback();
}

void opencl_suit_sycl(void) {
	static const char adapter[] = "/libur_adapter_opencl.so.0";
	char path[PATH_MAX + sizeof adapter];
	void *loader = dlopen("libur_loader.so.0", RTLD_LAZY | RTLD_NOLOAD);
	if (!loader) {
		return;
	}
	if (dlinfo(loader, RTLD_DI_ORIGIN, path) == 0) {
		dlopen(strcat(path, adapter), RTLD_LAZY);
	}
	dlclose(loader);
}
