// What opencl.c shares with Go.

#pragma once

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

enum { OPENCL_SLOTS = 149, OPENCL_MAX_WORDS = 14 };

extern void *const opencl_dispatch[OPENCL_SLOTS];

// These have the answers of opencl.StatusWord and opencl.Releases for each slot, for a
// forked child to go by.
extern int8_t opencl_status_words[OPENCL_SLOTS];
extern bool opencl_releases[OPENCL_SLOTS];

// opencl_call_back calls one of the program's callbacks, which may take fewer words.
void opencl_call_back(uintptr_t fn, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d);

// The SYCL runtime retains native handles with the OpenCL loader that its own OpenCL
// adapter is linked to, and throws unless that adapter is loaded. opencl_suit_sycl
// loads it, if it lies beside the UR loader. None of the adapter's entry points is called.
void opencl_suit_sycl(void);

#pragma GCC visibility pop
