//go:build linux

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "_cgo_export.h"

// retain calls the OpenCL entry point in a slot of the dispatch table, unless the handle is a dummy.
static int32_t retain(int slot, uintptr_t handle) {
	guest_call call;
	if (!guest_enter(&call, false)) {
		return 0;
	}
	bool is_real = urmockIsOpenCLHandle(handle);
	guest_leave(&call);
	return is_real ? (int32_t)opencl_call(slot, &handle) : 0;
}

static int32_t retain_context(uintptr_t handle) { return retain(6, handle); }
static int32_t retain_queue(uintptr_t handle) { return retain(10, handle); }
static int32_t retain_mem(uintptr_t handle) { return retain(17, handle); }
static int32_t retain_program(uintptr_t handle) { return retain(28, handle); }
static int32_t retain_kernel(uintptr_t handle) { return retain(36, handle); }
static int32_t retain_event(uintptr_t handle) { return retain(43, handle); }
static int32_t retain_device(uintptr_t handle) { return retain(94, handle); }

const retainer retainers[RETAINERS] = {
	{"clRetainContext", retain_context}, {"clRetainCommandQueue", retain_queue}, {"clRetainMemObject", retain_mem},
	{"clRetainProgram", retain_program}, {"clRetainKernel", retain_kernel},      {"clRetainEvent", retain_event},
	{"clRetainDevice", retain_device},
};

const char *retain_real_adapter(void) {
	static const char adapter[] = "/libur_adapter_opencl.so.0";
	static char path[PATH_MAX + sizeof adapter];
	void *loader = dlopen("libur_loader.so.0", RTLD_LAZY | RTLD_NOLOAD);
	if (!loader) {
		return "";
	}
	bool found = dlinfo(loader, RTLD_DI_ORIGIN, path) == 0 && access(strcat(path, adapter), R_OK) == 0;
	dlclose(loader);
	return found ? path : "";
}

const char *retain_load(const void *file, size_t size) {
	// The descriptor stays open, or another library could be loaded by the same path.
	int descriptor = memfd_create("urmock", MFD_CLOEXEC);
	if (descriptor < 0 || write(descriptor, file, size) != (ssize_t)size) {
		return strerror(errno);
	}
	char path[64];
	snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), descriptor);
	return dlopen(path, RTLD_LAZY) ? NULL : dlerror();
}
