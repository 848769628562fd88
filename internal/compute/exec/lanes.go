package exec

import (
	"math/bits"
	"slices"
)

// laneSet has a bit for each lane.
type laneSet []uint64

// span is the lanes from lo up to, but not including, hi.
type span struct{ lo, hi int }

func (s laneSet) has(lane int) bool { return s[lane/64]>>(lane%64)&1 != 0 }

func (s laneSet) empty() bool {
	return !slices.ContainsFunc(s, func(word uint64) bool { return word != 0 })
}

func (s laneSet) meets(other laneSet) bool {
	for i, word := range s {
		if word&other[i] != 0 {
			return true
		}
	}
	return false
}

func (s laneSet) size() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// all visits the lanes in ascending order.
func (s laneSet) all(yield func(lane int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(i*64 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

func (s laneSet) add(other laneSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

func (s laneSet) remove(other laneSet) {
	for i := range s {
		s[i] &^= other[i]
	}
}

func (s laneSet) intersect(other laneSet) {
	for i := range s {
		s[i] &= other[i]
	}
}

func (s laneSet) addSpan(lanes span) {
	for lane := lanes.lo; lane < lanes.hi; {
		n := min(lanes.hi-lane, 64-lane%64)
		s[lane/64] |= (1<<n - 1) << (lane % 64)
		lane += n
	}
}

// find returns the first lane, starting at from, that is in the set. If flip is all ones, it
// returns the first that is not. If there is none, it returns the set's capacity.
func (s laneSet) find(from int, flip uint64) int {
	for i := from / 64; i < len(s); i++ {
		if word := (s[i] ^ flip) >> (from % 64); word != 0 {
			return from + bits.TrailingZeros64(word)
		}
		from = (i + 1) * 64
	}
	return len(s) * 64
}

func (s laneSet) firstIn(from int) int  { return s.find(from, 0) }
func (s laneSet) firstOut(from int) int { return s.find(from, ^uint64(0)) }
