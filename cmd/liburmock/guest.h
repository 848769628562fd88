// The C side of package guest: what a library must know of the process that it is in.

#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#pragma GCC visibility push(hidden)

enum { GUEST_MAX_DEPTH = 64 };

// guest_call is a call from the program into the library.
typedef struct guest_call {
	// outer is the call whose callback made this one.
	struct guest_call *outer;
	int depth;
	uintptr_t returns[GUEST_MAX_DEPTH];
} guest_call;

// Every entry point brackets its call into Go with these. If guest_enter returns
// false, the process is a forked child, where Go cannot run: return an error instead.
// Capturing the stack is a waste for a call that can make neither an object nor a finding.
bool guest_enter(guest_call *call, bool capture);
void guest_leave(guest_call *call);

// guest_current returns this thread's innermost call, or NULL.
guest_call *guest_current(void);
int guest_threads_in_call(void);
bool guest_forked(void);

// guest_is_go reports whether the program is written in Go.
bool guest_is_go(void);

// guest_started has Go told of the exit and of memory faults from now on.
void guest_started(bool every_fault);
void guest_close_on_fork(int fd);

// guest_unwind fills in a call's stack. guest_recall does so from memory when it can.
void guest_unwind(guest_call *call);
void guest_recall(guest_call *call);

// guest_locate returns the path of the module that holds an address, which it makes
// relative to that module. The path is empty for the program, and NULL for no module.
const char *guest_locate(uintptr_t *address);

// guest_modules counts the loaded modules, and stores an address in each that there is room for.
int guest_modules(uintptr_t *addresses, int room);

void guest_watch_faults(bool every_fault);

#pragma GCC visibility pop
