//go:build linux

// The calls of the UR adapter.

#include "_cgo_export.h"

ur_result ur_call(uint32_t function, uint64_t *frame) {
	guest_call call;
	if (!ur_loader_accepted()) {
		return UR_UNSUPPORTED_VERSION;
	}
	if (guest_forked() && ur_releases(function)) {
		return UR_SUCCESS;
	}
	if (!guest_enter(&call, true)) {
		return UR_UNINITIALIZED;
	}
	int result = (int)urmockServeUR(function, frame);
	guest_leave(&call);
	return result;
}

void ur_call_back(uintptr_t fn, uintptr_t a, uintptr_t b, uintptr_t c) {
	guest_before_callback();
	((void (*)(uintptr_t, uintptr_t, uintptr_t))fn)(a, b, c);
	guest_after_callback();
}
