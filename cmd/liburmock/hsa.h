#include <stdint.h>

#pragma GCC visibility push(hidden)

// hsa_visit calls the callback of a walk.
uint32_t hsa_visit(uintptr_t callback, uint64_t handle, uintptr_t data);

// hsa_visible_devices returns NULL if the variable is not set, which is not the same as empty.
const char *hsa_visible_devices(void);

#pragma GCC visibility pop
