// What tool.c shares with Go.

#pragma once

#include <stddef.h>

#pragma GCC visibility push(hidden)

// tool_text is what a tool printed. Unless it is empty, munmap frees it.
typedef struct {
	void *data;
	size_t size;
} tool_text;

typedef struct {
	// error is an errno, or zero if the tool ran.
	int error;
	// status is the tool's exit status, or -1 if a signal ended it.
	int status;
	tool_text output, messages;
} tool_result;

// tool_run runs a program to its end without the process noticing: it gets no SIGCHLD, its
// waits find no child, and none of its descriptors is used. The calling thread takes no
// signal meanwhile, so it should not be one of the program's.
tool_result tool_run(char *const arguments[], char *const environment[], const void *input, size_t input_size);

#pragma GCC visibility pop
