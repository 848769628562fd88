// What the generated entry points share with ur.c and ur_layout.c. No header of the runtime
// is needed: the stubs only move words, and package abi knows what they mean.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

// rect is ur_rect_offset_t or ur_rect_region_t.
typedef struct {
	uint64_t x, y, z;
} rect;

#define WORDS(r) r.x, r.y, r.z
#define CALLER __builtin_return_address(0)

enum {
	UR_SUCCESS = 0,
	UR_UNINITIALIZED = 37,
	UR_UNSUPPORTED_VERSION = 43,
	UR_INVALID_NULL_POINTER = 48,
};

typedef void (*entry_point)(void);

typedef struct {
	const char *name;
	// entries ends with NULL.
	const entry_point *entries;
	// may_have_gap is set for the table that has an unlisted slot in Intel's build.
	bool may_have_gap;
} ur_table;

// The tables, in the order in which they lie in the loader's struct.
extern const ur_table ur_tables[];
extern const int ur_table_count;

// The names of all entry points, ended by NULL.
extern const char *const ur_names[];

// ur_releases reports whether an entry point releases an object or frees memory.
bool ur_releases(uint32_t function);

// ur_result is ur_result_t.
typedef int ur_result;

ur_result ur_call(uint32_t function, uint64_t *frame);
void ur_call_back(uintptr_t fn, uintptr_t a, uintptr_t b, uintptr_t c);

// ur_fill_table copies the table with that index to slots, unless the caller is a loader
// whose layout is not known.
int ur_fill_table(void *caller, uint32_t version, int index, entry_point *slots);

// ur_loader_accepted reports whether a loader has asked for all tables, each at its known
// place. Until then, a call to one entry point may be meant for another.
bool ur_loader_accepted(void);

#pragma GCC visibility pop
