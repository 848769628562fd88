//go:build linux

// The library as a driver under the Level Zero loader.

#include "ze.h"

#include <string.h>

#include "_cgo_export.h"

enum {
	ZE_SUCCESS = 0,
	ZE_UNINITIALIZED = 0x78000001,
	ZE_UNSUPPORTED_VERSION = 0x78000002,
	ZE_UNSUPPORTED_FEATURE = 0x78000003,
	ZE_INVALID_ARGUMENT = 0x78000004,
	ZE_INVALID_NULL_HANDLE = 0x78000005,
	ZE_INVALID_NULL_POINTER = 0x78000007,

	ZE_OLDEST_VERSION = 0x10004,
};

ze_result ze_call(uint32_t number, uint64_t *frame) {
	guest_call call;
	if (guest_forked() && ze_releases(number)) {
		return ZE_SUCCESS;
	}
	if (!guest_enter(&call, true)) {
		return ZE_UNINITIALIZED;
	}
	int result = (int)urmockServeZE(number, frame);
	guest_leave(&call);
	return result;
}

ze_result ze_unsupported(const char *name) {
	guest_call call;
	if (guest_enter(&call, false)) {
		urmockExplainZE((char *)name);
		guest_leave(&call);
	}
	return ZE_UNSUPPORTED_FEATURE;
}

static _Atomic uint32_t loader_version;

uint32_t ze_loader_version(void) { return loader_version; }

// A loader's tables end with the last slot of its version.
ze_result ze_fill_table(uint32_t version, ze_entry *table, const ze_slot *slots, size_t count) {
	if (!table) {
		return ZE_INVALID_NULL_POINTER;
	}
	if (version < ZE_OLDEST_VERSION || version >> 16 != ZE_OLDEST_VERSION >> 16) {
		return ZE_UNSUPPORTED_VERSION;
	}
	loader_version = version;
	for (size_t i = 0; i < count; i++) {
		if (slots[i].entry && slots[i].since <= version) {
			table[i] = slots[i].entry;
		}
	}
	return ZE_SUCCESS;
}

// Programs ask this way for what their loader may be too old to export, so any entry point
// that is covered can be had.
ze_result ze_function_address(uint64_t driver, const char *name, ze_entry *address) {
	if (!driver) {
		return ZE_INVALID_NULL_HANDLE;
	}
	if (!name || !address) {
		return ZE_INVALID_NULL_POINTER;
	}
	const ze_function *f = ze_functions;
	while (f->name && strcmp(f->name, name) != 0) {
		f++;
	}
	*address = f->entry;
	return f->entry ? ZE_SUCCESS : ZE_INVALID_ARGUMENT;
}
