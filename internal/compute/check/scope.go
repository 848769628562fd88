package check

import "github.com/urmock/urmock/internal/device/memory"

// An atomic is indivisible only for the work-items in its scope. So two atomics on one word
// race like plain accesses, unless the scope of each includes the work-item of the other.
// Atomics with a narrow scope are rare, so they are recorded beside the shadow cells, and only
// in the tiles that have them.

// MemoryScope is the set of work-items for which an atomic is indivisible, and which an atomic or a
// fence can order.
type MemoryScope uint8

// The memory scopes, from the widest.
const (
	ScopeDevice MemoryScope = iota
	ScopeWorkGroup
	ScopeSubGroup
	ScopeWorkItem
)

func (s MemoryScope) String() string {
	return [...]string{"device", "work-group", "sub-group", "work-item"}[s]
}

// widestScope returns the scope of the work-items that can reach global or local memory.
func (s Space) widestScope() MemoryScope {
	if s == Local {
		return ScopeWorkGroup
	}
	return ScopeDevice
}

// isNarrowIn reports whether the scope leaves out work-items that can reach global or local memory.
func (s MemoryScope) isNarrowIn(space Space) bool { return s > space.widestScope() }

// narrowAtomic is an atomic access whose scope is narrow. It is zero if there was none.
type narrowAtomic struct {
	who   stamp
	at    uint16 // the offset in the tile
	size  uint8
	scope MemoryScope
}

// narrowAtomics holds the last read and the last write of each word of a tile.
type narrowAtomics [tileSize / 4][2]narrowAtomic

// includes reports whether the work-items of two stamps lie in one instance of a scope.
func (c *Checker) includes(scope MemoryScope, a, b stamp) bool {
	group, lane := c.clock.item(a)
	otherGroup, otherLane := c.clock.item(b)
	width := [...]uint64{ScopeWorkGroup: c.launch.GroupSize(), ScopeSubGroup: c.launch.SubGroupSize, ScopeWorkItem: 1}[scope]
	return scope == ScopeDevice || group == otherGroup && lane/width == otherLane/width
}

// checkScope reports an atomic that races with an earlier one because either has too narrow a
// scope, and records it if its own scope is narrow. It comes before the access is added to the
// shadow cells.
func (g *Group) checkScope(a *Access, op *Atomic, kind Kind, t *tile, at uint64) {
	me, space := g.stamp(a.Lane, a.Site), a.Object.Space
	check := func(earlier stamp, earlierKind Kind, scope MemoryScope) {
		if (kind | earlierKind).writes() && !g.follows(me, earlier, space) && !g.checker.includes(scope, me, earlier) &&
			!g.synchronized(me, earlier, space, fullSearch) {
			g.race(a, kind, 0, conflict{earlier, earlierKind, scope})
		}
	}
	if t.narrow == nil {
		t.narrow = new(narrowAtomics)
	}
	word := &t.narrow[at/4]
	for writes, earlier := range word {
		if uint64(earlier.at) == at {
			check(earlier.who, AtomicRead|Kind(writes), earlier.scope)
		}
	}
	if !op.Scope.isNarrowIn(space) {
		return
	}
	for _, earlierKind := range [...]Kind{AtomicWrite, AtomicRead} {
		for _, cells := range [...][]stamp{t.first[earlierKind], t.second[earlierKind]} {
			if cells != nil {
				check(cells[at>>t.shift], earlierKind, op.Scope)
			}
		}
	}
	word[kind&Write] = narrowAtomic{me, uint16(at), uint8(op.Size), op.Scope}
}

// narrowBytes returns the bytes that atomics with a narrow scope read or wrote, given [Read] or
// [Write]. To other launches those are plain accesses. The tiles must be sorted by offset.
func (s *store) narrowBytes(kind Kind) memory.Set {
	var set memory.SetBuilder
	for _, t := range s.opened {
		if t.narrow == nil {
			continue
		}
		for _, word := range t.narrow {
			if access := word[kind]; access.who != 0 {
				start := t.start + uint64(access.at)
				set.Add(memory.Range{Start: start, End: start + uint64(access.size)})
			}
		}
	}
	return set.Set()
}
