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

func (s laneSet) addSpan(lanes span) {
	for lane := lanes.lo; lane < lanes.hi; {
		n := min(lanes.hi-lane, 64-lane%64)
		s[lane/64] |= (1<<n - 1) << (lane % 64)
		lane += n
	}
}

// find returns the first lane from one on that is in the set or, if flip is all
// ones, that is not. If there is none, it returns the number of bits.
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

// maxGap is how many idle lanes are cheaper to calculate for than to step over.
const maxGap = 12

// activate makes a set the lanes that run.
func (m *machine) activate(set laneSet) {
	m.active, m.runs, m.spans, m.count, m.width = set, m.runs[:0], m.spans[:0], 0, 0
	for lo := set.firstIn(0); lo < m.lanes; {
		hi := set.firstOut(lo)
		m.runs, m.count = append(m.runs, span{lo, hi}), m.count+hi-lo
		if last := len(m.spans) - 1; m.Lockstep && last >= 0 && lo-m.spans[last].hi <= maxGap {
			m.width += hi - m.spans[last].hi
			m.spans[last].hi = hi
		} else {
			m.spans, m.width = append(m.spans, span{lo, hi}), m.width+hi-lo+8
		}
		lo = set.firstIn(hi)
	}
}

// eachLane yields the lanes that run.
func (m *machine) eachLane(yield func(int) bool) {
	for _, run := range m.runs {
		for lane := run.lo; lane < run.hi; lane++ {
			if !yield(lane) {
				return
			}
		}
	}
}

// newSet returns an empty set.
func (m *machine) newSet() laneSet {
	n := len(m.spareSets)
	if n == 0 {
		return make(laneSet, (m.Lanes+63)/64)
	}
	set := m.spareSets[n-1]
	m.spareSets = m.spareSets[:n-1]
	clear(set)
	return set
}

func (m *machine) dropSet(set laneSet) { m.spareSets = append(m.spareSets, set) }

// where returns the running lanes for which a bool is true.
func (m *machine) where(cond register) laneSet {
	set := m.newSet()
	for _, s := range m.spans {
		for lo := s.lo; lo < s.hi; {
			hi, word := min(s.hi, lo|63+1), uint64(0)
			for _, x := range slices.Backward(m.file[cond.at+lo : cond.at+hi]) {
				word = word<<1 | x&1
			}
			set[lo/64] |= word << (lo % 64) & m.active[lo/64]
			lo = hi
		}
	}
	return set
}
