package memory

import (
	"math/bits"
	"sync"
	"syscall"
)

// Arena is host memory outside Go's heap, for a program that has no bounds checks. What
// that writes far past a block, or long after freeing it, then cannot hit the mock's own
// data. The zero Arena is ready to use, and lasts as long as the process.
type Arena struct {
	mu sync.Mutex
	// spare[n] has free slots of 2^n bytes.
	spare [chunkOrder + 1][][]byte
}

// A room of up to a chunk is a slot, among others of its size. A larger one is mapped alone.
const (
	chunkOrder = 20
	chunkBytes = 1 << chunkOrder
)

// withSlack returns the bytes to map for some that are to be used. The rest costs only
// addresses, and takes in the loop of a program that gave a count in place of a size.
func withSlack(size uint64) int { return int(size + min(7*size, 64<<20)) }

func mapAnonymous(size int) ([]byte, error) {
	return syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
}

// take returns room of that size, which is not zero, or nil if the system has none.
func (a *Arena) take(size uint64) []byte {
	if size > chunkBytes {
		room, err := mapAnonymous(withSlack(size))
		if err != nil {
			return nil
		}
		return room[:size]
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	order := bits.Len64(size - 1)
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
	return slot[:size]
}

// giveBack ends the use of what take returned.
func (a *Arena) giveBack(room []byte) {
	if room = room[:cap(room)]; len(room) > chunkBytes {
		_ = syscall.Munmap(room) // It fails only for what Mmap did not return.
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	spare := &a.spare[bits.TrailingZeros(uint(len(room)))]
	*spare = append(*spare, room)
}
