package memory

import (
	"bytes"
	"iter"
	"math"
	"slices"
)

// This file reads out the state of blocks, for a [Restorer] to make them again in another process.

// Layout is all of a block but its owner, bytes, parts and mappings.
type Layout struct {
	Kind          Kind
	Address, Size uint64
	Freed         bool

	// The rest is for host blocks. Wrapped is as [Block.IsWrapped] says.
	Wrapped bool
	// Near has the addresses that lead to the block. It is empty if only views do.
	Near Range
	// Written has a bit for each 4 KiB that is known to hold no [Unwritten] words. It is empty if
	// such words mean nothing in the block.
	Written []byte
}

// Layout describes a block that is in s or wraps the host's memory.
func (s *Space) Layout(b *Block) Layout {
	l := Layout{Kind: b.kind, Address: b.address, Size: b.size, Freed: b.Freed(), Wrapped: b.wrapped}
	if b.kind == Host && s.Find(b.address) == b {
		l.Near = b.addressRange
	}
	l.Written = make([]byte, (len(b.unwritten.written)+7)/8)
	for unit := range b.unwritten.written {
		if b.unwritten.written[unit].Load() {
			l.Written[unit/8] |= 1 << (unit % 8)
		}
	}
	return l
}

// Bounds returns the device addresses that have been handed out, and a range that holds all host
// blocks. An address outside both leads to no block.
func (s *Space) Bounds() (device, host Range) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	host.Start = math.MaxUint64
	for b := range s.index.all {
		host = Range{min(host.Start, b.addressRange.Start), max(host.End, b.addressRange.End)}
	}
	return Range{deviceStart, deviceStart + s.slots*slotSize}, host
}

// Parts returns the block's parts, in order.
func (b *Block) Parts() (all []Part) {
	ps := b.parts.Load()
	if ps == nil {
		return nil
	}
	ps.mu.RLock()
	defer ps.mu.RUnlock()
	ps.tree.Ascend(func(p Part) bool {
		all = append(all, p)
		return true
	})
	return all
}

// Pages is a run of equal pages of a block. Only a block's last page is shorter than [PageSize].
type Pages struct {
	Offset, Count uint64
	// Data and Marks are as in a [Page], and mark n stands for Origins[n-1].
	Data, Marks []byte
	Origins     []*Origin
}

func (p *Pages) continuesWith(next *Pages) bool {
	return next.Offset == p.Offset+p.Count*PageSize &&
		bytes.Equal(p.Data, next.Data) && bytes.Equal(p.Marks, next.Marks) && slices.Equal(p.Origins, next.Origins)
}

// Contents yields the pages of a live device or host block, other than those that are as fresh
// device memory is. They share the block's memory. A host block's have no marks, as its bytes tell.
func (b *Block) Contents() iter.Seq[Pages] {
	return func(yield func(Pages) bool) {
		var run Pages
		for offset := uint64(0); offset < b.size; {
			next, fresh := b.pagesAt(offset)
			offset += next.Count * PageSize
			switch {
			case fresh:
			case run.Count > 0 && run.continuesWith(&next):
				run.Count += next.Count
			case run.Count > 0 && !yield(run):
				return
			default:
				run = next
			}
		}
		if run.Count > 0 {
			yield(run)
		}
	}
}

// pagesAt returns the page at an offset, with any that follow and are known at once to be equal.
func (b *Block) pagesAt(offset uint64) (run Pages, fresh bool) {
	page, size := b.Page(offset, false), b.pageLen(offset)
	run = Pages{Offset: offset, Count: 1, Data: page.Data[:size]}
	if page.Marks != nil && !Initialized(page.Marks[:size]) {
		run.Marks, run.Origins = page.Marks[:size], page.origins
	}
	if b.kind == Host {
		return run, false
	}
	table, number := b.table(), offset/PageSize
	if table.chunks[number/chunkSize] == nil {
		run.Count = max(1, min(chunkSize-number%chunkSize, (b.size-offset)/PageSize))
	}
	return run, page == table.rest && page.Marks != nil
}
