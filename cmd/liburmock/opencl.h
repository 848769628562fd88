// What opencl.c shares with Go.

#pragma once

#include <stdint.h>

#pragma GCC visibility push(hidden)

enum { OPENCL_SLOTS = 149, OPENCL_MAX_WORDS = 14 };

extern void *const opencl_dispatch[OPENCL_SLOTS];

// opencl_status_words has the answer of opencl.StatusWord for each slot, for a forked
// child to go by.
extern int8_t opencl_status_words[OPENCL_SLOTS];

#pragma GCC visibility pop
