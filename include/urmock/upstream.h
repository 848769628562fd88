// What <ur_mock_helpers.hpp> needs of liburmock.so beside <urmock/urmock.h>. Tests do not call these.

#ifndef URMOCK_UPSTREAM_H
#define URMOCK_UPSTREAM_H

#include "urmock.h"

#ifdef __cplusplus
extern "C" {
#endif

// urmock_set_mocking_enabled is urLoaderConfigSetMockingEnabled. It switches the process to the
// dummy back end, with the habits of upstream's mock adapter, or back. It returns a ur_result_t.
int urmock_set_mocking_enabled(void *config, bool enable);

// urmock_is_query reports whether an entry point is one of those that answer with a value and its size.
bool urmock_is_query(const char *entry_point);

// urmock_object_made makes an address a dummy handle of any kind, with one reference. Its second
// and third words are the address and size of its data. destroy is called with it when
// its last reference is released.
bool urmock_object_made(void *object, void (*destroy)(void *object));

// urmock_object_destroyed undoes urmock_object_made.
bool urmock_object_destroyed(void *object);

// urmock_add_references adds -1, 0 or 1 references to a dummy handle, the test's or the back end's,
// and returns their number. It destroys an object of urmock_object_made only if may_destroy is set.
size_t urmock_add_references(const void *handle, int delta, bool may_destroy);

#ifdef __cplusplus
}
#endif

#endif
