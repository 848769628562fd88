//go:build linux

package main

// #include "opencl.h"
import "C"

import (
	"sync"
	"unsafe"

	"github.com/urmock/urmock/fronts/opencl"
)

// openCL returns the OpenCL driver, or nil if the process could not be set up.
var openCL = sync.OnceValue(func() *opencl.Driver {
	p := process()
	if p == nil {
		return nil
	}
	return opencl.New(p.Mock, opencl.Config{
		Dispatch: uintptr(unsafe.Pointer(&C.opencl_dispatch)),
		Caller:   p.SYCL(),
		Run:      runUnseen,
		Refused:  p.NoteRefusal,
		Call: func(fn, a, b, c, d uintptr) {
			C.opencl_call_back(C.uintptr_t(fn), C.uintptr_t(a), C.uintptr_t(b), C.uintptr_t(c), C.uintptr_t(d))
		},
	})
})

//export urmockServeOpenCL
func urmockServeOpenCL(slot C.int, words *uintptr, count C.int) uintptr {
	const platformNotFound = -1001
	driver := openCL()
	if driver == nil {
		// No handle was given out, so the call is the one that lists platforms.
		status := platformNotFound
		return uintptr(status)
	}
	return driver.Serve(int(slot), unsafe.Slice(words, count))
}
