// What the generated entry points share with ze.c. No header of Level Zero is needed:
// the stubs only move words, and package zeabi knows what they mean.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

typedef void (*ze_entry)(void);

// ze_releases reports whether an entry point destroys an object or frees memory.
bool ze_releases(uint32_t number);

// ze_result is ze_result_t.
typedef int ze_result;

ze_result ze_call(uint32_t number, uint64_t *frame);

// ze_unsupported stands in for each entry point that is not covered. The loader's own
// answer for an empty slot depends on whether it intercepts.
ze_result ze_unsupported(const char *name);

// ze_slot is a place in one of the loader's tables, which loaders have from a version on.
typedef struct {
	ze_entry entry;
	uint32_t since;
} ze_slot;

ze_result ze_fill_table(uint32_t version, ze_entry *table, const ze_slot *slots, size_t count);

// ze_loader_version returns the version that the loader has asked its tables for, or zero.
uint32_t ze_loader_version(void);

typedef struct {
	const char *name;
	ze_entry entry;
} ze_function;

// ze_functions has the entry points that are covered, and ends with a null name.
extern const ze_function ze_functions[];

// ze_function_address is zeDriverGetExtensionFunctionAddress.
ze_result ze_function_address(uint64_t driver, const char *name, ze_entry *address);

#pragma GCC visibility pop
