package memory

import (
	"math"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
)

// mapLazily gives a table size bytes outside Go's heap, which cost nothing until they are touched
// and do not make the collector wait for as much garbage again. It reports whether it could.
func (t *pageTable) mapLazily(size uint64) bool {
	whole, err := syscall.Mmap(-1, 0, int(size+hugePage), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_NORESERVE)
	if err != nil {
		return false
	}
	// Some systems give huge pages unasked.
	_ = syscall.Madvise(whole, syscall.MADV_NOHUGEPAGE) // It is only advice.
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

// addressSpaceLimit returns the lowest limit that untouched mappings count against.
func addressSpaceLimit() (bytes uint64, limited bool) {
	bytes = math.MaxUint64
	for _, resource := range [...]int{syscall.RLIMIT_AS, syscall.RLIMIT_DATA} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil {
			bytes = min(bytes, limit.Cur)
		}
	}
	return bytes, bytes != math.MaxUint64
}

// A huge page usually takes a sixth of the time of the small ones that it replaces. But a virtual
// machine may have handed its free huge pages back to its host, and then one takes five times as
// long as they do. After a slow one, small pages are used for a while.
const (
	slowHugePage  = time.Millisecond
	smallPagesFor = 64 // regions
)

var smallPagesLeft atomic.Int32

// faultInHuge tries to give a fresh, aligned region a huge page. It may overwrite a scratch byte,
// which lies in the region.
func faultInHuge(region []byte, scratch *byte) {
	if smallPagesLeft.Load() > 0 {
		smallPagesLeft.Add(-1)
		return
	}
	began := time.Now()
	_ = syscall.Madvise(region, syscall.MADV_HUGEPAGE) // It is only advice.
	*scratch = Poison
	if time.Since(began) > slowHugePage {
		smallPagesLeft.Store(smallPagesFor)
	}
}
