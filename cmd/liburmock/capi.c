//go:build linux

// The functions of urmock.h. Each brackets a call to the Go function of the same name.

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "_cgo_export.h"

static pthread_key_t error_key;
static pthread_once_t error_key_once = PTHREAD_ONCE_INIT;

static void make_error_key(void) { pthread_key_create(&error_key, free); }

void capi_set_error(char *text) {
	pthread_once(&error_key_once, make_error_key);
	free(pthread_getspecific(error_key));
	pthread_setspecific(error_key, text);
}

const char *urmock_error(void) {
	pthread_once(&error_key_once, make_error_key);
	const char *text = pthread_getspecific(error_key);
	return text ? text : "";
}

// A forked child that only runs its parent's destructors has not tried to use the device, so
// the launcher is not told of it.
static bool enter(guest_call *call, bool capture) {
	if (guest_forked()) {
		capi_set_error(strdup("a forked child cannot use urmock until it calls exec"));
		return false;
	}
	return guest_enter(call, capture);
}

// SERVE is a function's body. STACK is for those whose caller a report may name.
enum { NO_STACK, STACK };
#define SERVE(capture, failure, go_call) \
	guest_call call; \
	if (!enter(&call, capture)) { \
		return failure; \
	} \
	__auto_type result_ = go_call; \
	guest_leave(&call); \
	return result_

int urmock_result(const char *name) { SERVE(NO_STACK, -1, urmockResult(name)); }
const char *urmock_result_name(int result) { SERVE(NO_STACK, NULL, (const char *)urmockResultName(result)); }

bool urmock_block_allocated(void *block, size_t size) { SERVE(STACK, false, urmockBlockAllocated((uintptr_t)block, size)); }
bool urmock_block_freed(void *block) { SERVE(STACK, false, urmockBlockFreed((uintptr_t)block)); }
bool urmock_block_freed_on(void *block, void *queue) { SERVE(STACK, false, urmockBlockFreedOn((uintptr_t)block, (uintptr_t)queue)); }
bool urmock_block_fresh(void *block, size_t size) { SERVE(STACK, false, urmockBlockFresh((uintptr_t)block, size)); }
bool urmock_name(const void *pointer, const char *name) { SERVE(STACK, false, urmockName((uintptr_t)pointer, name)); }

urmock_id urmock_begin(const char *test) { SERVE(NO_STACK, 0, urmockBegin(test)); }

urmock_findings *urmock_end(urmock_id mock) {
	// The findings are the parent's to report.
	if (guest_forked()) {
		return calloc(1, sizeof(urmock_findings));
	}
	SERVE(STACK, NULL, urmockEnd(mock));
}

urmock_findings *urmock_peek(urmock_id mock) { SERVE(NO_STACK, NULL, urmockPeek(mock)); }
urmock_findings *urmock_claim(urmock_id mock, const char *kind) { SERVE(STACK, NULL, urmockClaim(mock, kind)); }
bool urmock_expect(urmock_id mock, const char *kind) { SERVE(STACK, false, urmockExpect(mock, kind)); }
bool urmock_set_level(urmock_id mock, const char *kind, const char *level) { SERVE(NO_STACK, false, urmockSetLevel(mock, kind, level)); }
bool urmock_set_leaks(urmock_id mock, const char *which) { SERVE(NO_STACK, false, urmockSetLeaks(mock, which)); }
bool urmock_expect_death(void) { SERVE(NO_STACK, false, urmockExpectDeath()); }

bool urmock_use_dummy(urmock_id mock) { SERVE(NO_STACK, false, urmockUseDummy(mock)); }
bool urmock_declare_kernel(urmock_id mock, const char *name) { SERVE(NO_STACK, false, urmockDeclareKernel(mock, name)); }
urmock_id urmock_install_kernel_interop(urmock_id mock) { SERVE(NO_STACK, 0, urmockInstallKernelInterop(mock)); }

int urmock_set_mocking_enabled(void *config, bool enable) {
	enum { SUCCESS = 0, UNINITIALIZED = 37, INVALID_NULL_HANDLE = 46 };
	if (!config) {
		return INVALID_NULL_HANDLE;
	}
	SERVE(NO_STACK, UNINITIALIZED, urmockSetMockingEnabled(enable) ? SUCCESS : UNINITIALIZED);
}

// This takes the place of the loader's function in code that does not include <ur_mock_helpers.hpp>.
int urLoaderConfigSetMockingEnabled(void *config, uint8_t enable) { return urmock_set_mocking_enabled(config, enable); }

bool urmock_is_query(const char *entry_point) { SERVE(NO_STACK, false, urmockIsQuery(entry_point)); }
bool urmock_object_made(void *object, void (*destroy)(void *)) { SERVE(NO_STACK, false, urmockObjectMade((uintptr_t)object, (uintptr_t)destroy)); }
bool urmock_object_destroyed(void *object) { SERVE(NO_STACK, false, urmockObjectDestroyed((uintptr_t)object)); }

size_t urmock_add_references(const void *handle, int delta, bool may_destroy) {
	SERVE(delta != 0, 0, urmockAddReferences((uintptr_t)handle, delta, may_destroy));
}

void capi_destroy_object(uintptr_t destroy, uintptr_t object) {
	guest_before_callback();
	((void (*)(uintptr_t))destroy)(object);
	guest_after_callback();
}

// A hook's own stack ends where Go called it, so a report from one goes on with that of the hooked call.
static bool report(guest_call *call, urmock_id mock, const char *kind, const char *message) {
	for (int i = 0; call->outer && i < call->outer->depth && call->depth < GUEST_MAX_DEPTH; i++) {
		call->returns[call->depth++] = call->outer->returns[i];
	}
	return urmockReport(mock, kind, message);
}

