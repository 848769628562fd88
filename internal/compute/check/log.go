package check

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/pattern"
)

// A store begins without shadow cells. It keeps a log of whole rows instead, and admits a row only
// if that is plainly free of races:
//
//   - It meets no conflicting access of an earlier batch, which the store's sets of bytes tell.
//   - Where it meets one that its own batch has made since the last barrier, the same lane made
//     both, which their patterns tell.
//   - Where it meets one that its batch made before that barrier, the same work-group made both.
//
// That is [horizon.follows] for all lanes at once. The first access that is not admitted, whether
// it races or only needs a closer look, has the log replayed into shadow cells. They then hold just
// what they would have if there had been no log, and the store goes on with them.
//
// A batch with too many rows to compare turns to the sets of bytes for its own rows too (owned.go).
// Local memory can also admit rows that have no lasting pattern (irregular.go).

const (
	// A logged row costs about as much as entryCost lanes do with shadow cells, and comparing it
	// with another costs as much as one. A log is given up once it has cost more than the cells
	// would have, by initialCredit and one lane for each work-item of the launch.
	entryCost, initialCredit = 8, 1 << 13
	// A log may have spareEntries, and one more for each bytesPerEntry of its store.
	spareEntries, bytesPerEntry = 1 << 12, 64
	// repeatWindow is how far back a row is looked for that a new one repeats.
	repeatWindow = 4
)

// entry is one row of accesses that has been admitted.
type entry struct {
	pattern.Access
	kind Kind
	// me is the stamp of lane 0, less the start of its batch. With fenced, which is as in a
	// [horizon], it is the same for all batches that do the same.
	me, fenced stamp
	// step is how far Base moves from one batch of a [series] to the next.
	step int64
}

// series is a number of batches with the same entries, evenly spaced in memory and in time.
type series struct {
	entries     []entry
	start, step stamp
	batches     int64
}

// accessLog holds the non-atomic accesses to a store.
type accessLog struct {
	finished []series
	length   int // the number of entries in finished
	debt     int

	// These describe the present batch: its horizon at its last access, and its entries of both kinds.
	horizon
	current [2][]currentEntry
	// ordered counts the entries that the last barrier orders before all lanes.
	ordered [2]int
	// owned is nil while the batch's rows are compared with each other.
	owned     *ownedRows
	irregular irregularRows
}

type currentEntry struct {
	entry
	extent pattern.Span
	// hull holds the extents of this entry and of the others before it since the last barrier.
	// They all lie in one window of each lane if they share a pattern, and then bases holds their bases.
	hull, bases pattern.Span
	shared      bool
}

func (l *accessLog) reset() {
	l.current, l.ordered = [2][]currentEntry{l.current[Read][:0], l.current[Write][:0]}, [2]int{}
	l.irregular.inUse, l.irregular.used = false, 0
}

// admit adds a row to the store's log and returns true, unless it might race.
func (g *Group) admit(s *store, a *pattern.Access, kind Kind, site Site) bool {
	l := s.presentLog(g)
	extent, me := a.Extent(), g.stamp(0, site)-g.start
	if a.IsTemporary() || l.irregular.inUse {
		return s.space == Local && s.admitIrregular(a, kind, me)
	}
	if e := l.repeated(a, extent, kind); e != nil {
		e.me = me
		return true
	}
	l.debt += entryCost + g.Patterns.TakeEffort()
	if a.IsUniform() {
		l.debt -= min(a.Lanes.Count, entryCost)
	} else {
		l.debt -= a.Lanes.Count
	}
	if l.debt > g.checker.credit && !s.stopComparing(&g.Patterns, a) || uint64(l.length+len(l.current[kind])) > spareEntries+s.block.Size()/bytesPerEntry {
		return false
	}
	if kind == Write && a.Lanes.Count > 1 && g.Patterns.Collide(a, a) {
		return false
	}
	if l.owned != nil && !s.claim(&g.Patterns, a, kind) || l.owned == nil && s.mayRace(&g.Patterns, a, extent, kind) {
		return false
	}
	l.add(a, extent, kind, me)
	return true
}

