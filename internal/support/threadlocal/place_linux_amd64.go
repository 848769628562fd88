package threadlocal

import (
	"runtime"
	"unsafe"
)

// place is an offset from the thread pointer.
type place uintptr

func placeOf(address func() *unsafe.Pointer) place {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// The thread pointer points to a copy of itself.
	return place(uintptr(unsafe.Pointer(address())) - uintptr(loadAt(0)))
}

func (p place) load() unsafe.Pointer { return loadAt(p) }

func loadAt(offset place) unsafe.Pointer
