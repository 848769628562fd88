//go:build linux

// Python's frames. The native stack of a Python program shows only its interpreter, so the lines
// of the script are put among the return addresses. The interpreter's functions are looked up at
// run time, and none of its structs is read, so one library serves every CPython from 3.9 on.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "guest.h"

enum { MAX_LINES = 24, BUCKETS = 4096, PATIENCE_SECONDS = 1, MAX_TIMEOUTS = 3 };

// No return address has this bit.
#define LINE_TAG ((uintptr_t)1 << 63)

typedef struct py_object py_object;
typedef struct py_thread py_thread;

static struct {
	bool found;
	// The interpreter's machine code lies at start.
	uintptr_t start, size;
	int (*is_initialized)(void);
	py_thread *(*own_thread)(void);
	py_thread *(*running_thread)(void);
	int (*take_gil)(void);
	void (*release_gil)(int);
	py_object *(*top_frame)(py_thread *);
	py_object *(*outer_frame)(py_object *);
	py_object *(*code_of)(py_object *);
	int (*line_of)(py_object *);
	// place_of tells apart the places in one code object. It gives the instruction's offset, which
	// is far quicker to get than the line, or before 3.11 the line.
	int (*place_of)(py_object *);
	py_object *(*attribute)(py_object *, const char *);
	const char *(*utf8)(py_object *);
	void (*retain)(py_object *);
	void (*release)(py_object *);
	void (*take_error)(py_object **, py_object **, py_object **);
	void (*restore_error)(py_object *, py_object *, py_object *);
	// These two are NULL before 3.10, where reading frames allocates none.
	int (*disable_gc)(void);
	int (*enable_gc)(void);
} python;

static int find_code(struct dl_phdr_info *module, size_t size, void *data) {
	for (int i = 0; i < module->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
		uintptr_t start = module->dlpi_addr + segment->p_vaddr;
		if (segment->p_type == PT_LOAD && (uintptr_t)python.top_frame - start < segment->p_memsz) {
			python.start = start;
			python.size = segment->p_memsz;
			return 1;
		}
	}
	return 0;
}

static void find_python(void) {
#define FIND(function, symbol) (python.function = dlsym(RTLD_DEFAULT, symbol))
	python.found = FIND(is_initialized, "Py_IsInitialized") && FIND(own_thread, "PyGILState_GetThisThreadState") &&
		       (FIND(running_thread, "PyThreadState_GetUnchecked") || FIND(running_thread, "_PyThreadState_UncheckedGet")) &&
		       FIND(take_gil, "PyGILState_Ensure") && FIND(release_gil, "PyGILState_Release") &&
		       FIND(top_frame, "PyThreadState_GetFrame") && FIND(outer_frame, "PyFrame_GetBack") &&
		       FIND(code_of, "PyFrame_GetCode") && FIND(line_of, "PyFrame_GetLineNumber") &&
		       FIND(attribute, "PyObject_GetAttrString") && FIND(utf8, "PyUnicode_AsUTF8") && FIND(retain, "Py_IncRef") &&
		       FIND(release, "Py_DecRef") && FIND(take_error, "PyErr_Fetch") && FIND(restore_error, "PyErr_Restore") &&
		       dl_iterate_phdr(find_code, NULL);
	if (!FIND(place_of, "PyFrame_GetLasti")) {
		python.place_of = python.line_of;
	}
	if (python.found && FIND(enable_gc, "PyGC_Enable")) {
		FIND(disable_gc, "PyGC_Disable");
	}
#undef FIND
	dlerror(); // A symbol that is missing is not the program's error.
}

// known_line is the line of a place that has been seen. It lasts as long as the process, and so
// does its code object, whose address therefore names no other.
typedef struct known_line {
	guest_script_line line;
	py_object *code;
	int place;
	struct known_line *next;
} known_line;

static known_line *known_lines[BUCKETS];
static pthread_mutex_t known_lines_lock = PTHREAD_MUTEX_INITIALIZER;

static const char *text_of(py_object *code, const char *attribute) {
	py_object *value = python.attribute(code, attribute);
	const char *text = value ? python.utf8(value) : NULL;
	python.restore_error(NULL, NULL, NULL);
	python.release(value); // The code object keeps it.
	return text ? text : "?";
}

// find_line needs known_lines_lock.
static const known_line *find_line(py_object *frame, py_object *code) {
	int place = python.place_of(frame);
	known_line **bucket = &known_lines[((uintptr_t)code / 16 + place) % BUCKETS], *known = *bucket;
	while (known && (known->code != code || known->place != place)) {
		known = known->next;
	}
	if (!known && (known = malloc(sizeof *known))) {
		// The texts are copied, as a leak is reported after the interpreter has shut down.
		guest_script_line line = {strdup(text_of(code, "co_filename")), strdup(text_of(code, "co_name")), python.line_of(frame)};
		*known = (known_line){line, code, place, *bucket};
		python.retain(code);
		*bucket = known;
	}
	return known;
}

