package pattern

import (
	"math/bits"
	"slices"
)

// Lanes is a set of lanes that is not empty, and never changes.
type Lanes struct {
	Count, First, Last int

	words  Bitset // with room for one more, which the assembly may read
	inline [5]uint64
}

func newLanes(words Bitset) *Lanes {
	l := &Lanes{First: -1}
	l.words = append(slices.Grow(l.inline[:0], len(words)+1), words...)
	for i, word := range words {
		if word == 0 {
			continue
		}
		if l.First < 0 {
			l.First = i*64 + bits.TrailingZeros64(word)
		}
		l.Count, l.Last = l.Count+bits.OnesCount64(word), i*64+bits.Len64(word)-1
	}
	return l
}

// firstLanes returns the lanes from 0 up to n.
func firstLanes(n int) *Lanes {
	words := NewBitset(n)
	words.SetRange(0, n)
	return newLanes(words)
}

// All yields the lanes in ascending order.
func (l *Lanes) All(yield func(int) bool) { l.words.All(yield) }

// Bitset returns the lanes as a set that the caller must not change.
func (l *Lanes) Bitset() Bitset { return l.words }

// Equal reports whether two sets have the same lanes.
func (l *Lanes) Equal(other *Lanes) bool {
	return l == other || l.Count == other.Count && l.Within(other)
}

func (l *Lanes) has(lane int) bool { return lane <= l.Last && l.words.Has(lane) }

// isSolid reports whether the set has no gaps.
func (l *Lanes) isSolid() bool { return l.Last-l.First+1 == l.Count }

// Within reports whether another set has all the lanes.
func (l *Lanes) Within(other *Lanes) bool {
	if l.First < other.First || l.Last > other.Last {
		return false
	}
	return other.isSolid() || l.withinWords(other)
}

func (l *Lanes) withinWords(other *Lanes) bool {
	for i := l.First / 64; i <= l.Last/64; i++ {
		if l.words[i]&^other.words[i] != 0 {
			return false
		}
	}
	return true
}

// meetsShifted reports whether the set has a lane that is some number higher than one of another.
func (l *Lanes) meetsShifted(other *Lanes, by int64) bool {
	if by < 0 {
		l, other, by = other, l, -by
	}
	if by > int64(l.Last) {
		return false
	}
	words, shift := l.words[by/64:], by%64
	for i := range min(len(words), len(other.words)) {
		shifted := words[i] >> shift
		if i+1 < len(words) {
			shifted |= words[i+1] << (64 - shift)
		}
		if shifted&other.words[i] != 0 {
			return true
		}
	}
	return false
}

// combine applies a bitwise operation to two sets. It returns nil if no lane is left.
func (l *Lanes) combine(other *Lanes, op func(x, y uint64) uint64) *Lanes {
	words := make([]uint64, max(len(l.words), len(other.words)))
	copy(words, l.words)
	for i := range words {
		var y uint64
		if i < len(other.words) {
			y = other.words[i]
		}
		words[i] = op(words[i], y)
	}
	if result := newLanes(words); result.Count > 0 {
		return result
	}
	return nil
}
