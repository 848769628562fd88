package memory

import "syscall"

// IsMapped reports whether addr is in this process's memory.
func IsMapped(addr uint64) bool {
	const userSpace = 1 << 48
	if addr >= userSpace {
		return false
	}
	// With MS_ASYNC the call only checks its range.
	_, _, errno := syscall.RawSyscall(syscall.SYS_MSYNC, uintptr(addr)&^uintptr(syscall.Getpagesize()-1), 1, syscall.MS_ASYNC)
	return errno == 0
}

// HostHasRoom reports whether the system would give this process size more bytes. It must be
// asked first, because Go ends a process whose allocation fails.
func HostHasRoom(size uint64) bool {
	const step = 64 << 20 // Go's heap grows in steps of this size.
	if size < step {
		return true
	}
	backing, err := mapAnonymous(int(size + 2*step))
	return err == nil && syscall.Munmap(backing) == nil
}
