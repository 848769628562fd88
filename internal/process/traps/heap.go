//go:build linux

package traps

import (
	"golang.org/x/sys/unix"

	"github.com/urmock/urmock/internal/device/hostwatch"
)

// glibc's free usually writes to the block or unmaps it, which a guard sees. It does neither if it
// merges the block with the top of the heap, or with a free block before it. This file recognises
// those two by the headers that lie between the blocks.
//
// An address may as well lead to the middle of an array, or to another allocator's memory. So a
// block counts as freed only if a word leads exactly to an address. Sizes that agree are not enough,
// as an array of small numbers can have those.

const (
	// A chunk starts with two words: the size of the chunk before it, if that is free, and its own.
	chunkHeader, sizeOffset = 16, 8
	// A free chunk goes on with the addresses of its two neighbours in a list.
	nextOffset, previousOffset = 16, 24
	// The low bits of a size are flags.
	previousInUse, hasOwnMapping, inThreadsHeap, flags = 1, 2, 4, 7
	smallestChunk                                      = 32
	// A thread's heap is aligned to threadsHeap, and its third word is its size.
	threadsHeap, heapSizeOffset = 64 << 20, 16
)

// heap reads glibc's heap.
type heap struct{ peek hostwatch.Peek }

// word returns zero for what cannot be read, which is no chunk's size.
func (h heap) word(address uint64) uint64 {
	if address%8 != 0 {
		return 0 // It could straddle the edge of a mapping.
	}
	word, _ := h.peek(address)
	return word
}

func (h heap) size(chunk uint64) uint64 { return h.word(chunk+sizeOffset) &^ flags }

func (h heap) followsFreeChunk(chunk uint64) bool {
	header := h.word(chunk + sizeOffset)
	return header >= smallestChunk && header&previousInUse == 0
}

// Allocation implements [hostwatch.Means].
func (*Traps) Allocation(address uint64, peek hostwatch.Peek) (isFreed func() bool) {
	h, chunk := heap{peek}, address-chunkHeader
	if address%chunkHeader != 0 {
		return nil
	}
	header := h.word(chunk + sizeOffset)
	size := header &^ flags
	if size < smallestChunk || size%chunkHeader != 0 || header&hasOwnMapping != 0 || h.word(chunk+size+sizeOffset)&previousInUse == 0 {
		return nil
	}
	return func() bool { return h.hasMerged(chunk, size, header&inThreadsHeap != 0) }
}

// hasMerged reports whether a chunk that was in use has become part of a free one.
func (h heap) hasMerged(chunk, size uint64, ofThread bool) bool {
	start := chunk
	if h.followsFreeChunk(chunk) {
		start -= h.word(chunk)
	}
	end := start + h.size(start)
	switch {
	case start > chunk || start%chunkHeader != 0 || end < chunk+size || end-start == size:
		return false
	case h.followsFreeChunk(end):
		return h.word(end) == end-start && h.word(h.word(start+nextOffset)+previousOffset) == start
	case ofThread:
		base := chunk &^ (threadsHeap - 1)
		return end == base+h.word(base+heapSizeOffset)
	}
	top, _, _ := unix.RawSyscall(unix.SYS_BRK, 0, 0, 0)
	return end == uint64(top)&^(chunkHeader-1)
}
