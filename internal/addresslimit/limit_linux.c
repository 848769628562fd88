//go:build cgo

// The linker sends this module's calls of mmap and pthread_create here. Go's runtime
// cannot go on when one fails. Package syscall does not use them, so memory that the
// simulator asks for on the program's behalf still fails with an error.

#define _GNU_SOURCE
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#pragma GCC visibility push(hidden)

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument);

#pragma GCC visibility pop

void *__real_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument);

static rlim_t limit_on(int resource) {
	struct rlimit limit;
	return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

// exit_if_limited allocates nothing, as there may be no memory left.
static void exit_if_limited(void) {
	enum { STATUS = 2 };
	rlim_t space = limit_on(RLIMIT_AS), data = limit_on(RLIMIT_DATA);
	if (space == RLIM_INFINITY && data == RLIM_INFINITY) {
		return;
	}
	char message[512];
	int length = snprintf(message, sizeof message,
	                      "urmock cannot go on: %.100s has reached its memory limit (ulimit -%c %llu). urmock reserves about 800 MB of "
	                      "address space in each process, besides the device's memory; raise the limit, or limit memory with a cgroup.\n",
	                      program_invocation_short_name, space <= data ? 'v' : 'd', (unsigned long long)(space <= data ? space : data) / 1024);
	(void)!write(STDERR_FILENO, message, length);
	_exit(STATUS);
}

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
	void *memory = __real_mmap(address, size, protection, flags, fd, offset);
	if (memory == MAP_FAILED && errno == ENOMEM) {
		exit_if_limited();
	}
	return memory;
}

// The error is the same for too many threads as for no room for a stack, so this tries to map one.
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
	int error = __real_pthread_create(thread, attributes, run, argument);
	size_t size;
	if (error == EAGAIN && attributes && pthread_attr_getstacksize(attributes, &size) == 0) {
		size += getpagesize();
		void *stack = __wrap_mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (stack != MAP_FAILED) {
			munmap(stack, size);
		}
	}
	return error;
}

#ifdef M_ARENA_MAX
// The C library reserves 64 MB for each thread's heap, so Go's threads would use up
// whatever room a limit leaves.
__attribute__((constructor(101))) static void share_one_heap(void) {
	if (limit_on(RLIMIT_AS) != RLIM_INFINITY) {
		mallopt(M_ARENA_MAX, 1);
	}
}
#endif
