// Does to its signals what real hosts do, between calls. Each argument names a habit.

#define _GNU_SOURCE
#include "../opencl/common.h"
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#define CHECK(condition) must(!(condition), __LINE__)

enum { ITEMS = 4096 };

static cl_kernel kernel;
static cl_mem buffer;
static int *volatile nowhere = (int *)4096;

// work runs long enough for Go to collect garbage and to be interrupted.
static void work(void) {
	for (int round = 0; round < 20; round++) {
		unsigned last, expected = ITEMS - 1;
		MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, AT(ITEMS, 1, 1), NULL, NOW));
		MUST(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 4 * (ITEMS - 1), 4, &last, NOW));
		for (int i = 0; i < 500; i++) {
			expected = expected * 69069 + 1;
		}
		CHECK(last == expected);
		MUST(clReleaseMemObject(counting(1 << 18)));
	}
}

static void pass_bad_pointer(void) { CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 64, nowhere, NOW) != CL_SUCCESS); }

static stack_t install_stack(size_t size) {
	stack_t stack = {.ss_sp = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), .ss_size = size};
	MUST(sigaltstack(&stack, NULL));
	return stack;
}

static void use_library(void) {
	work();
	pass_bad_pointer();
}

static void *change_stacks(void *unused) {
	stack_t first = install_stack(1 << 16), now;
	use_library();
	MUST(sigaltstack(NULL, &now));
	CHECK(now.ss_sp == first.ss_sp && now.ss_size == first.ss_size);

	MUST(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL));
	MUST(munmap(first.ss_sp, first.ss_size));
	use_library();

	install_stack(4096);
	use_library();

	// This one is freed while it is still installed.
	stack_t last = install_stack(1 << 16);
	MUST(mprotect(last.ss_sp, last.ss_size, PROT_NONE));
	use_library();
	return NULL;
}

static void stacks(void) {
	pthread_t thread;
	change_stacks(NULL);
	MUST(pthread_create(&thread, NULL, change_stacks, NULL));
	MUST(pthread_join(thread, NULL));
}

static volatile sig_atomic_t ticks, strays;

static void tick(int signal) {
	volatile char scratch[32 << 10];
	for (size_t i = 0; i < sizeof scratch; i += 8) {
		scratch[i] = 0xff;
	}
	ticks++;
}

static void stray(int signal) { strays++; }

// timers has handlers with large frames, and without SA_ONSTACK, interrupt the calls.
static void timers(void) {
	struct itimerval often = {{0, 500}, {0, 500}};
	signal(SIGALRM, tick);
	signal(SIGPROF, tick);
	signal(SIGURG, stray);
	MUST(setitimer(ITIMER_REAL, &often, NULL));
	MUST(setitimer(ITIMER_PROF, &often, NULL));
	for (int i = 0; i < 4; i++) {
		work();
	}
	CHECK(ticks > 0 && strays == 0);
}

// waiting takes a signal with sigwait, which no thread of the library's may take instead.
static void waiting(void) {
	sigset_t term;
	int signal;
	work();
	sigemptyset(&term);
	sigaddset(&term, SIGTERM);
	MUST(pthread_sigmask(SIG_BLOCK, &term, NULL));
	MUST(kill(getpid(), SIGTERM));
	work();
	MUST(sigwait(&term, &signal));
}

static sigjmp_buf recovery;
static volatile sig_atomic_t inner_calls, outer_calls;
static struct sigaction replaced;

static void inner(int signal) {
	inner_calls++;
	siglongjmp(recovery, 1);
}

static void outer(int signal, siginfo_t *info, void *context) {
	outer_calls += info->si_addr == nowhere;
	replaced.sa_flags & SA_SIGINFO ? replaced.sa_sigaction(signal, info, context) : replaced.sa_handler(signal);
}

static void fault(void) {
	if (!sigsetjmp(recovery, 1)) {
		*nowhere = 1;
	}
}

static void CL_CALLBACK fault_in_callback(cl_mem released, void *unused) { fault(); }

// handlers installs one handler, chains another in front of it, and takes that out again.
static void handlers(void) {
	signal(SIGSEGV, inner);
	pass_bad_pointer();
	fault();
	CHECK(inner_calls == 1);

	MUST(sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = outer, .sa_flags = SA_SIGINFO}, &replaced));
	pass_bad_pointer();
	fault();
	CHECK(inner_calls == 2 && outer_calls == 1);

	MUST(sigaction(SIGSEGV, &replaced, NULL));
	pass_bad_pointer();
	cl_mem other = counting(1);
	MUST(clSetMemObjectDestructorCallback(other, fault_in_callback, NULL));
	MUST(clReleaseMemObject(other));
	CHECK(inner_calls == 3 && outer_calls == 1);
}

// hasty replaces the handler between two calls with as little time between them as can be.
static void hasty(void) {
	static const struct sigaction action = {.sa_handler = _exit};
	size_t size;
	for (int i = 0; i < 2000; i++) {
		clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
		sigaction(SIGSEGV, &action, NULL);
		CHECK(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, nowhere, NULL) != CL_SUCCESS);
	}
}

static void say_once(int signal) { CHECK(write(STDOUT_FILENO, "handled\n", 8) == 8); }

// crash has a handler that runs once, after which the fault ends the process.
static void crash(void) {
	MUST(sigaction(SIGSEGV, &(struct sigaction){.sa_handler = say_once, .sa_flags = SA_RESETHAND}, NULL));
	pass_bad_pointer();
	*nowhere = 1;
}

int main(int argc, char **argv) {
	static const struct {
		const char *name;
		void (*run)(void);
	} habits[] = {{"stacks", stacks}, {"timers", timers}, {"waiting", waiting}, {"handlers", handlers}, {"hasty", hasty}, {"crash", crash}};
	if (strcmp(argv[1], "stacks") == 0) {
		install_stack(1 << 16);
	}
	start();
	kernel = kernel_of("kernel void churn(global uint *v) { uint x = get_global_id(0);"
	                   "for (int i = 0; i < 500; i++) x = x * 69069 + 1; v[get_global_id(0)] = x; }",
	                   "churn");
	buffer = counting(ITEMS);
	MUST(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
	for (size_t i = 0; i < sizeof habits / sizeof *habits; i++) {
		if (strcmp(argv[1], habits[i].name) == 0) {
			habits[i].run();
			puts("ok");
		}
	}
	MUST(clReleaseMemObject(buffer));
	MUST(clReleaseKernel(kernel));
	return stop();
}
