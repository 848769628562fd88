//go:build !(linux && amd64)

package threadlocal

import (
	"runtime"
	"unsafe"
)

// place asks C for the variable's address each time.
type place func() *unsafe.Pointer

func placeOf(address func() *unsafe.Pointer) place { return address }

func (p place) load() unsafe.Pointer {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return *p()
}
