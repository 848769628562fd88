package memory

import (
	"math"
	"runtime"
	"syscall"
)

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

// mapLazily gives a table size bytes outside Go's heap, which cost nothing until they are touched
// and do not make the collector wait for as much garbage again. It reports whether it could.
func (t *pageTable) mapLazily(size uint64) bool {
	const hugePage = 2 << 20
	whole, err := syscall.Mmap(-1, 0, int(size+hugePage), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_NORESERVE)
	if err != nil {
		return false
	}
	// A kernel on another thread may use the bytes even after the block is freed, so they are
	// unmapped only when nothing can reach the table.
	runtime.AddCleanup(t, func(whole []byte) { _ = syscall.Munmap(whole) }, whole) // It fails only for what Mmap did not return.
	t.flat, t.mapped = whole[-addressOf(whole)%hugePage:][:size:size], true
	return true
}

// giveBackPages returns mapped memory to the system, but keeps its addresses.
func giveBackPages(data []byte) {
	_ = syscall.Madvise(data, syscall.MADV_DONTNEED) // It is only advice.
}

// addressSpaceIsLimited reports whether untouched mappings count against a limit.
func addressSpaceIsLimited() bool {
	var limit syscall.Rlimit
	return syscall.Getrlimit(syscall.RLIMIT_AS, &limit) == nil && limit.Cur != math.MaxUint64
}

// willWrite advises the system to use huge pages for fresh memory that is about to be written
// in full. Faulting in small pages would take several times as long as the writing.
func willWrite(data []byte) {
	if len(data) >= bulkSize {
		_ = syscall.Madvise(data[-addressOf(data)%uint64(syscall.Getpagesize()):], syscall.MADV_HUGEPAGE) // It is only advice.
	}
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
