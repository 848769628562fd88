//go:build linux

package main

// #include "retain.h"
import "C"

import (
	"debug/elf"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/urmock/urmock/internal/process/alias"
)

// standInForOpenCLAdapter is explained in retain.h.
var standInForOpenCLAdapter = sync.OnceFunc(func() {
	const name = "libur_adapter_opencl.so"
	library := alias.Library{Machine: elf.EM_X86_64}
	if runtime.GOARCH == "arm64" {
		library.Machine = elf.EM_AARCH64
	}
	library.Needs = C.GoString(C.retain_real_adapter())
	for _, r := range C.retainers {
		library.Functions = append(library.Functions, alias.Function{Name: C.GoString(r.name), Address: uintptr(unsafe.Pointer(r.function))})
	}
	// The runtime tries both names.
	for _, library.Name = range []string{name + ".0", name} {
		err := loadAlias(library)
		if err != nil && library.Needs != "" {
			// The real adapter needs an OpenCL loader, which may not be installed.
			library.Needs = ""
			err = loadAlias(library)
		}
		if err != nil {
			process().Fail(err)
		}
	}
})

func loadAlias(library alias.Library) error {
	file := library.Bytes()
	if reason := C.retain_load(unsafe.Pointer(&file[0]), C.size_t(len(file))); reason != nil {
		return fmt.Errorf("cannot stand in for %s: %s", library.Name, C.GoString(reason))
	}
	return nil
}

//export urmockIsOpenCLHandle
func urmockIsOpenCLHandle(handle uintptr) bool {
	_, ok := openCL().Import(handle, false)
	return ok
}
