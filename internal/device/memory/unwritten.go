package memory

import (
	"encoding/binary"
	"sync/atomic"
	"unsafe"
)

// The host writes its memory unseen, so a host block cannot keep marks as a device block does.
// Instead its fresh words hold a value that programs do not write, and a word that still holds
// it is uninitialised. [Poison] would not do: a grey image is full of it.

// Unwritten is the value of each fresh word of four bytes in host and shared USM.
const Unwritten = 0xCDB9E5CD

const (
	wordSize = 4
	lineSize = 64
	// scanSize is the unit in which a block is searched for unwritten words.
	scanSize = 4 << 10
)

// unwritten says where a host block may still have unwritten words.
type unwritten struct {
	// origins has the one origin of those words.
	origins []*Origin
	// written is set for each unit in which a search has found none.
	written []atomic.Bool
}

// uninitialize makes the first 64 MiB of a host block that has just been made count as
// uninitialised, until something writes them.
func (b *Block) uninitialize() {
	body := b.backingAt(b.body())
	repeat(body, binary.LittleEndian.AppendUint32(nil, Unwritten), 0)
	b.unwritten = unwritten{[]*Origin{{Owner: b.owner, Global: true}}, make([]atomic.Bool, (len(body)+scanSize-1)/scanSize)}
}

// unwrite makes the whole words in a range of offsets count as uninitialised again.
func (b *Block) unwrite(r Range) {
	start, end := (r.Start+wordSize-1)&^(wordSize-1), min(r.End, maxPoisoned)&^(wordSize-1)
	if start >= end {
		return
	}
	repeat(b.host[start:end], binary.LittleEndian.AppendUint32(nil, Unwritten), 0)
	for unit := start / scanSize; unit*scanSize < end; unit++ {
		b.unwritten.written[unit].Store(false)
	}
}

// words returns the whole words of one unit of a host block.
func (b *Block) words(unit uint64) []uint32 {
	data := b.host[unit*scanSize : min(b.size, (unit+1)*scanSize)]
	return unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/wordSize)
}

// hasUnwritten reports whether one unit of a host block has unwritten words. A large block of
// random data holds the value by chance, so there a lone one counts only at either end.
//
// Other threads may be writing parts of the unit that the caller does not care about.
//
//go:norace
func (b *Block) hasUnwritten(unit uint64) bool {
	if unit >= uint64(len(b.unwritten.written)) || b.unwritten.written[unit].Load() {
		return false
	}
	loneCounts := b.size <= scanSize
	for i, word := range b.words(unit) {
		if word != Unwritten {
			continue
		}
		if at := unit*scanSize + uint64(i)*wordSize; loneCounts || at == 0 || at+2*wordSize > b.size {
			return true
		}
		loneCounts = true
	}
	b.unwritten.written[unit].Store(true)
	return false
}

// IsUnwritten reports whether the word that holds an offset of a host block is [Unwritten], as
// far as an access of some size can tell. A word's first byte alone cannot, since a char that
// the host has set there may have any value.
//
//go:norace
func (b *Block) IsUnwritten(offset, size uint64) bool {
	if size == 1 && offset%wordSize == 0 {
		return false
	}
	words, i := b.words(offset/scanSize), offset%scanSize/wordSize
	return i < uint64(len(words)) && words[i] == Unwritten
}

// MayBeUnwritten reports whether [View.UnwrittenMarks] could mark a byte of an aligned word of a
// host block.
func (b *Block) MayBeUnwritten(offset, size uint64) bool {
	return (b.IsUnwritten(offset, wordSize) || size > wordSize && b.IsUnwritten(offset+wordSize, size)) && b.hasUnwritten(offset/scanSize)
}

// UnwrittenMarks returns [Page.Marks] for a view of a host block, as they are at present.
func (v View) UnwrittenMarks() (marks []byte) {
	b, end := v.Block, min(v.Offset+v.Size, maxPoisoned)
	for unit := v.Offset / scanSize; unit*scanSize < end; unit++ {
		if !b.hasUnwritten(unit) {
			continue
		}
		if marks == nil {
			marks = make([]byte, v.Size)
		}
		for start := max(v.Offset&^(lineSize-1), unit*scanSize); start < min(end, (unit+1)*scanSize); start += lineSize {
			line := b.lineMarks(start)
			from := max(start, v.Offset)
			copy(marks[from-v.Offset:], line[from-start:])
		}
	}
	return marks
}

// lineMarks returns the marks of the line at an offset. A word that holds [Unwritten] among
// written ones may be a char or a short with just that value, followed by padding. So its low
// half counts as uninitialised only if the whole line does.
//
//go:norace
func (b *Block) lineMarks(offset uint64) (marks [lineSize]byte) {
	words := b.words(offset / scanSize)[offset%scanSize/wordSize:]
	words = words[:min(len(words), lineSize/wordSize)]
	mark := uint32(0x01010101)
	for _, word := range words {
		if word != Unwritten {
			mark = 0x01010000
			break
		}
	}
	for i, word := range words {
		if word == Unwritten {
			binary.LittleEndian.PutUint32(marks[i*wordSize:], mark)
		}
	}
	return marks
}
