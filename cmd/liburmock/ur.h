// What the generated stubs share with ur.c and with Go. No header of the runtime is needed:
// the stubs only move words, and package abi knows what they mean.

#pragma once

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

#define CALLER __builtin_return_address(0)

enum {
	UR_SUCCESS = 0,
	UR_UNINITIALIZED = 37,
	UR_INVALID_NULL_POINTER = 48,
};

// ur_result is ur_result_t.
typedef int ur_result;

typedef void (*entry_point)(void);

// ur_stubs has a function for each slot of a loader's tables, which calls ur_call with its index.
extern const entry_point ur_stubs[];

// ur_releases says which stubs release an object or free memory. A forked child cannot ask Go.
extern bool ur_releases[];

// ur_call is given the integers that a stub was called with, and turns them into the call's frame.
ur_result ur_call(int stub, uint64_t *words);
void ur_call_back(uintptr_t fn, uintptr_t a, uintptr_t b, uintptr_t c);

// ur_fill_table puts stubs in a table, unless the caller is a loader whose layout is not known.
ur_result ur_fill_table(void *caller, uint32_t version, const char *table, entry_point *slots);
void ur_fill_slot(entry_point *slots, int slot, int stub);

// ur_open_loader returns the library that holds an address, for dlsym and dlclose. It
// returns NULL unless that library exports the loader's functions.
void *ur_open_loader(uintptr_t address);

#pragma GCC visibility pop
