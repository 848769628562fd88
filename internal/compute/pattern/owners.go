package pattern

import (
	"math"
	"math/bits"
)

// Owners tells which lane has touched each word of some memory, all of one size. That finds where
// lanes meet however irregular their addresses are, in a time that grows with their number.
type Owners struct {
	// A word's mark is below fresh if no lane has touched it since the last reset, and equals fresh
	// if several have read it. Otherwise it is fresh + 2*(lane+1), plus 1 if the lane has written it.
	marks []uint32
	fresh uint32
	size  int64
}

// marksPerTurn is more than the marks of the largest batch.
const marksPerTurn = 1 << 18

// Reset forgets all accesses, and readies the map for words of some size in so many bytes.
func (o *Owners) Reset(size int64, bytes int) {
	if words := bytes / int(size); len(o.marks) < words || o.fresh > math.MaxUint32-2*marksPerTurn {
		o.marks, o.fresh = make([]uint32, words), 0
	}
	o.fresh, o.size = o.fresh+marksPerTurn, size
}

// Claim adds an aligned access. It returns false if that has words of another size, or if two lanes
// have now touched one word and either has written. The map is then of no more use until it is reset.
func (o *Owners) Claim(a *Access, writes bool) bool {
	if a.size != o.size {
		return false
	}
	var written uint32
	if writes {
		written = 1
	}
	shift := uint(bits.TrailingZeros64(uint64(a.size)))
	for i, active := range a.Lanes.words {
		if active != 0 && !o.claim(a.offsets[64*i:], active, a.Base, shift, o.fresh+uint32(128*i+2)+written) {
			return false
		}
	}
	return true
}

// claim serves up to 64 lanes, given the mark for the first.
func (o *Owners) claim(offsets []int64, active uint64, base int64, shift uint, first uint32) bool {
	for marks := o.marks; active != 0; active &= active - 1 {
		lane := bits.TrailingZeros64(active)
		mark, own := &marks[uint64(base+offsets[lane])>>(shift%64)], first+2*uint32(lane)
		switch old := *mark; {
		case old^own <= 1:
			*mark = old | own
		case old < o.fresh:
			*mark = own
		case (old|own)&1 == 0:
			*mark = o.fresh
		default:
			return false
		}
	}
	return true
}
