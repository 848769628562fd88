package memory

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"
	"unsafe"
)

// Set is an immutable set of byte offsets, which a [SetBuilder] makes. The zero value is empty.
//
// A tile with many runs of bytes is kept as a bitmap, and equal bitmaps are stored once. So a
// strided pattern takes a few words for each tile, and random scatter a bit for each byte.
// Equal sets have the same representation, however they were built.
type Set struct {
	pieces  []piece // sorted and disjoint
	bitmaps int     // how many are stored
}

// piece is a run of bytes or, if it has a bitmap, one tile.
type piece struct {
	Range
	bits *tileBits
}

// SetOf returns the set of some ranges, which must be sorted by start.
func SetOf(ranges ...Range) Set {
	var b SetBuilder
	for _, r := range ranges {
		b.Add(r)
	}
	return b.Set()
}

// Set is [SetOf] for one range. It allocates only if the result escapes.
func (r Range) Set() Set {
	if r.IsEmpty() {
		return Set{}
	}
	return Set{pieces: []piece{{Range: r}}}
}

// IsEmpty reports whether the set has no bytes.
func (s Set) IsEmpty() bool { return len(s.pieces) == 0 }

// Weight returns the memory that the set takes, in bytes.
func (s Set) Weight() int {
	return len(s.pieces)*int(unsafe.Sizeof(piece{})) + s.bitmaps*int(unsafe.Sizeof(tileBits{}))
}

// Bounds returns the least range that holds the set.
func (s Set) Bounds() Range {
	if s.IsEmpty() {
		return Range{}
	}
	first, last := s.pieces[0], s.pieces[len(s.pieces)-1]
	if first.bits != nil {
		first.Start += first.bits.nextSet(0)
	}
	if last.bits != nil {
		last.End = last.Start + last.bits.end()
	}
	return Range{first.Start, last.End}
}

// Ranges yields the set's runs of bytes in ascending order. They neither overlap nor adjoin.
func (s Set) Ranges() iter.Seq[Range] { return s.Within(Range{End: math.MaxUint64}) }

// Within is [Set.Ranges] for the part of the set that lies in a window.
func (s Set) Within(window Range) iter.Seq[Range] {
	return func(yield func(Range) bool) {
		for pieces, rest := s.from(window.Start), window; ; {
			run := firstRun(pieces, rest)
			if run.IsEmpty() || !yield(run) {
				return
			}
			rest.Start = run.End
			for len(pieces) > 0 && pieces[0].End <= run.End {
				pieces = pieces[1:]
			}
		}
	}
}

// FirstIn returns the first run that [Set.Within] would yield.
func (s Set) FirstIn(window Range) (run Range, found bool) {
	run = firstRun(s.from(window.Start), window)
	return run, !run.IsEmpty()
}

// from returns the pieces that end after an offset.
func (s Set) from(offset uint64) []piece {
	return s.pieces[sort.Search(len(s.pieces), func(i int) bool { return s.pieces[i].End > offset }):]
}

// firstRun returns the first run of bytes in a window, or an empty range. The pieces must all
// end after the window's start.
func firstRun(pieces []piece, window Range) (run Range) {
	for _, p := range pieces {
		if p.Start >= window.End {
			break
		}
		part := Range{max(p.Start, window.Start), p.End}
		if p.bits != nil {
			start := p.bits.nextSet(part.Start - p.Start)
			part = Range{p.Start + start, p.Start + p.bits.nextClear(start)}
		}
		switch {
		case run.IsEmpty():
			run = part
		case part.Start == run.End:
			run.End = part.End
		}
		if run.End < p.End {
			break
		}
	}
	run.End = min(run.End, window.End)
	if run.IsEmpty() {
		return Range{}
	}
	return run
}

// HasRuns reports whether the set has at least n runs.
func (s Set) HasRuns(n int) bool {
	for range s.Ranges() {
		if n <= 0 {
			break
		}
		n--
	}
	return n <= 0
}

