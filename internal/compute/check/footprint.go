package check

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

// finish returns the store's footprint: the ranges of bytes that the launch accessed.
func (s *store) finish() launch.Footprint {
	slices.SortFunc(s.tiles, func(a, b *tile) int { return cmp.Compare(a.start, b.start) })
	f := launch.Footprint{Block: s.block}
	f.Read = slices.Grow(f.Read, s.seenRanges())
	var tidied *memory.Page
	for _, t := range s.tiles {
		if t.packed != nil {
			f.Read, f.Written = t.appendRuns(f.Read, &t.packed[Read]), t.appendRuns(f.Written, &t.packed[Write])
		}
		f.Read = t.appendSeen(t.appendRanges(f.Read, t.first[Read]), t.seen[Read])
		f.Written = t.appendSeen(t.appendRanges(f.Written, t.first[Write]), t.seen[Write])
		f.AtomicWritten = t.appendRanges(f.AtomicWritten, t.first[AtomicWrite])
		f.Atomic = t.appendRanges(f.Atomic, union(t.first[AtomicRead], t.first[AtomicWrite]))
		if s.atomic {
			f.AtomicWritten = t.appendSeen(f.AtomicWritten, t.seen[AtomicWrite])
			for i, word := range t.seen[AtomicWrite] {
				t.seen[AtomicRead][i] |= word
			}
			f.Atomic = t.appendSeen(f.Atomic, t.seen[AtomicRead])
		}
		if t.writable && t.page != tidied {
			tidied = t.page
			tidied.Tidy()
		}
	}
	f.Read, f.Written = merge(s.narrowRanges(Read), f.Read), merge(s.narrowRanges(Write), f.Written)
	return f
}

// seenRanges counts the ranges in the read bitmaps, so that the footprint can be allocated
// once. Scattered reads make very many ranges.
func (s *store) seenRanges() (n int) {
	var previous uint64
	for _, t := range s.tiles {
		if t.seen[Read] == nil {
			continue
		}
		for _, word := range t.seen[Read] {
			n, previous = n+bits.OnesCount64(word&^(word<<1|previous>>63)), word
		}
	}
	return n
}

func isEmpty(f launch.Footprint) bool { return len(f.Read)+len(f.Written)+len(f.Atomic) == 0 }

// union returns cells that are set wherever a or b is. It may overwrite a.
func union(a, b []stamp) []stamp {
	if a == nil {
		return b
	}
	for i, s := range b {
		a[i] |= s
	}
	return a
}

func (t *tile) appendRanges(ranges []memory.Range, cells []stamp) []memory.Range {
	return t.appendCells(ranges, t.start, cells)
}

// appendCells appends the byte ranges of the non-empty cells. The first cell is at offset
// start.
func (t *tile) appendCells(ranges []memory.Range, start uint64, cells []stamp) []memory.Range {
	for i := 0; i < len(cells); i++ {
		if cells[i] == 0 {
			continue
		}
		n := slices.Index(cells[i:], 0)
		if n < 0 {
			n = len(cells) - i
		}
		ranges = appendRange(ranges, start+uint64(i)<<t.shift, start+uint64(i+n)<<t.shift)
		i += n
	}
	return ranges
}

func (t *tile) appendSeen(ranges []memory.Range, seen *bitmap) []memory.Range {
	if seen == nil {
		return ranges
	}
	for i, word := range seen {
		for at := t.start + uint64(i)*64; word != 0; {
			gap := bits.TrailingZeros64(word)
			n := bits.TrailingZeros64(^(word >> gap))
			ranges = appendRange(ranges, at+uint64(gap), at+uint64(gap+n))
			at, word = at+uint64(gap+n), word>>(gap+n)
		}
	}
	return ranges
}

func appendRange(ranges []memory.Range, start, end uint64) []memory.Range {
	if last := len(ranges) - 1; last >= 0 && ranges[last].End >= start {
		ranges[last].End = max(ranges[last].End, end)
		return ranges
	}
	if len(ranges) == cap(ranges) { // Double the capacity: append grows long slices slowly.
		ranges = slices.Grow(ranges, len(ranges))
	}
	return append(ranges, memory.Range{Start: start, End: end})
}

func (t *tile) appendRuns(ranges []memory.Range, p *progressions) []memory.Range {
	at := t.start
	for head, r := range p.all {
		end := at + uint64(r.count)<<t.shift
		switch {
		case slices.Min(head) != 0:
			ranges = appendRange(ranges, at, end)
		case slices.Max(head) != 0:
			for i := 0; i < r.count; i += len(head) {
				ranges = t.appendCells(ranges, at+uint64(i)<<t.shift, head[:min(len(head), r.count-i)])
			}
		}
		at = end
	}
	return ranges
}
