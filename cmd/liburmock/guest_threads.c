//go:build linux

// Counting the threads that are in the library. Each keeps a count of its own, since an atomic
// addition to a shared one would be a good part of a short call.

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "guest.h"

// A tally is never freed. When its thread ends, it is left for another.
typedef struct tally {
	// The alignment keeps two threads from writing to one cache line.
	_Alignas(64) atomic_int calls;
	atomic_bool taken;
	struct tally *older;
} tally;

static _Atomic(tally *) newest;
static _Thread_local tally *own;
static pthread_key_t own_key;
// untallied counts for the threads that there was no memory for.
static atomic_int untallied;

static void give_back(void *ended) {
	own = NULL;
	((tally *)ended)->taken = false;
}

__attribute__((constructor(101))) static void make_own_key(void) { pthread_key_create(&own_key, give_back); }

static tally *take(void) {
	tally *t = newest;
	while (t && atomic_exchange(&t->taken, true)) {
		t = t->older;
	}
	if (!t && (t = aligned_alloc(_Alignof(tally), sizeof *t))) {
		*t = (tally){.taken = true, .older = newest};
		while (!atomic_compare_exchange_weak(&newest, &t->older, t)) {
		}
	}
	pthread_setspecific(own_key, t);
	return t;
}

void guest_count_thread(int change) {
	if (own || (own = take())) {
		atomic_store_explicit(&own->calls, atomic_load_explicit(&own->calls, memory_order_relaxed) + change, memory_order_release);
	} else {
		untallied += change;
	}
}

int guest_threads_in_library(void) {
	int count = untallied;
	for (tally *t = newest; t; t = t->older) {
		count += t->calls;
	}
	return count;
}
