package exec

import (
	"math/bits"

	"github.com/urmock/urmock/internal/compute/pattern"
)

// The relative cost of a calculation, where each lane of a span costs 1.
const (
	spanCost   = 8 // to start a span
	listedCost = 4 // for each lane when going lane by lane
)

// span is the lanes from lo up to, but not including, hi.
type span struct{ lo, hi int }

// activity describes the active lanes, which are those that execute the present block.
type activity struct {
	active pattern.Bitset
	count  int
	// spans are ranges that cover the active lanes. Unless solid is set, they include inactive
	// lanes too. That is harmless in lockstep, where no inactive lane needs a register that a
	// calculation writes.
	spans []span
	solid bool
	// sparse is set if it is cheaper, or necessary, to calculate lane by lane instead of span
	// by span. The field cost estimates one calculation either way.
	sparse bool
	cost   int

	list, listBuffer []int          // the active lanes, or nil until needed, and a buffer for them
	checked          *pattern.Lanes // likewise
}

// activate makes set the active lanes.
func (m *machine) activate(set pattern.Bitset) {
	spans, count, covered := m.spans[:0], 0, 0
	for i, word := range set {
		if word == 0 {
			continue
		}
		lo, hi := i*64+bits.TrailingZeros64(word), i*64+bits.Len64(word)
		if last := len(spans) - 1; last >= 0 && spans[last].hi == lo {
			spans[last].hi = hi
		} else {
			spans = append(spans, span{lo, hi})
		}
		count, covered = count+bits.OnesCount64(word), covered+hi-lo
	}
	m.active, m.count, m.spans, m.solid, m.list, m.checked = set, count, spans, count == covered, nil, nil
	m.cost = covered + spanCost*len(spans)
	listed := spanCost + listedCost*count
	m.sparse = listed < m.cost || !m.solid && !m.Lockstep
	if m.sparse {
		m.cost = listed
	}
}

func (m *machine) firstLane() int { return m.spans[0].lo }
func (m *machine) lastLane() int  { return m.spans[len(m.spans)-1].hi - 1 }

// activeLanes returns the active lanes in ascending order.
func (m *machine) activeLanes() []int {
	if m.list == nil {
		m.listLanes()
	}
	return m.list
}

func (m *machine) listLanes() {
	if m.solid && len(m.spans) == 1 {
		m.list = m.everyLane[m.spans[0].lo:m.spans[0].hi]
		return
	}
	if m.listBuffer == nil {
		m.listBuffer = make([]int, m.Lanes)
	}
	list, n := m.listBuffer, 0
	for i, word := range m.active {
		for ; word != 0; word, n = word&(word-1), n+1 {
			list[n] = i*64 + bits.TrailingZeros64(word)
		}
	}
	m.list = list[:n]
}

// newSet returns an empty set.
func (m *machine) newSet() pattern.Bitset {
	n := len(m.spareSets)
	if n == 0 {
		return pattern.NewBitset(m.Lanes)
	}
	set := m.spareSets[n-1]
	m.spareSets = m.spareSets[:n-1]
	clear(set)
	return set
}

func (m *machine) dropSet(set pattern.Bitset) { m.spareSets = append(m.spareSets, set) }

// where returns the active lanes for which a bool register is true.
func (m *machine) where(cond register) pattern.Bitset {
	set := m.newSet()
	if m.sparse {
		for _, lane := range m.activeLanes() {
			set[uint(lane)/64] |= m.file[cond.at+lane] & 1 << (uint(lane) % 64)
		}
		return set
	}
	for _, s := range m.spans {
		for lo := s.lo; lo < s.hi; {
			hi := min(s.hi, lo|63+1)
			set[lo/64] |= lowBits(m.file[cond.at+lo:cond.at+hi]) << (lo % 64) & m.active[lo/64]
			lo = hi
		}
	}
	return set
}

// lowBits packs the lowest bit of each of up to 64 values into a word, with the first value in
// bit 0.
func lowBits(row []uint64) (word uint64) {
	n := len(row)
	for ; n >= 4; n -= 4 {
		four := row[n-4 : n]
		word = word<<4 | (four[0]&1 + four[1]&1*2 + (four[2]&1+four[3]&1*2)*4)
	}
	for ; n > 0; n-- {
		word = word<<1 | row[n-1]&1
	}
	return word
}