// mayRace compares a row with the bytes of earlier batches, and with the rows of its own.
func (s *store) mayRace(patterns *pattern.Finder, a *pattern.Access, extent pattern.Span, kind Kind) bool {
	for earlier := range Write + 1 {
		if conflicts(kind, earlier) && (len(s.log.finished) > 0 && s.touched[earlier].Meets(a) || s.log.collides(patterns, a, extent, earlier)) {
			return true
		}
	}
	return false
}

// maySupersede reports whether a read of one word meets another lane's that [Group.synchronized] may
// order before it. [Group.record] would then free a slot of the cell, which a replay cannot know.
// Without that slot, a later write could miss the one read that it races with.
func (g *Group) maySupersede(s *store, a *pattern.Access) bool {
	l := s.presentLog(g)
	if l.irregular.inUse || len(g.knowledge.lanes) > 0 && len(l.finished) > 0 && s.touched[Read].Meets(a) {
		return true
	}
	entries, extent := l.unordered(Read), a.Extent()
	for i := len(entries) - 1; i >= 0 && entries[i].hull.Overlaps(extent); i-- {
		l.debt++
		// The first lane of a shared word takes the first slot, and follows itself.
		e := &entries[i]
		if e.extent.Overlaps(extent) && (!e.IsUniform() || e.Lanes.First != a.Lanes.First) && g.Patterns.Collide(a, &e.Access) {
			return true
		}
	}
	return l.debt > g.checker.credit
}

// presentLog returns the store's log, brought up to the group's batch and barriers.
func (s *store) presentLog(g *Group) *accessLog {
	if h := g.horizon(s.space); s.log.start != h.start || s.log.fenced != h.fenced {
		s.advanceLog(g, h)
	}
	return &s.log
}

func (l *accessLog) unordered(kind Kind) []currentEntry { return l.current[kind][l.ordered[kind]:] }

// repeated returns the entry that a row is the same as, and which it would replace in every cell.
func (l *accessLog) repeated(a *pattern.Access, extent pattern.Span, kind Kind) *entry {
	entries := l.unordered(kind)
	for i := len(entries) - 1; i >= max(0, len(entries)-repeatWindow); i-- {
		switch e := &entries[i]; {
		case e.Base == a.Base && e.Pattern == a.Pattern && e.Lanes == a.Lanes && e.fenced == l.fenced:
			return &e.entry
		case e.extent.Overlaps(extent):
			return nil
		}
	}
	return nil
}

// collides reports whether a row shares a byte with another lane's unordered access of some kind.
func (l *accessLog) collides(patterns *pattern.Finder, a *pattern.Access, extent pattern.Span, kind Kind) bool {
	entries := l.unordered(kind)
	for i := len(entries) - 1; i >= 0; i-- {
		e := &entries[i]
		if !e.hull.Overlaps(extent) {
			break
		}
		if window := e.bases.Hull(baseOf(a)); e.shared && e.Pattern == a.Pattern && window.End-window.Start <= a.Gap() {
			break
		}
		l.debt++
		switch {
		case !e.extent.Overlaps(extent):
		case e.fenced == l.fenced && patterns.Collide(a, &e.Access), e.fenced != l.fenced && patterns.CollideAcross(a, &e.Access, l.groups):
			return true
		}
	}
	return false
}

func baseOf(a *pattern.Access) pattern.Span {
	return pattern.Span{Start: a.Base, End: a.Base + a.Size()}
}

// add appends an entry. It sets each field in place, which is twice as fast as copying a struct
// that has only just been made.
func (l *accessLog) add(a *pattern.Access, extent pattern.Span, kind Kind, me stamp) {
	n := len(l.current[kind])
	entries := slices.Grow(l.current[kind], 1)[:n+1]
	l.current[kind] = entries
	e := &entries[n]
	e.Pattern, e.Lanes, e.Base, e.kind, e.me, e.fenced = a.Pattern, a.Lanes, a.Base, kind, me, l.fenced
	hull, bases, shared := extent, baseOf(a), true
	if n > l.ordered[kind] {
		last := &entries[n-1]
		hull, bases, shared = hull.Hull(last.hull), bases.Hull(last.bases), last.shared && last.Pattern == a.Pattern
	}
	e.extent, e.hull, e.bases, e.shared = extent, hull, bases, shared
}

