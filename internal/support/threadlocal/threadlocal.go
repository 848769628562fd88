// Package threadlocal reads a thread-local pointer of C. Where it can, it does so without a call
// into C, which takes as long as a mock's answer to a query.
package threadlocal

import "unsafe"

// Pointer is a thread-local variable of C that holds a *T.
type Pointer[T any] struct{ place place }

// Find returns the variable whose address in the calling thread a C function gives. The variable
// must have the TLS model initial-exec, which puts it at the same offset in every thread.
func Find[T any](address func() **T) Pointer[T] {
	return Pointer[T]{placeOf(func() *unsafe.Pointer { return (*unsafe.Pointer)(unsafe.Pointer(address())) })}
}

// Load returns the value that the variable has in the calling thread.
func (p Pointer[T]) Load() *T { return (*T)(p.place.load()) }
