package abi

import (
	"github.com/urmock/urmock/internal/memory"
	"github.com/urmock/urmock/ur"
)

// The functions here let other fronts follow pointers from C. Call them under [Guard].

// Slice returns the length values at address, or nil for the null pointer.
func Slice[T any](address uintptr, length int) []T {
	if address == 0 {
		return nil
	}
	ptr[T](address).at()
	return ptr[T](address).slice(length)
}

// At returns the value at address, or nil for the null pointer.
func At[T any](address uintptr) *T {
	if address == 0 {
		return nil
	}
	return ptr[T](address).at()
}

// String returns a copy of the C string at address, which may be null.
func String(address uintptr) string { return goString(ptr[byte](address)) }

// Pointer returns a void pointer, to host or device memory, as [ur.API] takes it.
func Pointer(address uintptr) ur.Ptr {
	if address == 0 || memory.IsDeviceAddress(uint64(address)) {
		return ur.PtrAt(uint64(address))
	}
	return ur.PtrFromC(uint64(address))
}
