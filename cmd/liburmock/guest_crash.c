//go:build linux

// Explaining the crash of a program that touches device memory.

#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "_cgo_export.h"

enum { MAX_SUSPECTS = 16, PATIENCE_SECONDS = 5 };

static pid_t watched;
// Unless this is set, a fault that cannot be about device memory is not explained.
static bool explain_all;

// One fault is explained at a time.
static atomic_flag explaining = ATOMIC_FLAG_INIT;
static guest_call fault_stack;
static uint64_t suspects[MAX_SUSPECTS];
static int suspect_count;

static void list_suspects(const siginfo_t *info, const ucontext_t *context) {
	suspect_count = 0;
#ifdef __x86_64__
	// Device addresses are not canonical, and for those the processor gives no address.
	if (info->si_code == SI_KERNEL) {
		for (int r = REG_R8; r < REG_RSP; r++) {
			suspects[suspect_count++] = context->uc_mcontext.gregs[r];
		}
	}
#else
	suspects[suspect_count++] = (uintptr_t)info->si_addr;
#endif
}

static void *explain(void *unused) {
	urmockFault(suspects, suspect_count, &fault_stack);
	return NULL;
}

void guest_explain_fault(const siginfo_t *info, const void *context) {
	// During a call, this thread may hold the locks that an explanation needs.
	if (!guest_current() && getpid() == watched && !atomic_flag_test_and_set(&explaining)) {
		list_suspects(info, context);
		bool done = true;
		if (suspect_count > 0 || explain_all) {
			guest_unwind(&fault_stack);
			// Go cannot be called on a signal stack. The deadline is for a fault under a lock.
			struct timespec deadline = {time(NULL) + PATIENCE_SECONDS};
			pthread_t thread;
			done = pthread_create(&thread, NULL, explain, NULL) != 0 || pthread_timedjoin_np(thread, NULL, &deadline) == 0;
		}
		if (done) {
			atomic_flag_clear(&explaining);
		}
	}
}

void guest_explain_faults(bool every_fault) {
	explain_all = every_fault;
	watched = getpid();
}
