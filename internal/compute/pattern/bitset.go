package pattern

import (
	"math/bits"
	"slices"
)

// Bitset is a set of small numbers, such as lanes, with a bit for each. A method that changes it by
// another set needs that to be at least as long.
type Bitset []uint64

// NewBitset returns an empty set with room for the numbers below n.
func NewBitset(n int) Bitset { return make(Bitset, (n+63)/64) }

// Has reports whether the set has a number that it has room for.
func (s Bitset) Has(n int) bool { return s[n/64]>>(n%64)&1 != 0 }

// Set adds a number.
func (s Bitset) Set(n int) { s[n/64] |= 1 << (n % 64) }

// Unset removes a number.
func (s Bitset) Unset(n int) { s[n/64] &^= 1 << (n % 64) }

// SetRange adds the numbers from lo up to hi.
func (s Bitset) SetRange(lo, hi int) {
	for lo < hi {
		n := min(hi-lo, 64-lo%64)
		s[lo/64] |= (1<<n - 1) << (lo % 64)
		lo += n
	}
}

// Empty reports whether the set has no number.
func (s Bitset) Empty() bool {
	return !slices.ContainsFunc(s, func(word uint64) bool { return word != 0 })
}

// Meets reports whether two sets, of any lengths, share a number.
func (s Bitset) Meets(other Bitset) bool {
	for i := range min(len(s), len(other)) {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

// Count returns how many numbers the set has.
func (s Bitset) Count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// All yields the numbers in ascending order.
func (s Bitset) All(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(i*64 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// Add adds the numbers of another set.
func (s Bitset) Add(other Bitset) {
	for i := range s {
		s[i] |= other[i]
	}
}

// Remove removes the numbers of another set.
func (s Bitset) Remove(other Bitset) {
	for i := range s {
		s[i] &^= other[i]
	}
}

// Intersect keeps only the numbers of another set.
func (s Bitset) Intersect(other Bitset) {
	for i := range s {
		s[i] &= other[i]
	}
}

// FirstIn returns the first number, starting at from, that is in the set. If there is none, it
// returns the first that the set has no room for.
func (s Bitset) FirstIn(from int) int { return s.find(from, 0) }

// FirstOut is [Bitset.FirstIn] for the numbers that are not in the set.
func (s Bitset) FirstOut(from int) int { return s.find(from, allBits) }

func (s Bitset) find(from int, flip uint64) int {
	for i := from / 64; i < len(s); i++ {
		if word := (s[i] ^ flip) >> (from % 64); word != 0 {
			return from + bits.TrailingZeros64(word)
		}
		from = (i + 1) * 64
	}
	return len(s) * 64
}
