//go:build linux

package main

// #include "capi.h"
import "C"

import (
	"sync"

	"github.com/urmock/urmock/internal/process/capi"
)

// This file has the Go function behind each function of upstream.h, and behind those of
// urmock.h that script a device.

var objects = sync.OnceValue(func() *capi.Objects { return capi.NewObjects(process().Mock, &urHandles) })

//export urmockSetMockingEnabled
func urmockSetMockingEnabled(enable bool) bool {
	return serve(false, func(*capi.API) (bool, error) {
		process().ImitateUpstream(enable)
		return true, nil
	})
}

//export urmockIsQuery
func urmockIsQuery(name *C.capi_text) bool { return capi.IsQuery(text(name)) }

//export urmockObjectMade
func urmockObjectMade(address, destroy uintptr) bool {
	return serve(false, func(*capi.API) (bool, error) {
		objects().Made(address, func() { C.capi_destroy_object(C.uintptr_t(destroy), C.uintptr_t(address)) })
		return true, nil
	})
}

//export urmockObjectDestroyed
func urmockObjectDestroyed(address uintptr) bool {
	return serve(false, func(*capi.API) (bool, error) {
		objects().Destroyed(address)
		return true, nil
	})
}

//export urmockAddReferences
func urmockAddReferences(address uintptr, delta int32, mayDestroy bool) int {
	return serve(0, func(*capi.API) (int, error) { return objects().Count(address, int(delta), mayDestroy), nil })
}

//export urmockUseDummy
func urmockUseDummy(mock uint64) bool {
	return try(mock, func(m *capi.Mock) error {
		m.UseDummy()
		return nil
	})
}

//export urmockDeclareKernel
func urmockDeclareKernel(mock uint64, name *C.capi_text) bool {
	return try(mock, func(m *capi.Mock) error { return m.DeclareKernel(text(name)) })
}

//export urmockInstallKernelInterop
func urmockInstallKernelInterop(mock uint64) uint64 {
	return add(mock, (*capi.Mock).InstallKernelInterop)
}
