// What the generated entry points share with ur.c. No header of the runtime is needed:
// the stubs only move words, and package abi knows what they mean.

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

typedef void (*entry_point)(void);

// The names of all entry points, ended by NULL.
extern const char *const ur_names[];

// Whether each entry point, by its number, releases something. Go fills it in.
extern bool ur_releases[1024];

int ur_call(uint32_t function, uint64_t *frame);
void ur_call_back(uintptr_t fn, uintptr_t a, uintptr_t b, uintptr_t c);

// These copy entries, which NULL ends, to a table, unless the caller is a loader with
// another ABI. The loader asks for Adapter first and BindlessImagesExp second.
int ur_fill_table(void *caller, uint32_t version, entry_point *table, const entry_point *entries);
int ur_fill_first_table(void *caller, uint32_t version, entry_point *table, const entry_point *entries);
int ur_fill_second_table(void *caller, uint32_t version, entry_point *table, const entry_point *entries);
int ur_fill_gapped_table(void *caller, uint32_t version, entry_point *table, const entry_point *entries);

#pragma GCC visibility pop
