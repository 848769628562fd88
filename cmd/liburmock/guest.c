//go:build linux

// The life of the process: loading, calls and exit.

#define _GNU_SOURCE
#include <stdatomic.h>
#include <unistd.h>

#include "_cgo_export.h"

static _Thread_local guest_call *current;
static atomic_bool started;

// An atexit handler would be too early: the SYCL runtime releases its objects later.
__attribute__((destructor)) static void at_exit(void) {
	guest_call call;
	if (started && !guest_forked() && guest_enter(&call, true)) {
		if (guest_script_has_ended(&call)) {
			call.depth = 0; // It is as if main had returned.
		}
		bool must_fail = urmockExit();
		guest_leave(&call);
		if (must_fail) {
			fflush(NULL);
			_exit(1);
		}
	}
}

void guest_started(bool every_fault) {
	guest_explain_faults(every_fault);
	started = true;
}

bool guest_enter(guest_call *call, bool capture) {
	if (guest_forked()) {
		guest_report_forked_call();
		return false;
	}
	guest_borrow_signals(call);
	call->form = 0;
	call->depth = 0;
	if (capture) {
		guest_recall(call);
		guest_add_script_lines(call);
	}
	call->outer = current;
	current = call;
	guest_count_thread(1);
	return true;
}

void guest_leave(guest_call *call) {
	guest_count_thread(-1);
	current = call->outer;
	guest_return_signals(call);
}

void guest_before_hook(void) {
	if (current) {
		guest_count_thread(-1);
	}
}

void guest_after_hook(void) {
	if (current) {
		guest_count_thread(1);
	}
}

void guest_before_callback(void) {
	guest_before_hook();
	if (current) {
		guest_return_signals(current);
	}
}

void guest_after_callback(void) {
	if (current) {
		guest_borrow_signals(current);
	}
	guest_after_hook();
}

guest_call *guest_current(void) { return current; }

guest_call **guest_current_address(void) { return &current; }

// urmock_mark names what the program does from now on, such as a test. Findings
// carry the mark that was set when the calls behind them were made. NULL clears it.
void urmock_mark(const char *name) {
	guest_call call;
	if (!guest_forked() && guest_enter(&call, false)) {
		urmockMark((char *)name);
		guest_leave(&call);
	}
}
