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
int ze_unsupported(void);

int ze_fill_table(uint32_t version, ze_entry *table, const ze_entry *entries, size_t size);

#pragma GCC visibility pop
