//go:build linux

// The calls of the UR adapter.

#define _GNU_SOURCE
#include <dlfcn.h>

#include "_cgo_export.h"

ur_result ur_call(int stub, uint64_t *words) {
	guest_call call;
	if (guest_forked() && ur_releases[stub]) {
		return UR_SUCCESS;
	}
	if (!guest_enter(&call, true)) {
		return UR_UNINITIALIZED;
	}
	call.frame = words;
	int result = (int)urmockServeUR(stub, words, &call.form);
	guest_leave(&call);
	return result;
}

void ur_call_back(uintptr_t fn, uintptr_t a, uintptr_t b, uintptr_t c) {
	guest_before_callback();
	((void (*)(uintptr_t, uintptr_t, uintptr_t))fn)(a, b, c);
	guest_after_callback();
}

ur_result ur_fill_table(void *caller, uint32_t version, const char *table, entry_point *slots) {
	guest_call call;
	if (!slots) {
		return UR_INVALID_NULL_POINTER;
	}
	if (!guest_enter(&call, false)) {
		return UR_UNINITIALIZED;
	}
	int result = (int)urmockFillURTable((uintptr_t)caller, version, (char *)table, slots);
	guest_leave(&call);
	return result;
}

void ur_fill_slot(entry_point *slots, int slot, int stub) { slots[slot] = ur_stubs[stub]; }

void *ur_open_loader(uintptr_t address) {
	Dl_info module, exporter;
	void *library = dladdr((void *)address, &module) ? dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	if (!library) {
		return NULL;
	}
	// A library with a static loader in it may depend on another that exports one.
	void *init = dlsym(library, "urLoaderInit");
	if (init && dladdr(init, &exporter) && exporter.dli_fbase == module.dli_fbase) {
		return library;
	}
	dlclose(library);
	return NULL;
}
