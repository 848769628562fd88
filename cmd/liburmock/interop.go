//go:build linux && cgo

package main

import (
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi/interop"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// nativeFront returns the front whose handles are UR's native ones, or nil.
func nativeFront() interop.Front {
	// A hook may tell the SYCL runtime that any machine is an OpenCL one.
	standInForOpenCLAdapter()
	p := process()
	if friend.Of(p.Mock).IsDummy() {
		return interop.Dummies{Backend: p.Dummy, Cells: &urHandles}
	}
	return simulatedFront()
}

// payloadOf returns the bytes that C++ finds behind a dummy handle.
func payloadOf(h handles.Handle) []byte { return friend.Of(process().Dummy).Contents(h) }

var simulatedFront = sync.OnceValue(func() interop.Front {
	if isLevelZero(process().Mock) {
		return &zeHandles{}
	}
	// The SYCL runtime is told that every other backend is OpenCL.
	return openCL()
})

func isLevelZero(api ur.API) bool {
	adapters, err := api.AdapterGet()
	if err != nil {
		return false
	}
	defer api.AdapterRelease(adapters[0]) //nolint:errcheck // It was just got.
	backend, err := info.Get(api, adapters[0], info.AdapterBackend)
	return err == nil && backend == ur.BackendLevelZero
}