// advanceLog brings the log to a new batch, or past a barrier.
func (s *store) advanceLog(g *Group, h *horizon) {
	l := &s.log
	switch {
	case l.start != h.start:
		s.finishBatch()
	case s.space == Local && len(g.copies) == 0:
		// Local memory has no footprint and no other batch, and only the check of an
		// asynchronous copy looks back past a barrier.
		l.reset()
	case !s.isSharedByGroups(h):
		l.ordered = [2]int{len(l.current[Read]), len(l.current[Write])}
	}
	groups := l.groups
	l.horizon = *h
	if !h.spansGroups() {
		l.groups = groups // A launch's last batch may have one group, and a replay has the others too.
	}
}

// finishBatch moves the present batch's entries to the finished ones, and to the sets of bytes.
func (s *store) finishBatch() {
	l := &s.log
	n := len(l.current[Read]) + len(l.current[Write])
	if n == 0 {
		return
	}
	if last := len(l.finished) - 1; last < 0 || !l.finished[last].extend(l) {
		entries := make([]entry, 0, n)
		l.each(func(e *entry) { entries = append(entries, *e) })
		l.finished, l.length = append(l.finished, series{entries: entries, start: l.start, batches: 1}), l.length+n
	}
	s.collectBatch()
}

func (s *store) collectBatch() {
	if s.log.owned == nil {
		s.log.each(func(e *entry) { s.touched[e.kind].Add(&e.Access) })
	} else {
		*s.log.owned = ownedRows{}
	}
	s.log.reset()
}

func (l *accessLog) each(visit func(*entry)) {
	for _, entries := range l.current {
		for i := range entries {
			visit(&entries[i].entry)
		}
	}
}

// extend adds a log's present batch to the series, if it continues that.
func (r *series) extend(l *accessLog) bool {
	reads, second := len(l.current[Read]), r.batches == 1
	if reads+len(l.current[Write]) != len(r.entries) || !second && l.start != r.start+stamp(r.batches)*r.step {
		return false
	}
	continues := func(old entry, e currentEntry) bool {
		return old.Pattern == e.Pattern && old.kind == e.kind && old.me == e.me && old.fenced == e.fenced && old.Lanes.Equal(e.Lanes) &&
			(second || e.Base == old.Base+r.batches*old.step)
	}
	if !slices.EqualFunc(r.entries[:reads], l.current[Read], continues) || !slices.EqualFunc(r.entries[reads:], l.current[Write], continues) {
		return false
	}
	if second {
		rest := r.entries
		l.each(func(e *entry) { rest[0].step, rest = e.Base-rest[0].Base, rest[1:] })
		r.step = l.start - r.start
	}
	r.batches++
	return true
}

// replayLog records the log in shadow cells, and empties it and the sets of bytes.
func (s *store) replayLog() {
	s.finishBatch()
	finished, h := s.log.finished, s.log.horizon
	s.log, s.touched = accessLog{}, [2]pattern.Set{}
	for _, r := range finished {
		for batch := range r.batches {
			for _, e := range r.entries {
				e.Base += batch * e.step
				h.start, h.fenced = r.start+stamp(batch)*r.step, e.fenced
				s.replay(&e, h)
			}
		}
	}
}

func (s *store) replay(e *entry, h horizon) {
	now, size := h.start+e.me&^(laneUnit-1), uint64(e.Size())
	for lane := range e.Lanes.All {
		if e.IsUniform() && lane != e.Lanes.First && lane != e.Lanes.Last {
			continue // The first and the last fill the cell's two slots.
		}
		offset, me := uint64(e.Offset(lane)), h.start+e.me+h.laneOffset(lane)
		t, at := s.tile(offset, e.kind.writes()), offset%tileSize
		t.expect(e.kind, at, size, h.start, now)
		for cell := at >> t.shift; cell<<t.shift < at+size; cell++ {
			if h.follows(me, t.first[e.kind][cell]) {
				t.first[e.kind][cell] = me
			} else {
				t.keepSecond(&h, e.kind, cell, me)
			}
		}
	}
}
