//go:build cgo

// The linker sends this module's calls of mmap and pthread_create here. Go's runtime
// cannot go on when one fails. Package syscall does not use them, so memory that the
// simulator asks for on the program's behalf still fails with an error.

#define _GNU_SOURCE
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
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
	                      "urmock cannot go on: %.100s has reached its memory limit (ulimit -%c %llu). The simulated device's memory and "
	                      "its checks count towards it; raise the limit, or limit memory with a cgroup.\n",
	                      program_invocation_short_name, space <= data ? 'v' : 'd', (unsigned long long)(space <= data ? space : data) / 1024);
	(void)!write(STDERR_FILENO, message, length);
	_exit(STATUS);
}

// unclaimed_range returns addresses that nothing else will use, or NULL, without reserving them.
//
// Go reserves over a gigabyte for sparse tables, and later maps the few pages that it needs
// at fixed addresses in them. A limit counts all that is reserved. But under a limit the
// system never gets far from where it starts to place mappings, and Go's heap lies below
// 2^46, so a range in between stays free by itself. One page marks it as taken.
static void *unclaimed_range(size_t size) {
	static _Atomic uintptr_t next = (uintptr_t)0x68 << 40;
	size_t page = getpagesize();
	char *start = (char *)atomic_fetch_add(&next, (size + 2 * page) & -page);
	void *mark = __real_mmap(start, page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mark != start && mark != MAP_FAILED) {
		munmap(mark, page);
	}
	return mark == start ? start + page : NULL;
}

static bool is_tightly_limited(void) { return limit_on(RLIMIT_AS) < (rlim_t)1 << 40; }

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
	enum { LARGE = 8 << 20 };
	bool only_reserves = !address && protection == PROT_NONE && size >= LARGE;
	void *memory = only_reserves && is_tightly_limited() ? unclaimed_range(size) : NULL;
	if (!memory) {
		memory = __real_mmap(address, size, protection, flags, fd, offset);
	}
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
	if (is_tightly_limited()) {
		mallopt(M_ARENA_MAX, 1);
	}
}
#endif