// Last returns the set's last n runs in ascending order, or all if it has fewer.
func (s Set) Last(n int) []Range {
	// The first run of a tail of the pieces may have begun earlier, so one more is needed.
	for tail := min(n+1, len(s.pieces)); ; tail = min(2*tail, len(s.pieces)) {
		runs := slices.Collect(Set{pieces: s.pieces[len(s.pieces)-tail:]}.Ranges())
		if len(runs) > n || tail == len(s.pieces) {
			return runs[max(0, len(runs)-n):]
		}
	}
}

// FirstShared returns the first run of bytes that are in both sets.
func (s Set) FirstShared(other Set) (run Range, found bool) {
	for a, b := s.pieces, other.pieces; len(a) > 0 && len(b) > 0; {
		if a[0].End > b[0].End {
			a, b = b, a
		}
		if a[0].End <= b[0].Start {
			a = Set{pieces: a}.after(b[0].Start)
			continue
		}
		if start, shared := a[0].firstShared(b[0]); shared {
			run, _ = s.FirstIn(Range{start, math.MaxUint64})
			return other.FirstIn(run)
		}
		a = a[1:]
	}
	return Range{}, false
}

// after is [Set.from] for an offset that the first piece does not reach. It tries the second
// piece before it searches, since sets that are compared often interleave.
func (s Set) after(offset uint64) []piece {
	if len(s.pieces) > 1 && s.pieces[1].End > offset {
		return s.pieces[1:]
	}
	return s.from(offset)
}

// firstShared returns the first byte that two overlapping pieces both hold.
func (p piece) firstShared(q piece) (offset uint64, found bool) {
	if p.bits == nil {
		p, q = q, p
	}
	switch offset = max(p.Start, q.Start); {
	case q.bits != nil:
		offset += p.bits.firstShared(q.bits)
	case p.bits != nil:
		offset = p.Start + p.bits.nextSet(offset-p.Start)
	}
	return offset, offset < min(p.End, q.End)
}

// Overlaps reports whether the sets share a byte.
func (s Set) Overlaps(other Set) bool {
	_, found := s.FirstShared(other)
	return found
}

// Union returns the bytes that are in either set.
func (s Set) Union(other Set) Set {
	switch {
	case s.IsEmpty():
		return other
	case other.IsEmpty():
		return s
	}
	var union SetBuilder
	for a, b := s.pieces, other.pieces; len(a)+len(b) > 0; a = a[1:] {
		if len(a) == 0 || len(b) > 0 && b[0].Start < a[0].Start {
			a, b = b, a
		}
		union.addPiece(a[0])
	}
	return union.Set()
}

// UnionOf is [Set.Union] for many sets, in time proportional to their total size.
func UnionOf(sets []Set) Set {
	if len(sets) == 1 {
		return sets[0]
	}
	// Pieces within one tile are gathered in its bitmap, which leaves few to be sorted.
	var pieces []piece
	tiles := map[uint64]*tileBits{}
	for _, s := range sets {
		for _, p := range s.pieces {
			start := p.Start &^ (TileSize - 1)
			if p.End > start+TileSize {
				pieces = append(pieces, p)
				continue
			}
			bits := tiles[start]
			if bits == nil {
				bits = new(tileBits)
				tiles[start], pieces = bits, append(pieces, piece{Range{start, start + TileSize}, bits})
			}
			if p.bits == nil {
				bits.add(p.Start-start, p.End-start)
			} else {
				bits.addAll(p.bits)
			}
		}
	}
	slices.SortFunc(pieces, func(p, q piece) int { return cmp.Compare(p.Start, q.Start) })
	var union SetBuilder
	for _, p := range pieces {
		union.addPiece(p)
	}
	return union.Set()
}

// Equal reports whether the sets have the same bytes.
func (s Set) Equal(other Set) bool {
	return slices.EqualFunc(s.pieces, other.pieces, func(p, q piece) bool {
		return p == q || p.Range == q.Range && p.bits != nil && q.bits != nil && *p.bits == *q.bits
	})
}
