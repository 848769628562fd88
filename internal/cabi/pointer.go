package cabi

import (
	"unsafe"

	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
)

// Following a pointer from C may fault, so call the functions here under [Guard].

// Ptr is a C pointer. It is a number, because a bad one must not reach Go's collector.
type Ptr[T any] uintptr

// At returns what p points to.
func (p Ptr[T]) At() *T {
	// The fault for a device address would not say which address it was.
	if memory.IsDeviceAddress(uint64(p)) {
		panic(badPointer(p))
	}
	return &p.Slice(1)[0]
}

// Slice returns the length values that p points to.
func (p Ptr[T]) Slice(length int) []T {
	var element T
	data, _, ok := ur.PtrFromC(uint64(p)).Spanning(length * int(unsafe.Sizeof(element))).Host()
	if !ok {
		panic(badPointer(p))
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), length)
}

// Slice returns the length values at address, or nil for the null pointer.
func Slice[T any](address uintptr, length int) []T {
	if address == 0 {
		return nil
	}
	Ptr[T](address).At()
	return Ptr[T](address).Slice(length)
}

// At returns the value at address, or nil for the null pointer.
func At[T any](address uintptr) *T {
	if address == 0 {
		return nil
	}
	return Ptr[T](address).At()
}

// String returns a copy of the C string at address, which may be null.
func String(address uintptr) string {
	c := Ptr[byte](address)
	if c == 0 {
		return ""
	}
	start, length := unsafe.Pointer(c.At()), 0
	for *(*byte)(unsafe.Add(start, length)) != 0 {
		length++
	}
	return string(c.Slice(length))
}

// Pointer returns a void pointer, to host or device memory, as [ur.API] takes it.
func Pointer(address uintptr) ur.Ptr {
	if address == 0 || memory.IsDeviceAddress(uint64(address)) {
		return ur.PtrAt(uint64(address))
	}
	return ur.PtrFromC(uint64(address))
}

// MustBeWritable fails the call unless the host can write to C's memory.
func MustBeWritable(data []byte) { mustReach(data, true) }

func mustReach(data []byte, write bool) {
	if address := ur.PtrTo(data).Addr(); len(data) > 0 && memory.IsDeviceAddress(address) {
		panic(badPointer(address))
	}
	memory.Touch(data, write)
}

// As returns the start of a C value as another type, such as a member of a union.
func As[T, C any](c *C) *T { return (*T)(unsafe.Pointer(c)) }
