//go:build linux

// Sharing signals with the program, which may change its handlers and its alternate stacks
// at any time. The library needs only the faults of its own code, by which it knows a bad pointer.

#define _GNU_SOURCE
#include <pthread.h>
#include <sys/mman.h>

#include "_cgo_export.h"

enum { SIGNAL_STACK_SIZE = 256 << 10 };

// What the program had set when it loaded the library.
static struct sigaction program_actions[NSIG];
static sigset_t program_mask;

// signal_stack is this thread's alternate stack while it is in the library.
static _Thread_local void *signal_stack;
static pthread_key_t signal_stack_key;
// These are when this thread last looked at the program's settings, and last left the library
// with signal_stack in place.
static _Thread_local uint64_t looked_at, left_at;

void guest_block_signals(sigset_t *old) {
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, old);
}

static void free_signal_stack(void *stack) {
	stack_t installed;
	if (sigaltstack(NULL, &installed) == 0 && installed.ss_sp == stack) {
		sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
	}
	munmap(stack, SIGNAL_STACK_SIZE);
	signal_stack = NULL;
}

// Go's threads inherit this mask, so the program's signals go to the program's threads.
__attribute__((constructor(101))) static void before_go_starts(void) {
	guest_block_signals(&program_mask);
	for (int signal = 1; signal < NSIG; signal++) {
		sigaction(signal, NULL, &program_actions[signal]);
	}
}

// Go has installed its handlers and added SA_ONSTACK to the program's. This undoes that,
// except for SIGPIPE: Go's handler makes an error of a write of its own, and passes on the rest.
__attribute__((constructor)) static void after_go_starts(void) {
	guest_keep_go_fault_handler();
	for (int signal = 1; signal < NSIG; signal++) {
		struct sigaction now, *before = &program_actions[signal];
		if (signal != SIGPIPE && sigaction(signal, NULL, &now) == 0 && (now.sa_handler != before->sa_handler || now.sa_flags != before->sa_flags)) {
			sigaction(signal, before, NULL);
		}
	}
	pthread_key_create(&signal_stack_key, free_signal_stack);
	pthread_sigmask(SIG_SETMASK, &program_mask, NULL);
	guest_lead_loaders_if_linked();
}

// Go's handler for SIGURG has its own stack and blocks all signals.
bool guest_is_go(void) {
	const struct sigaction *action = &program_actions[SIGURG];
	int flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
	return (action->sa_flags & flags) == flags && sigismember(&action->sa_mask, SIGWINCH) == 1;
}

// The program's own alternate stack may be too small for Go's handler, or already freed.
static void swap_signal_stack(guest_call *call) {
	stack_t ours = {.ss_sp = signal_stack, .ss_size = SIGNAL_STACK_SIZE};
	if (!signal_stack || sigaltstack(&ours, &call->program_stack) != 0 || call->program_stack.ss_sp == signal_stack) {
		call->program_stack.ss_flags = SS_DISABLE;
	}
}

// prepare_thread makes a thread's first call into Go. No handler may run until that has
// made room for one on the thread's goroutine.
static void prepare_thread(guest_call *call) {
	sigset_t mask;
	guest_block_signals(&mask);
	void *stack = mmap(NULL, SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
	signal_stack = stack == MAP_FAILED ? NULL : stack;
	pthread_setspecific(signal_stack_key, signal_stack);
	swap_signal_stack(call);
	urmockPrepareThread();
	// A fault that is blocked ends the process.
	sigdelset(&mask, SIGSEGV);
	sigdelset(&mask, SIGBUS);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

#ifdef __x86_64__
static uint64_t cycles(void) { return __builtin_ia32_rdtsc(); }

// follows_at_once reports whether this thread left the library too recently to have made a
// system call since. Other threads can change a handler too, so the last look must be recent.
static bool follows_at_once(void) {
	enum { SHORTER_THAN_A_SYSTEM_CALL = 160, RECENT = 50000 };
	uint64_t now = cycles();
	return now - left_at < SHORTER_THAN_A_SYSTEM_CALL && now - looked_at < RECENT;
}
#else
static uint64_t cycles(void) { return 0; }
static bool follows_at_once(void) { return false; }
#endif

// Looking takes two system calls, which is longer than a query does.
void guest_borrow_signals(guest_call *call) {
	if (follows_at_once()) {
		call->program_stack.ss_flags = SS_DISABLE;
		return;
	}
	if (signal_stack) {
		swap_signal_stack(call);
	} else {
		prepare_thread(call);
	}
	guest_take_faults();
	looked_at = cycles();
}

// A thread that had no alternate stack keeps the library's.
void guest_return_signals(guest_call *call) {
	if (call->program_stack.ss_flags & SS_DISABLE) {
		left_at = cycles();
	} else {
		sigaltstack(&call->program_stack, NULL);
		left_at = 0;
	}
}
