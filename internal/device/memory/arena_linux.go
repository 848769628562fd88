package memory

import (
	"math/bits"
	"sync"
	"syscall"
)

// Arena is host memory outside Go's heap, for a native program, which has no bounds checks. If
// the program writes far past a block, or long after freeing it, it cannot hit the mock's own
// data. The zero Arena is ready to use, and lasts as long as the process.
type Arena struct {
	mu sync.Mutex
	// spare[n] has free slots of 2^n bytes.
	spare [chunkOrder + 1][][]byte
	// live counts the slots in use.
	live int
}

// An allocation of up to chunkBytes is a slot in a chunk of equal slots. A larger one gets its
// own mapping.
const (
	chunkOrder = 20
	chunkBytes = 1 << chunkOrder
)

// maxSecluded is how many allocations at a time get pages to themselves, however small they are.
// The host's accesses to those can be caught by protecting the pages.
const maxSecluded = 1024

// withSlack returns how many bytes to map so that size can be used. The extra costs only
// address space, and absorbs the overrun of a program that passed an element count in place of
// a size in bytes.
func withSlack(size uint64) int { return int(size + min(7*size, 64<<20)) }

func mapAnonymous(size int) ([]byte, error) {
	return syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
}

// take returns size bytes, or nil if the system has no memory left. The size is not zero.
func (a *Arena) take(size uint64) []byte {
	if size > chunkBytes {
		backing, err := mapAnonymous(withSlack(size))
		if err != nil {
			return nil
		}
		return backing[:size]
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	order := bits.Len64(size - 1)
	if a.live < maxSecluded {
		order = max(order, bits.Len64(HostPage-1))
	}
	spare := &a.spare[order]
	if len(*spare) == 0 {
		slots, err := mapAnonymous(withSlack(chunkBytes))
		if err != nil {
			return nil
		}
		for end := chunkBytes; end > 0; end -= 1 << order {
			*spare = append(*spare, slots[end-1<<order:end:end])
		}
	}
	slot := (*spare)[len(*spare)-1]
	*spare = (*spare)[:len(*spare)-1]
	a.live++
	return slot[:size]
}

// giveBack frees memory that take returned.
func (a *Arena) giveBack(backing []byte) {
	backing = backing[:cap(backing)]
	if len(backing) > chunkBytes {
		_ = syscall.Munmap(backing) // It fails only for what Mmap did not return.
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	spare := &a.spare[bits.TrailingZeros(uint(len(backing)))]
	*spare = append(*spare, backing)
	a.live--
}
