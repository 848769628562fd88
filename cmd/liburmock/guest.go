//go:build linux

package main

// #include <stdlib.h>
import "C"

import (
	"fmt"
	"os"
	"sync"
	"unsafe"

	"github.com/urmock/urmock/internal/guest"
)

// process returns the one mock that all fronts share, or nil if it could not be set up.
var process = sync.OnceValue(func() *guest.Process {
	p, err := guest.Start(guest.Host{Getenv: getenv})
	if err != nil {
		fmt.Fprintln(os.Stderr, "liburmock:", err)
	}
	return p
})

func getenv(name string) string {
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))
	return C.GoString(C.getenv(cName))
}
