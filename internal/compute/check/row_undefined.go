package check

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

// Correct kernels copy uninitialised bytes too, such as padding and the fourth component of a
// vector of three. All lanes then mostly have the same ones, so they are handled as a set.

// Undefined is told of lanes whose words are partly uninitialised: which bits, and the origin of
// some of them. It must not keep the set of lanes.
type Undefined func(o *Object, lanes pattern.Bitset, bits uint64, origin *memory.Origin)

// tellUndefined passes on the marks that [Group.isMarked] has found.
func (g *Group) tellUndefined(r *Row, a *pattern.Access, undefined Undefined) {
	s, marks := r.Object.store, g.zeros[r.Lanes.First:r.Lanes.Last+1]
	tell := func(lanes pattern.Bitset, first int) {
		bits, origin := s.explain(uint64(a.Offset(first)), g.zeros[first])
		undefined(r.Object, lanes, bits, origin)
	}
	if s.bytes == nil && slices.Equal(marks[1:], marks[:len(marks)-1]) {
		tell(r.Lanes.Bitset(), r.Lanes.First)
		return
	}
	g.alike = append(g.alike[:0], make(pattern.Bitset, len(r.Lanes.Bitset()))...)
	first := -1
	for lane := range r.Lanes.All {
		if g.zeros[lane] == 0 {
			continue
		}
		// Each page has its own meaning for a mark.
		if first >= 0 && (g.zeros[lane] != g.zeros[first] || a.Offset(lane)/memory.PageSize != a.Offset(first)/memory.PageSize) {
			tell(g.alike, first)
			clear(g.alike)
			first = -1
		}
		if first < 0 {
			first = lane
		}
		g.alike.Set(lane)
	}
	tell(g.alike, first)
}

// Uninitialize follows a [Group.StoreRow], for some of its lanes whose values have undefined bytes.
// The mask is all ones in those.
func (g *Group) Uninitialize(r *Row, lanes *pattern.Lanes, mask uint64, origin *memory.Origin) {
	s, a := r.Object.store, &g.stored
	if s.bytes != nil {
		for lane := range lanes.All {
			s.uninitialize(uint64(a.Offset(lane)), r.Size, mask, origin)
		}
		return
	}
	some, row := pattern.Access{Pattern: a.Pattern, Lanes: lanes, Base: a.Base}, g.zeros[lanes.First:lanes.Last+1]
	marks := markedBytes(s.whole.Mark(origin), mask)
	for i := range row {
		row[i] = marks
	}
	some.Store(s.whole.Marks, g.zeros, 0)
	clear(row)
	s.doubt(uint64(s.clamp(some.Extent()).Start))
}