// script_stack has a thread's innermost lines, in the form of return addresses.
typedef struct {
	int depth;
	uintptr_t lines[MAX_LINES];
} script_stack;

// read_stack needs the GIL. It leaves the interpreter as it was: a destructor may be calling
// while an exception is on its way, and a collection would run more of them.
static void read_stack(py_thread *thread, script_stack *stack) {
	py_object *type, *value, *traceback;
	python.take_error(&type, &value, &traceback);
	bool collected = python.disable_gc && python.disable_gc();
	py_object *frame = python.top_frame(thread);
	pthread_mutex_lock(&known_lines_lock);
	while (frame && stack->depth < MAX_LINES) {
		py_object *code = python.code_of(frame), *outer = python.outer_frame(frame);
		const known_line *known = find_line(frame, code);
		if (known) {
			// A return address is one past its call.
			stack->lines[stack->depth++] = ((uintptr_t)&known->line | LINE_TAG) + 1;
		}
		python.release(code);
		python.release(frame);
		frame = outer;
	}
	pthread_mutex_unlock(&known_lines_lock);
	python.release(frame);
	if (collected) {
		python.enable_gc();
	}
	python.restore_error(type, value, traceback);
}

// A thread that has let go of the GIL may hold a lock that the GIL's holder is waiting for, so
// taking the GIL back could deadlock. The reader takes it instead, and is not waited for long.
static struct {
	// turn is held by the thread that is asking, and lock guards the rest.
	pthread_mutex_t turn, lock;
	pthread_cond_t changed;
	// busy stays set, after the asking thread has given up, until the reader has had the GIL.
	bool started, busy;
	int timeouts;
	py_thread *thread;
	script_stack *stack;
} reader = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static void *read_for_others(void *unused) {
	pthread_mutex_lock(&reader.lock);
	for (;;) {
		while (!reader.busy) {
			pthread_cond_wait(&reader.changed, &reader.lock);
		}
		pthread_mutex_unlock(&reader.lock);
		int state = python.take_gil();
		pthread_mutex_lock(&reader.lock);
		if (reader.stack) {
			read_stack(reader.thread, reader.stack);
		}
		python.release_gil(state);
		reader.busy = false;
		pthread_cond_broadcast(&reader.changed);
	}
	return NULL;
}

static bool start_reader(void) {
	sigset_t mask;
	pthread_t thread;
	guest_block_signals(&mask);
	bool started = pthread_create(&thread, NULL, read_for_others, NULL) == 0;
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	return started;
}

static void ask_reader(py_thread *thread, script_stack *stack) {
	pthread_mutex_lock(&reader.turn);
	pthread_mutex_lock(&reader.lock);
	reader.started = reader.started || start_reader();
	if (reader.started && !reader.busy && reader.timeouts < MAX_TIMEOUTS) {
		struct timespec deadline;
		clock_gettime(CLOCK_REALTIME, &deadline);
		deadline.tv_sec += PATIENCE_SECONDS;
		reader.thread = thread;
		reader.stack = stack;
		reader.busy = true;
		pthread_cond_broadcast(&reader.changed);
		while (reader.busy && pthread_cond_timedwait(&reader.changed, &reader.lock, &deadline) == 0) {
		}
		reader.timeouts += reader.busy;
		reader.stack = NULL;
	}
	pthread_mutex_unlock(&reader.lock);
	pthread_mutex_unlock(&reader.turn);
}

void guest_add_script_lines(guest_call *call) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, find_python);
	py_thread *thread = python.found && python.is_initialized() ? python.own_thread() : NULL;
	if (!thread) {
		return;
	}
	script_stack stack = {0};
	if (python.running_thread() == thread) {
		read_stack(thread, &stack);
	} else {
		ask_reader(thread, &stack);
	}

	// The lines go in front of the interpreter's first frame. What no longer fits is dropped.
	int at = 0;
	while (at < call->depth && at + stack.depth < GUEST_MAX_DEPTH && call->returns[at] - python.start >= python.size) {
		at++;
	}
	call->depth = call->depth + stack.depth < GUEST_MAX_DEPTH ? call->depth + stack.depth : GUEST_MAX_DEPTH;
	memmove(&call->returns[at + stack.depth], &call->returns[at], (call->depth - at - stack.depth) * sizeof *call->returns);
	memcpy(&call->returns[at], stack.lines, stack.depth * sizeof *stack.lines);
}

const guest_script_line *guest_script_line_at(uintptr_t address) {
	return address & LINE_TAG ? (const guest_script_line *)(address & ~LINE_TAG) : NULL;
}

bool guest_script_has_ended(const guest_call *call) {
	// The interpreter calls exit for sys.exit, once it has shut down as it does before it returns.
	for (int i = 0; python.found && !python.is_initialized() && i < call->depth; i++) {
		Dl_info caller;
		if (dladdr((void *)(call->returns[i] - 1), &caller) && caller.dli_sname &&
		    (strcmp(caller.dli_sname, "Py_RunMain") == 0 || strcmp(caller.dli_sname, "Py_BytesMain") == 0)) {
			return true;
		}
	}
	return false;
}
