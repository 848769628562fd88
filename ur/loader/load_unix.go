//go:build !windows

package loader

import (
	"runtime"

	"github.com/ebitengine/purego"
)

// load loads a library for good, and returns a function that gives the address of
// one of its symbols, or zero.
func load(path string) (lookUp func(name string) uintptr, err error) {
	// The reason for a failure is kept by the thread, and fetched in a second call.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	return func(name string) uintptr {
		address, _ := purego.Dlsym(library, name)
		return address
	}, err
}
