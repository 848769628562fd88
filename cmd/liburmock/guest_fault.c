//go:build linux

// Sorting memory faults. Those of the library's code go to Go, which makes an error of a
// bad pointer, and those of a trap to guest_trap.c. All others go to the handler that the program has installed.
//
// When the program installs a handler, the next call puts a relay in front of it. Each of
// the program's handlers has a relay of its own, because the program may keep the relay
// that it replaced, to call it or to put it back, and means the handler behind it.

#define _GNU_SOURCE
#include <pthread.h>
#include <ucontext.h>

#include "guest.h"

typedef void handler(int signal, siginfo_t *info, void *context);

// The linker defines these as the ends of the library's code.
extern const char __ehdr_start[] __attribute__((visibility("hidden"))), _etext[] __attribute__((visibility("hidden")));

enum { RELAYS = 64, RELAY_FLAGS = SA_SIGINFO | SA_ONSTACK };

static handler *go_handler;

static pthread_mutex_t adopting = PTHREAD_MUTEX_INITIALIZER;
// behind has the program's action for each relay that is in use.
static struct sigaction behind[RELAYS];
static int relay_count;

static bool is_librarys(const siginfo_t *info, const ucontext_t *context) {
#if defined(__x86_64__)
	uintptr_t pc = context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
	uintptr_t pc = context->uc_mcontext.pc;
#else
	uintptr_t pc = 0;
#endif
	// A call of a nil function faults at address 0.
	return info->si_code > 0 && (pc ? pc >= (uintptr_t)__ehdr_start && pc < (uintptr_t)_etext : guest_current() != NULL);
}

// deliver does what the kernel would have done with the program's action.
static void deliver(const struct sigaction *action, int signal, siginfo_t *info, void *context) {
	static const struct sigaction by_default = {.sa_handler = SIG_DFL};
	bool sent = info->si_code <= 0;
	if (action->sa_handler == SIG_IGN && sent) {
		return;
	}
	if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) {
		guest_say_last_words();
		// A fault happens again when this handler returns, but a breakpoint does not.
		sigaction(signal, &by_default, NULL);
		if (sent || signal == SIGTRAP) {
			raise(signal);
		}
		return;
	}
	if (action->sa_flags & SA_RESETHAND) {
		sigaction(signal, &by_default, NULL);
	}
	if (action->sa_flags & SA_SIGINFO) {
		action->sa_sigaction(signal, info, context);
	} else {
		action->sa_handler(signal);
	}
}

static void on_fault(int relay, int signal, siginfo_t *info, void *context) {
	bool librarys = is_librarys(info, context);
	if (guest_on_trap(signal, info, context, librarys || guest_current())) {
		return;
	}
	if (signal != SIGTRAP && librarys) {
		go_handler(signal, info, context);
		return;
	}
	if (signal != SIGTRAP) {
		guest_explain_fault(info, context);
	}
	deliver(&behind[relay], signal, info, context);
}

#define RELAY(row, column) \
	static void relay##row##column(int signal, siginfo_t *info, void *context) { on_fault(8 * row + column, signal, info, context); }
#define ADDRESS(row, column) relay##row##column,
#define ROW(X, r) X(r, 0) X(r, 1) X(r, 2) X(r, 3) X(r, 4) X(r, 5) X(r, 6) X(r, 7)
#define EACH_RELAY(X) ROW(X, 0) ROW(X, 1) ROW(X, 2) ROW(X, 3) ROW(X, 4) ROW(X, 5) ROW(X, 6) ROW(X, 7)

EACH_RELAY(RELAY)

static handler *const relays[RELAYS] = {EACH_RELAY(ADDRESS)};

static bool is_relay(const struct sigaction *action) {
	for (int i = 0; i < RELAYS; i++) {
		if (action->sa_sigaction == relays[i]) {
			return true;
		}
	}
	return false;
}

// relay_to returns the relay for one of the program's actions, or NULL if all are in use.
static handler *relay_to(const struct sigaction *action) {
	for (int i = 0; i < relay_count; i++) {
		if (behind[i].sa_handler == action->sa_handler && behind[i].sa_flags == action->sa_flags) {
			return relays[i];
		}
	}
	if (relay_count == RELAYS) {
		return NULL;
	}
	behind[relay_count] = *action;
	return relays[relay_count++];
}

// The relay blocks the signals that the program's handler would. One that the program has
// put back with signal(2) only needs its flags again.
static void adopt(int signal) {
	struct sigaction action;
	sigaction(signal, NULL, &action);
	handler *relay = is_relay(&action) ? action.sa_sigaction : relay_to(&action);
	if (relay) {
		action.sa_sigaction = relay;
		action.sa_flags = (action.sa_flags & ~SA_RESETHAND) | RELAY_FLAGS;
		sigaction(signal, &action, NULL);
	}
}

static bool is_taken(int signal) {
	struct sigaction action;
	sigaction(signal, NULL, &action);
	return is_relay(&action) && (action.sa_flags & RELAY_FLAGS) == RELAY_FLAGS;
}

// This runs in every call, so it asks about SIGSEGV alone. Crash handlers take both signals.
void guest_take_faults(void) {
	if (!is_taken(SIGSEGV)) {
		pthread_mutex_lock(&adopting);
		adopt(SIGBUS);
		adopt(SIGSEGV);
		pthread_mutex_unlock(&adopting);
	}
}

void guest_take_signal(int signal) {
	if (!is_taken(signal)) {
		pthread_mutex_lock(&adopting);
		adopt(signal);
		pthread_mutex_unlock(&adopting);
	}
}

void guest_keep_go_fault_handler(void) {
	struct sigaction action;
	sigaction(SIGSEGV, NULL, &action);
	go_handler = action.sa_sigaction;
}
