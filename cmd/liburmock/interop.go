//go:build linux && cgo

package main

import (
	"sync"

	"github.com/urmock/urmock/internal/cabi/interop"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// nativeFront returns the front whose handles are UR's native ones, or nil.
var nativeFront = sync.OnceValue(func() interop.Front {
	if isLevelZero(process().Mock) {
		return &zeHandles{}
	}
	// The SYCL runtime is told that every other backend is OpenCL.
	return openCLForInterop()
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
