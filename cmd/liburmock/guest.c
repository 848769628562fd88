//go:build linux

// The life of the process: loading, calls, forks and exit.

#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "_cgo_export.h"

static _Thread_local guest_call *current;
static atomic_int threads_in_call;
static atomic_bool started;
static bool forked;
static int launcher_socket = -1;
static struct sigaction host_sigurg;

// Of Go's threads, a child has only the one that forked.
static void after_fork(void) {
	forked = true;
	if (launcher_socket >= 0) {
		close(launcher_socket);
		launcher_socket = -1;
	}
}

// A Go runtime takes SIGURG as it loads. A Go program needs it back, or its own
// goroutines are never preempted.
__attribute__((constructor(101))) static void before_go_starts(void) { sigaction(SIGURG, NULL, &host_sigurg); }

__attribute__((constructor)) static void after_go_starts(void) {
	if (host_sigurg.sa_handler != SIG_DFL && host_sigurg.sa_handler != SIG_IGN) {
		sigaction(SIGURG, &host_sigurg, NULL);
	}
	pthread_atfork(NULL, NULL, after_fork);
}

// Go's handler for SIGURG has its own stack and blocks all signals.
bool guest_is_go(void) {
	int flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
	return (host_sigurg.sa_flags & flags) == flags && sigismember(&host_sigurg.sa_mask, SIGWINCH) == 1;
}

// An atexit handler would be too early: the SYCL runtime releases its objects later.
__attribute__((destructor)) static void at_exit(void) {
	guest_call call;
	if (started && !forked && guest_enter(&call, true)) {
		urmockExit();
		guest_leave(&call);
	}
}

void guest_started(bool every_fault) {
	guest_watch_faults(every_fault);
	started = true;
}

void guest_close_on_fork(int fd) { launcher_socket = fd; }

bool guest_enter(guest_call *call, bool capture) {
	if (forked) {
		static atomic_flag told = ATOMIC_FLAG_INIT;
		if (!atomic_flag_test_and_set(&told)) {
			dprintf(STDERR_FILENO, "liburmock: a forked child cannot use the device until it calls exec\n");
		}
		return false;
	}
	call->depth = 0;
	if (capture) {
		guest_recall(call);
	}
	call->outer = current;
	current = call;
	if (call->outer == NULL) {
		threads_in_call++;
	}
	return true;
}

void guest_leave(guest_call *call) {
	if (call->outer == NULL) {
		threads_in_call--;
	}
	current = call->outer;
}

guest_call *guest_current(void) { return current; }

bool guest_forked(void) { return forked; }

int guest_threads_in_call(void) { return threads_in_call; }

// urmock_mark names what the program does from now on, such as a test. Findings
// carry the mark that was set when the calls behind them were made. NULL clears it.
void urmock_mark(const char *name) {
	if (!forked) {
		urmockMark((char *)name);
	}
}
