//go:build linux

// The signal handler's half of package traps. When the program touches memory that a command is
// using, its thread stops here until Go has reported that, since it may be about to abort on the
// data. Go cannot be called on a signal stack, and the thread may be inside malloc, so a goroutine
// that is already waiting does the work.

#define _GNU_SOURCE
#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>

#include "guest.h"

// PERF_TRAP is the kernel's TRAP_PERF, which older C libraries lack.
enum { PERF_TRAP = 6, PATIENCE_SECONDS = 2 };

typedef struct {
	atomic_bool is_set;
	uintptr_t start, end, first_page, end_page;
	int protection;
} trap;

static trap traps[GUEST_TRAPS];
static uint64_t trap_tag;

// One access is reported at a time.
static atomic_flag reporting = ATOMIC_FLAG_INIT;
static guest_access access_made;
static sem_t made, reported;

void guest_start_traps(uint64_t tag) {
	trap_tag = tag;
	sem_init(&made, 0, 0);
	sem_init(&reported, 0, 0);
}

void guest_expect_trap(int slot, uintptr_t start, uintptr_t end, uintptr_t first_page, uintptr_t end_page, int protection) {
	trap *t = &traps[slot];
	t->start = start, t->end = end, t->first_page = first_page, t->end_page = end_page, t->protection = protection;
	t->is_set = true;
	if (first_page == end_page || start < first_page || end > end_page) {
		guest_take_signal(SIGTRAP);
	}
}

void guest_forget_trap(int slot) { traps[slot].is_set = false; }

const guest_access *guest_await_access(void) {
	while (sem_wait(&made) != 0) {
	}
	return &access_made;
}

void guest_access_reported(void) {
	sem_post(&reported);
	atomic_flag_clear(&reporting);
}

static bool holds(const trap *t, uintptr_t address) { return address - t->start < t->end - t->start; }

static void report(int slot, uintptr_t address, bool writes, bool given_as_argument) {
	if (guest_forked() || !holds(&traps[slot], address) || atomic_flag_test_and_set(&reporting)) {
		return;
	}
	// A report that took too long has left its answer.
	while (sem_trywait(&reported) == 0) {
	}
	access_made = (guest_access){.slot = slot, .address = address, .writes = writes, .given_as_argument = given_as_argument};
	guest_unwind(&access_made.stack);
	sem_post(&made);
	// The deadline is for a thread that holds a lock which the report needs.
	struct timespec deadline = {time(NULL) + PATIENCE_SECONDS};
	while (sem_timedwait(&reported, &deadline) != 0 && errno == EINTR) {
	}
}

static bool on_watchpoint(const siginfo_t *info, const ucontext_t *context, bool by_library) {
	// The event's data follows the address.
	uint64_t data;
	memcpy(&data, &info->si_addr + 1, sizeof data);
	if (info->si_code != PERF_TRAP || data != trap_tag) {
		return false;
	}
#ifdef __x86_64__
	const greg_t *registers = context->uc_mcontext.gregs;
	for (int slot = 0; !by_library && slot < GUEST_TRAPS; slot++) {
		const trap *t = &traps[slot];
		if (t->is_set && holds(t, (uintptr_t)info->si_addr)) {
			report(slot, (uintptr_t)info->si_addr, false, holds(t, registers[REG_RDI]) || holds(t, registers[REG_RSI]));
			break;
		}
	}
#endif
	return true;
}

static bool is_write(const ucontext_t *context) {
#ifdef __x86_64__
	return context->uc_mcontext.gregs[REG_ERR] & 2;
#else
	return false;
#endif
}

static bool on_page_fault(const siginfo_t *info, const ucontext_t *context, bool by_library) {
	// retried is the last address at which this thread met a trap that had been lifted by then.
	static _Thread_local uintptr_t retried;
	uintptr_t address = (uintptr_t)info->si_addr;
	bool was_set = false;
	for (int slot = 0; info->si_code == SEGV_ACCERR && slot < GUEST_TRAPS; slot++) {
		trap *t = &traps[slot];
		if (address - t->first_page >= t->end_page - t->first_page) {
			continue;
		}
		if (!t->is_set) {
			was_set = true;
			continue;
		}
		mprotect((void *)t->first_page, t->end_page - t->first_page, t->protection);
		t->is_set = false;
		if (!by_library) {
			report(slot, address, is_write(context), true);
		}
		return true;
	}
	// If the access faults again, it was no trap that stopped it.
	bool retries = was_set && retried != address;
	retried = retries ? address : 0;
	return retries;
}

bool guest_on_trap(int signal, const siginfo_t *info, const void *context, bool by_library) {
	int error = errno;
	bool ours = trap_tag && (signal == SIGTRAP ? on_watchpoint(info, context, by_library) : signal == SIGSEGV && on_page_fault(info, context, by_library));
	errno = error;
	return ours;
}
