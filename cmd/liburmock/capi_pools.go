//go:build linux

package main

// #include "capi.h"
import "C"

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/process/capi"
	"github.com/urmock/urmock/ur"
)

// This file has the Go functions behind those of urmock.h through which an allocator tells of its blocks.

// succeeds is serve for a function that has only an error to give.
func succeeds(do func(*capi.API) error) bool {
	return serve(false, func(api *capi.API) (bool, error) { return true, do(api) })
}

//export urmockBlockAllocated
func urmockBlockAllocated(block uintptr, size int) bool {
	return succeeds(func(*capi.API) error { return process().Mock.USMMarkAllocatedExt(cabi.Pointer(block), size) })
}

//export urmockBlockFreed
func urmockBlockFreed(block uintptr) bool {
	return succeeds(func(*capi.API) error { return process().Mock.USMMarkFreedExt(cabi.Pointer(block)) })
}

//export urmockBlockFreedOn
func urmockBlockFreedOn(block, queue uintptr) bool {
	return succeeds(func(*capi.API) error {
		return process().Mock.USMMarkFreedOnQueueExt(cabi.Pointer(block), queueAt(queue))
	})
}

// queueAt returns the queue behind a handle of UR, Level Zero or OpenCL. The call that is given
// the result reports any other value.
func queueAt(address uintptr) ur.Queue {
	if address == 0 {
		return 0
	}
	h := urHandles.Handle(address)
	switch {
	case !h.IsMadeUp():
	case process().Mock.Handles.Find(handles.Handle(address)) != nil:
		h, _ = levelZero().URObject(handles.Handle(address), false)
	default:
		h, _ = openCL().Import(address, false)
	}
	return ur.Queue(h)
}

//export urmockBlockFresh
func urmockBlockFresh(block uintptr, size int) bool {
	return succeeds(func(*capi.API) error { return process().Mock.USMMarkFreshExt(cabi.Pointer(block), size) })
}

//export urmockName
func urmockName(pointer uintptr, name *C.capi_text) bool {
	return succeeds(func(*capi.API) error { return process().Mock.USMSetNameExt(cabi.Pointer(pointer), text(name)) })
}
