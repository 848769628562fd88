#pragma once

#include <stddef.h>

// advise_if_heap asks for huge pages behind a new mapping, if that is among the first of Go's heap.
__attribute__((visibility("hidden"))) void advise_if_heap(void *memory, size_t size, int protection, int flags);
