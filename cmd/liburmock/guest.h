// The C side of package guest: what a library must know of the process that it is in.

#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#pragma GCC visibility push(hidden)

enum { GUEST_MAX_DEPTH = 64 };

// guest_call is a call from the program into the library.
typedef struct guest_call {
	// outer is the call whose callback made this one.
	struct guest_call *outer;
	// program_stack is the alternate signal stack to put back, unless it is disabled.
	stack_t program_stack;
	// form is the abi.Form of a call of UR, whose arguments lie at frame. For any other it is 0.
	uint16_t form;
	uint64_t *frame;
	int depth;
	uintptr_t returns[GUEST_MAX_DEPTH];
} guest_call;

// Every entry point brackets its call into Go with these. If guest_enter returns
// false, the process is a forked child, where Go cannot run: return an error instead.
// Capturing the stack is a waste for a call that can make neither an object nor a finding.
bool guest_enter(guest_call *call, bool capture);
void guest_leave(guest_call *call);

// Every call from Go back into the program is bracketed with these.
void guest_before_callback(void);
void guest_after_callback(void);
// A test's hook is bracketed with these. They leave the signals alone, as looking at those takes
// longer than the rest of a call, so a handler that a hook installs is noticed by a later call.
void guest_before_hook(void);
void guest_after_hook(void);

// guest_current returns this thread's innermost call, or NULL.
guest_call *guest_current(void);
// guest_current_address returns where this thread keeps that, for Go to read.
guest_call **guest_current_address(void);
// guest_threads_in_library counts the threads that are in a call, except those in a callback:
// they run the program's code, and may be blocked on its locks.
int guest_threads_in_library(void);
// guest_count_thread adds to that count, as this thread enters or leaves.
void guest_count_thread(int change);

// guest_forked reports whether the process is a forked child. Such a child inherits its parent's
// objects and runs their destructors, so an entry point that releases one must just succeed.
bool guest_forked(void);
// guest_report_forked_call says, once, that a forked child has been refused the device.
void guest_report_forked_call(void);

// guest_is_go reports whether the program is written in Go.
bool guest_is_go(void);

// guest_started has Go told of the exit and of memory faults from now on.
void guest_started(bool every_fault);

// guest_lead_loaders_if_linked sets the variables that lead each loader to the library, if the
// program is linked with it. It is for the library's constructor.
void guest_lead_loaders_if_linked(void);

// guest_set_last_words takes over a text from malloc, or NULL, to be written to standard error
// if the process aborts or crashes. guest_say_last_words does so, and is safe in a handler.
void guest_set_last_words(char *text);
void guest_say_last_words(void);

// guest_connect returns a connection to an abstract socket, or an error number negated.
int guest_connect(const char *name, size_t length);
// guest_line_open connects to the launcher's abstract socket for good, and returns 0 or an error number.
int guest_line_open(const char *name, size_t length);
// guest_line_thread returns the ID of the thread that sends or the one that receives, or 0.
pid_t guest_line_thread(bool sends);
// These return a number of bytes, or an error number negated. Each is for one thread at a time.
ssize_t guest_line_receive(void *data, size_t size);
ssize_t guest_line_send(void *data, size_t size);

// guest_unwind fills in a call's stack. guest_recall does so from memory when it can.
void guest_unwind(guest_call *call);
void guest_recall(guest_call *call);

// guest_script_line is a line of a Python program. It lasts as long as the process.
typedef struct {
	const char *file, *function;
	int number;
} guest_script_line;

// guest_add_script_lines adds the lines of Python that led to a call, if any, to its stack.
// guest_script_line_at returns the line that an address in a stack stands for, or NULL.
void guest_add_script_lines(guest_call *call);
const guest_script_line *guest_script_line_at(uintptr_t address);
// guest_script_has_ended reports whether a call comes from a Python that has shut down, and so holds no object.
bool guest_script_has_ended(const guest_call *call);

// guest_locate returns the path of the module that holds an address, which it makes
// relative to that module. The path is empty for the program, and NULL for no module.
const char *guest_locate(uintptr_t *address);

// guest_modules counts the loaded modules, and stores an address in each that there is room for.
int guest_modules(uintptr_t *addresses, int room);

// guest_borrow_signals makes it safe for this thread to run Go, whatever the program has
// done to its signals since the last call. guest_return_signals ends that.
void guest_borrow_signals(guest_call *call);
void guest_return_signals(guest_call *call);
// guest_block_signals blocks all signals on this thread, and stores the mask that it had.
void guest_block_signals(sigset_t *old);

// guest_keep_go_fault_handler notes the handler of SIGSEGV, which must be Go's.
void guest_keep_go_fault_handler(void);
// guest_take_faults puts the library's handler in front of the program's, if it is not there.
void guest_take_faults(void);
// guest_explain_faults has guest_explain_fault tell Go of the program's faults from now on.
void guest_explain_faults(bool every_fault);
void guest_explain_fault(const siginfo_t *info, const void *context);

// guest_take_signal does for another signal what guest_take_faults does.
void guest_take_signal(int signal);

enum { GUEST_TRAPS = 128 };

// guest_access is an access by the program that a trap has stopped.
typedef struct {
	int slot;
	uintptr_t address;
	// given_as_argument is set if the function that made it seems to have been passed that memory.
	bool writes, given_as_argument;
	guest_call stack;
} guest_access;

// These implement the handler of package traps. The tag is in the data of its watchpoints' signals.
void guest_start_traps(uint64_t tag);
void guest_expect_trap(int slot, uintptr_t start, uintptr_t end, uintptr_t first_page, uintptr_t end_page, int protection);
void guest_forget_trap(int slot);
// guest_on_trap deals with a signal and returns true, if a trap has raised it.
bool guest_on_trap(int signal, const siginfo_t *info, const void *context, bool by_library);
// guest_await_access blocks until a trap springs. The program waits until guest_access_reported is called.
const guest_access *guest_await_access(void);
void guest_access_reported(void);

#pragma GCC visibility pop
