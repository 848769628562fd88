//go:build !windows

package loader

import (
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/urmock/urmock/internal/cabi"
)

func load(path string) (module, error) {
	// The reason for a failure is kept by the thread, and fetched in a second call.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	lookUp := func(name string) uintptr {
		address, _ := purego.Dlsym(library, name)
		return address
	}
	return module{lookUp, fileOf}, err
}

func fileOf(address uintptr) string {
	dladdr, err := purego.Dlsym(purego.RTLD_DEFAULT, "dladdr")
	if err != nil {
		return ""
	}
	var info struct{ file, base, symbol, symbolAddress uintptr }
	// If the call fails, it leaves the name null.
	_ = invoke(dladdr, address, uintptr(unsafe.Pointer(&info)))
	return cabi.String(info.file)
}
