// The SYCL runtime retains a native OpenCL handle with functions that it looks up in its own
// OpenCL adapter, and throws unless that is loaded. The OpenCL loader's would crash on a dummy
// handle, so the library answers for the adapter with the ones here.

#pragma once

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

typedef struct {
	const char *name;
	int32_t (*function)(uintptr_t handle);
} retainer;

enum { RETAINERS = 7 };
extern const retainer retainers[RETAINERS];

// retain_real_adapter returns the path of the OpenCL adapter beside the UR loader, or "".
const char *retain_real_adapter(void);

// retain_load loads a library from memory, and returns NULL or else why it could not.
const char *retain_load(const void *file, size_t size);

#pragma GCC visibility pop
