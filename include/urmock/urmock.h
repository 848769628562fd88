// The C API of liburmock.so: hooks, faults and findings for a test that runs in the same
// process as the code under test. It needs no header of Unified Runtime. C++ tests use
// <urmock/urmock.hpp> or <urmock/gtest.hpp>, which are built on it.
//
// Any thread may call these functions, and so may a hook. One that fails returns 0, NULL or,
// where it says so, -1, and urmock_error then gives the reason.

#ifndef URMOCK_H
#define URMOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// urmock_id names a mock, or a hook, fault, answer, gate, hold or recording of one. It is never 0.
typedef uint64_t urmock_id;

// urmock_error returns why this thread's last call failed. The text lasts until the next failure.
const char *urmock_error(void);

// urmock_mark names what the program does from now on. Findings carry the mark that was set
// when the calls behind them were made. NULL clears it.
void urmock_mark(const char *name);

// urmock_result returns the ur_result_t with a name such as "OUT_OF_DEVICE_MEMORY", or -1.
int urmock_result(const char *name);

// urmock_result_name is the reverse of urmock_result. The text lasts as long as the process.
const char *urmock_result_name(int result);

// Pools
//
// An allocator that carves USM up tells urmock of its blocks, and each is then checked as an
// allocation is. These need no mock. A bad pointer is also a finding.

// urmock_block_allocated gives size bytes bounds of their own, and makes them uninitialised.
bool urmock_block_allocated(void *block, size_t size);

// urmock_block_freed takes a block back. The host must have waited for the commands that use it.
bool urmock_block_freed(void *block);

// urmock_block_freed_on takes a block back for the later commands of a queue, which must come after
// all that use it now. The queue is one of UR, OpenCL or Level Zero, or NULL to leave that unchecked.
bool urmock_block_freed_on(void *block, void *queue);

// urmock_block_fresh only makes size bytes uninitialised again.
bool urmock_block_fresh(void *block, size_t size);

// urmock_name names in reports the block, or else the allocation, that a pointer points into.
bool urmock_name(const void *pointer, const char *name);

// Findings

// urmock_finding is one misuse, however often it happened. No string is NULL.
typedef struct urmock_finding {
  // kind is a name such as "data-race". What urmock_end has to say of the test itself, such
  // as that an expected finding never came, has an empty kind.
  const char *kind;
  // message is one line, and text the whole report, with source lines.
  const char *message, *text;
  // These are the call at fault and the kernel involved, if any.
  const char *entry_point, *kernel;
  // file and line are the first source line in the report, if it has one.
  const char *file;
  int line;
  // repeats counts the further faults that were folded into this one.
  int repeats;
  // is_warning is set if it should be shown, but should not fail the test.
  bool is_warning;
} urmock_finding;

// urmock_findings is a list, which the caller gives to urmock_free_findings.
typedef struct urmock_findings {
  size_t count;
  urmock_finding *items;
} urmock_findings;

void urmock_free_findings(urmock_findings *list);

// Tests and mocks

// urmock_begin starts a mock. All mocks are views of the process's one simulated machine: each
// owns the hooks that are added through it, and counts calls from its own start.
//
// A mock with a name is a test. It sets the mark, and takes the findings that are made until it
// ends. A mock whose name is NULL shares the findings of the test around it, or is a test itself
// if there is none.
//
// A framework that must not load the library before a test does sets URMOCK_TEST to its process's
// ID, a space and the test's name. The library then begins that test when it starts, and the first
// call to urmock_begin takes it over. A child process only starts with that name as its mark.
urmock_id urmock_begin(const char *test);

// URMOCK_PROCESS is a mock that lasts as long as the process, and is no test.
#define URMOCK_PROCESS ((urmock_id)1)

// urmock_end removes all that was added through the mock, and waits for its hooks to return. If
// the mock is a test, it then runs the pending commands, looks for leaks, and returns the
// findings that were not claimed. The caller must report each item to its test framework.
urmock_findings *urmock_end(urmock_id mock);

// urmock_peek returns the test's unclaimed findings so far.
urmock_findings *urmock_peek(urmock_id mock);

// urmock_claim removes the findings of one kind so far and returns them. They fail neither the
// test nor "urmock run". For the kind "leak" it first looks for leaks, as urmock_end does.
urmock_findings *urmock_claim(urmock_id mock, const char *kind);

// urmock_expect has the test claim a kind when it ends, and fail if there is no such finding.
bool urmock_expect(urmock_id mock, const char *kind);

// urmock_report adds a finding to the test, with the caller's stack.
bool urmock_report(urmock_id mock, const char *kind, const char *message);

// urmock_set_level sets what a kind of finding does in this test: "fail", "warn" or "off".
bool urmock_set_level(urmock_id mock, const char *kind, const char *level);

// urmock_set_leaks sets which of the objects that this test makes must be gone when it ends:
// "memory", "all", or "at-exit" for none until the process ends.
bool urmock_set_leaks(urmock_id mock, const char *which);

// urmock_expect_death says that this process is the child of a death test. Its findings then go
// to standard error, where the parent can match them, and do not fail "urmock run".
bool urmock_expect_death(void);

// The machine

// urmock_set_profile simulates another machine until the mock ends: one that is built in, such
// as "h100", or that of a YAML file.
bool urmock_set_profile(urmock_id mock, const char *name_or_path);

// urmock_set_schedule sets when commands run, until the mock ends: "late", "eager" or "random:N".
bool urmock_set_schedule(urmock_id mock, const char *schedule);

// urmock_use_dummy puts the dummy back end, on which every call succeeds, in the simulator's
// place until the mock ends.
bool urmock_use_dummy(urmock_id mock);