bool urmock_report(urmock_id mock, const char *kind, const char *message) { SERVE(STACK, false, report(&call, mock, kind, message)); }

void urmock_free_findings(urmock_findings *list) {
	for (size_t i = 0; list && i < list->count; i++) {
		const urmock_finding *f = &list->items[i];
		const char *texts[] = {f->kind, f->message, f->text, f->entry_point, f->kernel, f->file};
		for (size_t j = 0; j < sizeof texts / sizeof *texts; j++) {
			free((char *)texts[j]);
		}
	}
	free(list);
}

bool urmock_set_profile(urmock_id mock, const char *name_or_path) { SERVE(STACK, false, urmockSetProfile(mock, name_or_path)); }
bool urmock_set_schedule(urmock_id mock, const char *schedule) { SERVE(NO_STACK, false, urmockSetSchedule(mock, schedule)); }
bool urmock_lose_device(urmock_id mock, void *device) { SERVE(STACK, false, urmockLoseDevice(mock, (uintptr_t)device)); }

urmock_id urmock_before(urmock_id mock, const char *entry_points, const urmock_hook *hook) { SERVE(STACK, 0, urmockBefore(mock, entry_points, hook)); }
urmock_id urmock_replace(urmock_id mock, const char *entry_points, const urmock_hook *hook) { SERVE(STACK, 0, urmockReplace(mock, entry_points, hook)); }
urmock_id urmock_after(urmock_id mock, const char *entry_points, const urmock_hook *hook) { SERVE(STACK, 0, urmockAfter(mock, entry_points, hook)); }
urmock_id urmock_fail(urmock_id mock, const char *entry_points, int result) { SERVE(STACK, 0, urmockFail(mock, entry_points, result)); }
urmock_id urmock_fail_nth(urmock_id mock, const char *entry_points, int n, int result) { SERVE(STACK, 0, urmockFailNth(mock, entry_points, n, result)); }

urmock_id urmock_fail_when(urmock_id mock, const char *entry_points, const urmock_hook *when, int result) {
	SERVE(STACK, 0, urmockFailWhen(mock, entry_points, when, result));
}

urmock_id urmock_answer(urmock_id mock, const char *enum_type, uint32_t property, void *object, const void *value, size_t size) {
	SERVE(NO_STACK, 0, urmockAnswer(mock, enum_type, property, (uintptr_t)object, (uintptr_t)value, size));
}

urmock_id urmock_answer_text(urmock_id mock, const char *property, void *object, const char *value) {
	SERVE(NO_STACK, 0, urmockAnswerText(mock, property, (uintptr_t)object, value));
}

bool urmock_remove(urmock_id item) { SERVE(STACK, false, urmockRemove(item)); }

int64_t urmock_count(urmock_id mock, const char *entry_points) { SERVE(NO_STACK, -1, urmockCount(mock, entry_points)); }
bool urmock_reset_counts(urmock_id mock) { SERVE(NO_STACK, false, urmockResetCounts(mock)); }

urmock_id urmock_record(urmock_id mock, const char *entry_points, const char *params_type, size_t params_size) {
	SERVE(NO_STACK, 0, urmockRecord(mock, entry_points, params_type, params_size));
}

int64_t urmock_recorded_count(urmock_id recording) { SERVE(NO_STACK, -1, urmockRecordedCount(recording)); }
bool urmock_recorded(urmock_id recording, size_t index, urmock_call *into) { SERVE(NO_STACK, false, urmockRecorded(recording, index, into)); }

urmock_id urmock_gate(urmock_id mock, const char *entry_points, const urmock_hook *when) { SERVE(NO_STACK, 0, urmockGate(mock, entry_points, when)); }
bool urmock_gate_wait(urmock_id gate) { SERVE(NO_STACK, false, urmockGateWait(gate)); }
bool urmock_gate_fail(urmock_id gate, int result) { SERVE(NO_STACK, false, urmockGateFail(gate, result)); }
urmock_id urmock_hold(urmock_id mock, const char *kernel, void *queue) { SERVE(STACK, 0, urmockHold(mock, kernel, (uintptr_t)queue)); }
int urmock_hold_step(urmock_id hold) { SERVE(STACK, -1, urmockHoldStep(hold)); }
int64_t urmock_held(urmock_id gate_or_hold) { SERVE(NO_STACK, -1, urmockHeld(gate_or_hold)); }
bool urmock_wait_until_blocked(urmock_id mock) { SERVE(NO_STACK, false, urmockWaitUntilBlocked(mock)); }

void *urmock_dummy(urmock_id mock, const char *kind, void *parent) { SERVE(STACK, NULL, (void *)urmockDummy(mock, kind, (uintptr_t)parent)); }
int64_t urmock_ref_count(void *handle) { SERVE(NO_STACK, -1, urmockRefCount((uintptr_t)handle)); }

int capi_call_hook(uintptr_t call, uintptr_t data, uintptr_t entry_point, uintptr_t params) {
	guest_before_hook();
	int result = ((int (*)(uintptr_t, uintptr_t, uintptr_t))call)(data, entry_point, params);
	guest_after_hook();
	return result;
}

static void call_exported(uintptr_t a, uintptr_t b, uintptr_t data) {
	guest_call call;
	if (guest_enter(&call, true)) {
		urmockCallExported(data, a, b);
		guest_leave(&call);
	}
}

static void call_exported_with_one(uintptr_t a, uintptr_t data) { call_exported(a, 0, data); }
static void call_exported_with_none(uintptr_t data) { call_exported(0, 0, data); }

uintptr_t capi_exported(int arguments) {
	return arguments == 0 ? (uintptr_t)call_exported_with_none : arguments == 1 ? (uintptr_t)call_exported_with_one : (uintptr_t)call_exported;
}
