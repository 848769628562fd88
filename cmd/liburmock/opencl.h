// What the generated entry points share with opencl.c and with Go. No header of OpenCL is
// needed: the stubs only move words, and package opencl knows what they mean.

#pragma once

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

// opencl_result is a status, a handle or a pointer.
typedef uintptr_t opencl_result;

typedef void (*opencl_entry)(void);

typedef struct {
	// words is the size of the frame, and status_word the answer of opencl.StatusWord.
	int8_t words, status_word;
} opencl_signature;

// These have an item for each slot of the dispatch table.
extern const opencl_entry opencl_dispatch[];
extern const opencl_signature opencl_signatures[];

// opencl_releases reports whether an entry point releases an object or frees memory.
bool opencl_releases(uint32_t slot);

opencl_result opencl_call(int slot, uint64_t *frame);

// opencl_call_back calls one of the program's callbacks, which may take fewer words.
void opencl_call_back(uintptr_t fn, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d);

#pragma GCC visibility pop
