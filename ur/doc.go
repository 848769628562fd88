// Package ur is the oneAPI Unified Runtime API, version 0.12 as shipped with
// DPC++ 2025.3, written as Go.
//
// [API] has one method for each of the 251 adapter entry points, named as in C
// without the "ur". The rest follows from a few rules:
//
//   - A slice replaces a pointer and its count, and size_t is int.
//   - Outputs are results. One that the caller may decline, such as a command's
//     event, is a pointer argument, and nil asks for none.
//   - Errors are [Result] constants, for use with errors.Is.
//   - A void pointer is a [Ptr], which may point to device memory or to Go memory.
//   - A struct has no stype, and its pNext chain is a slice of [Extension].
//   - A callback is a closure, with no user data.
//   - Queries pass bytes, as in C; package info adds the types.
//
// Enums, flags, handles and errors print by name. Each entry point also has a
// [Params] struct, which is how hooks, tracers and recordings see a call.
//
// Only 64-bit little-endian machines are supported.
package ur