// urmock_declare_kernel gives every program that is not SPIR-V a kernel with no body, for as long
// as the process lasts.
bool urmock_declare_kernel(urmock_id mock, const char *name);

// urmock_install_kernel_interop adds hooks that make a kernel from any native handle agree with
// its context, as sycl::make_kernel demands.
urmock_id urmock_install_kernel_interop(urmock_id mock);

// urmock_lose_device makes a ur_device_handle_t lost until the mock ends.
bool urmock_lose_device(urmock_id mock, void *device);

// Hooks and faults
//
// An argument called entry_points is a name such as "urUSMFree", or a pattern such as
// "urUSM*Alloc" or "*".

// URMOCK_PASS is what a replace hook returns to hand the call on. From any other hook it is success.
#define URMOCK_PASS (-1)

// urmock_hook is a function with its data.
typedef struct urmock_hook {
  // call returns a ur_result_t or URMOCK_PASS; as a condition, it returns 0 for false. params
  // points to the entry point's *_params_t, which is one pointer to each argument. call must
  // not unwind or jump out.
  int (*call)(void *data, const char *entry_point, void *params);
  void *data;
  // destroy, unless NULL, is given data once call can no longer run. It is not called if
  // adding the hook fails.
  void (*destroy)(void *data);
  // These are the name and size of the *_params_t that call expects, so that a wrong one is
  // refused. They may be NULL and 0.
  const char *params_type;
  size_t params_size;
} urmock_hook;

// A before hook may change the arguments, or fail the call. The oldest runs first.
urmock_id urmock_before(urmock_id mock, const char *entry_points, const urmock_hook *hook);

// A replace hook answers in place of the device. The newest is asked first.
urmock_id urmock_replace(urmock_id mock, const char *entry_points, const urmock_hook *hook);

// An after hook runs when the call has succeeded, and may change its outputs or fail it.
urmock_id urmock_after(urmock_id mock, const char *entry_points, const urmock_hook *hook);

// These make calls return result: every call, the nth from now counting from 1, or each for
// which a condition holds.
urmock_id urmock_fail(urmock_id mock, const char *entry_points, int result);
urmock_id urmock_fail_nth(urmock_id mock, const char *entry_points, int n, int result);
urmock_id urmock_fail_when(urmock_id mock, const char *entry_points, const urmock_hook *when, int result);

// urmock_answer makes size bytes the answer to a query, for one handle or, if object is NULL,
// for all. The query is the name of an enum, such as "ur_device_info_t", and a value of it.
urmock_id urmock_answer(urmock_id mock, const char *enum_type, uint32_t property, void *object, const void *value, size_t size);

// urmock_answer_text is urmock_answer with a name such as "DEVICE_INFO_MAX_WORK_GROUP_SIZE",
// and a value in JSON.
urmock_id urmock_answer_text(urmock_id mock, const char *property, void *object, const char *value);

// urmock_remove takes away a hook, fault or answer, opens a gate, releases a hold, or stops a recording.
bool urmock_remove(urmock_id item);

// Counts and recordings

// urmock_count returns how many calls have begun since the mock did, or -1.
int64_t urmock_count(urmock_id mock, const char *entry_points);

// urmock_reset_counts starts the mock's counts again.
bool urmock_reset_counts(urmock_id mock);

// urmock_call is a deep copy of a call that has ended. It lasts until its mock ends.
typedef struct urmock_call {
  const char *entry_point;
  // params is as for a hook, with the outputs as the caller got them.
  void *params;
  int result;
  // json is the call as a line of a trace.
  const char *json;
} urmock_call;

// urmock_record starts a recording. params_type and params_size are as in urmock_hook.
urmock_id urmock_record(urmock_id mock, const char *entry_points, const char *params_type, size_t params_size);

// urmock_recorded_count returns the number of calls in a recording, or -1.
int64_t urmock_recorded_count(urmock_id recording);

// urmock_recorded stores a recording's call with that index, oldest first.
bool urmock_recorded(urmock_id recording, size_t index, urmock_call *call);

// Gates and holds

// urmock_gate blocks each call for which when, unless it is NULL, holds, until the gate is removed.
urmock_id urmock_gate(urmock_id mock, const char *entry_points, const urmock_hook *when);

// urmock_gate_wait blocks until a call is at the gate. It fails after ten seconds.
bool urmock_gate_wait(urmock_id gate);

// urmock_gate_fail removes a gate, and makes its calls return result.
bool urmock_gate_fail(urmock_id gate, int result);

// urmock_hold keeps the commands that are enqueued from now on from running, until it is
// removed. kernel, unless NULL, narrows that to the launches of one kernel, and queue to the
// commands of one ur_queue_handle_t.
urmock_id urmock_hold(urmock_id mock, const char *kernel, void *queue);

// urmock_hold_step lets the oldest held command run. It returns 1, or 0 if there is none, or -1.
int urmock_hold_step(urmock_id hold);

// urmock_held returns the number of calls at a gate or of commands in a hold, or -1.
int64_t urmock_held(urmock_id gate_or_hold);

// urmock_wait_until_blocked blocks until some call waits for a command that cannot run. It
// fails after ten seconds.
bool urmock_wait_until_blocked(urmock_id mock);

// Dummy handles

// urmock_dummy returns a handle with one reference, of a kind such as "queue" or
// "ur_queue_handle_t", that the device accepts as its own. parent may be NULL.
void *urmock_dummy(urmock_id mock, const char *kind, void *parent);

// urmock_ref_count returns the references to a handle's object, which is 0 once it is released, or -1.
int64_t urmock_ref_count(void *handle);

#ifdef __cplusplus
}
#endif

#endif
