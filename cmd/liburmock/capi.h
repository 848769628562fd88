// What capi.c shares with capi.go.

#pragma once

#include "../../include/urmock/upstream.h"
#include "guest.h"

#pragma GCC visibility push(hidden)

// These let cgo declare the functions that Go exports with C's own const parameters.
typedef const char capi_text;
typedef const urmock_hook capi_hook;

// capi_set_error takes over a text from malloc as this thread's error.
void capi_set_error(char *text);

// capi_call_hook calls a urmock_hook's function.
int capi_call_hook(uintptr_t call, uintptr_t data, uintptr_t entry_point, uintptr_t params);

// capi_destroy_object calls the destroy of urmock_object_made.
void capi_destroy_object(uintptr_t destroy, uintptr_t object);

// capi_exported returns the C function for a Go callback that takes that many arguments
// ahead of its user data.
uintptr_t capi_exported(int arguments);

#pragma GCC visibility pop
