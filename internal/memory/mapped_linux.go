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
