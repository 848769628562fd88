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
	ZE_INVALID_NULL_POINTER = 0x78000007,

	ZE_VERSION = 0x10004,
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

int ze_unsupported(void) { return ZE_UNSUPPORTED_FEATURE; }

// A later loader's tables start with these, and an earlier one's are too short for them.
int ze_fill_table(uint32_t version, ze_entry *table, const ze_entry *entries, size_t size) {
	if (!table) {
		return ZE_INVALID_NULL_POINTER;
	}
	if (version < ZE_VERSION || version >> 16 != ZE_VERSION >> 16) {
		return ZE_UNSUPPORTED_VERSION;
	}
	memcpy(table, entries, size);
	return ZE_SUCCESS;
}
