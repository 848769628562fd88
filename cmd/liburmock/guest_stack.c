//go:build linux

// Native stacks. They are captured before a call enters Go, whose frames no unwinder
// gets past.

#define _GNU_SOURCE
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

#include "guest.h"

enum { REMEMBERED = 128 };

// The frame pointer's number in DWARF.
#if defined(__x86_64__)
#define FRAME_POINTER 6
#elif defined(__aarch64__)
#define FRAME_POINTER 29
#endif

// walk is an unwound stack.
typedef struct {
	int depth;
	uintptr_t returns[GUEST_MAX_DEPTH];
	// slots are where on the stack the return addresses lie.
	const uintptr_t *slots[GUEST_MAX_DEPTH];
	// frame is the outermost frame's frame pointer.
	const uintptr_t *frame;
} walk;

// memory holds a thread's latest walks. Unwinding takes microseconds, but a loop makes
// its calls from a few stacks, and one is known again by its return addresses still
// lying in their slots.
typedef struct {
	unsigned count;
	const void *tops[REMEMBERED];
	walk walks[REMEMBERED];
} memory;

static pthread_key_t memory_key;
static bool has_memory_key;

__attribute__((constructor)) static void make_memory_key(void) { has_memory_key = pthread_key_create(&memory_key, free) == 0; }

static _Unwind_Reason_Code step(struct _Unwind_Context *context, void *into) {
	walk *w = into;
	int interrupted;
	uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
	if (address == 0 || w->depth == GUEST_MAX_DEPTH) {
		return _URC_END_OF_STACK;
	}
	// A frame that a signal interrupted is at its instruction, not after it.
	w->returns[w->depth] = address + (interrupted != 0);
	w->slots[w->depth++] = (const uintptr_t *)_Unwind_GetCFA(context) - 1;
	return _URC_NO_REASON;
}

static void copy(guest_call *call, const walk *w) {
	call->depth = w->depth;
	memcpy(call->returns, w->returns, w->depth * sizeof *w->returns);
}

void guest_unwind(guest_call *call) {
	walk w = {0};
	_Unwind_Backtrace(step, &w);
	copy(call, &w);
}

// The first frame is that of guest_recall, whose callee has returned.
static bool is_current(const walk *w) {
	for (int i = 1; i < w->depth; i++) {
		if (*w->slots[i] != w->returns[i]) {
			return false;
		}
	}
	return true;
}

static memory *thread_memory(void) {
	if (!has_memory_key) {
		return NULL;
	}
	memory *m = pthread_getspecific(memory_key);
	if (!m && (m = malloc(sizeof *m))) {
		m->count = 0;
		pthread_setspecific(memory_key, m);
	}
	return m;
}

static _Unwind_Reason_Code step_with_frame(struct _Unwind_Context *context, void *into) {
#ifdef FRAME_POINTER
	((walk *)into)->frame = (const uintptr_t *)_Unwind_GetGR(context, FRAME_POINTER);
#endif
	return step(context, into);
}

// The unwinder stops where a Go program left its goroutine's stack. The frame pointer
// still leads into that, and from there up to its top.
static void unwind_go(guest_call *call) {
	enum { LARGEST_STACK = 1 << 30 };
	walk w = {0};
	_Unwind_Backtrace(step_with_frame, &w);
	uintptr_t last = w.returns[w.depth - 1];
	const char *module = guest_locate(&last);
	const uintptr_t *frame = module && !*module && w.depth < GUEST_MAX_DEPTH ? w.frame : NULL;
	while (frame && w.depth < GUEST_MAX_DEPTH) {
		w.returns[w.depth++] = frame[1];
		frame = frame[0] > (uintptr_t)frame && frame[0] - (uintptr_t)frame < LARGEST_STACK ? (const uintptr_t *)frame[0] : NULL;
	}
	copy(call, &w);
}

void guest_recall(guest_call *call) {
	if (guest_is_go()) {
		unwind_go(call);
		return;
	}
	memory *m = thread_memory();
	if (!m) {
		guest_unwind(call);
		return;
	}
	// The newest walks are tried first, as they are those of the loop that is running.
	for (unsigned age = 0; age < m->count && age < REMEMBERED; age++) {
		unsigned i = (m->count - 1 - age) % REMEMBERED;
		if (m->tops[i] == call && is_current(&m->walks[i])) {
			copy(call, &m->walks[i]);
			return;
		}
	}
	unsigned oldest = m->count++ % REMEMBERED;
	walk *w = &m->walks[oldest];
	m->tops[oldest] = call;
	w->depth = 0;
	_Unwind_Backtrace(step, w);
	copy(call, w);
}

typedef struct {
	uintptr_t address;
	const char *path;
} search;

static int search_module(struct dl_phdr_info *module, size_t size, void *data) {
	search *s = data;
	uintptr_t address = s->address - module->dlpi_addr;
	for (int i = 0; i < module->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
		if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz) {
			*s = (search){address, module->dlpi_name};
			return 1;
		}
	}
	return 0;
}

const char *guest_locate(uintptr_t *address) {
	search s = {*address, NULL};
	dl_iterate_phdr(search_module, &s);
	*address = s.address;
	return s.path;
}

typedef struct {
	uintptr_t *addresses;
	int room, count;
} listing;

static int list_module(struct dl_phdr_info *module, size_t size, void *data) {
	listing *l = data;
	if (l->count < l->room) {
		l->addresses[l->count] = (uintptr_t)module->dlpi_phdr;
	}
	l->count++;
	return 0;
}

int guest_modules(uintptr_t *addresses, int room) {
	listing l = {addresses, room, 0};
	dl_iterate_phdr(list_module, &l);
	return l.count;
}
