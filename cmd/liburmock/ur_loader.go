//go:build linux

package main

// #include <dlfcn.h>
// #include <stdlib.h>
// #include "ur.h"
import "C"

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/urmock/urmock/internal/cabi/abi"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/ur"
)

var (
	urLoader abi.Loader
	// urLoaderPath is the library or program that the loader is part of.
	urLoaderPath atomic.Value
)

//export urmockFillURTable
func urmockFillURTable(caller uintptr, version uint32, name *C.char, slots *C.entry_point) uint32 {
	table := C.GoString(name)
	if urLoader.Starts(table) {
		if err := meetLoader(caller); err != nil {
			return refuseLoader(err)
		}
	}
	stubs, err := urLoader.Fill(table, version, uintptr(unsafe.Pointer(slots)))
	if err != nil {
		return refuseLoader(err)
	}
	for slot, stub := range stubs {
		C.ur_fill_slot(slots, C.int(slot), C.int(stub))
	}
	urHandles.SetDispatch(urLoader.Tables())
	return uint32(ur.Success)
}

func meetLoader(caller uintptr) error {
	path := host{}.Locate(caller).Module
	urLoaderPath.Store(path)
	if p := process(); p != nil {
		runtimes.AdaptToLoader(p.Mock, host{}.Getenv)
	}
	module := abi.Module{
		Revision: host{}.Getenv(abi.Variable),
		File: func() []byte {
			file, _ := os.ReadFile(path) // A file that cannot be read tells nothing.
			return file
		},
	}
	if library := C.ur_open_loader(C.uintptr_t(caller)); library != nil {
		defer C.dlclose(library)
		module.Exports = func(name string) bool {
			cName := C.CString(name)
			defer C.free(unsafe.Pointer(cName))
			return C.dlsym(library, cName) != nil
		}
	}
	return urLoader.Meet(module)
}

// noteReleases must wait for the first call, which settles what the stubs mean.
var noteReleases = sync.OnceFunc(func() {
	releases := (*[abi.Slots]bool)(unsafe.Pointer(&C.ur_releases))
	for stub := range releases {
		releases[stub] = urLoader.Releases(stub)
	}
})

var refusal sync.Once

// refuseLoader returns the result for a loader that is not served. That passes on no reason,
// so this goes to the launcher or to standard error, once.
func refuseLoader(reason error) uint32 {
	refusal.Do(func() {
		if p := process(); p != nil {
			p.Fail(fmt.Errorf("cannot serve the UR loader in %s: %w. For a SYCL program, try --via opencl or --via level-zero",
				urLoaderPath.Load(), reason))
		}
	})
	return uint32(ur.ErrUnsupportedVersion)
}
