//go:build linux

// A program that is linked with the library, and so has no launcher to set it up.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "_cgo_export.h"

// While its constructors run, a library is in the program's global scope only if the program
// has it from the start. One that a loader opens is not.
void guest_lead_loaders_if_linked(void) {
	void *program = dlopen(NULL, RTLD_LAZY);
	void *found = program ? dlsym(program, "urmock_begin") : NULL;
	Dl_info global, own;
	guest_call call;
	if (found && dladdr(found, &global) && dladdr((void *)guest_lead_loaders_if_linked, &own) && global.dli_fbase == own.dli_fbase && guest_enter(&call, false)) {
		urmockLeadLoaders((char *)own.dli_fname);
		guest_leave(&call);
	}
	dlerror(); // The program's own next call must not see this look-up's failure.
}

static _Atomic(char *) last_words;

void guest_say_last_words(void) {
	const char *text = guest_forked() ? NULL : atomic_exchange(&last_words, NULL);
	if (text) {
		ssize_t written = write(STDERR_FILENO, text, strlen(text));
		(void)written; // There is nobody left to tell of a failure.
	}
}

static struct sigaction program_on_abort;

static void on_abort(int signal) {
	guest_say_last_words();
	sigaction(signal, &program_on_abort, NULL);
	raise(signal);
}

// The handler is there only while there is something to say.
void guest_set_last_words(char *text) {
	free(atomic_exchange(&last_words, text));
	struct sigaction now;
	sigaction(SIGABRT, NULL, &now);
	if (text && now.sa_handler == SIG_DFL) {
		sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort, .sa_flags = SA_ONSTACK}, &program_on_abort);
	} else if (!text && now.sa_handler == on_abort) {
		sigaction(SIGABRT, &program_on_abort, NULL);
	}
}
