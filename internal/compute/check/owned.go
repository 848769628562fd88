package check

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/pattern"
)

// Comparing each row of a batch with all the others takes quadratic time if their hulls overlap, as
// when lanes walk through a matrix in several directions. A log then adds each row to its store's
// sets of bytes at once, and admits one that meets no conflicting byte there. The sets do not say
// whose a byte is, so the rows that a lane may come back to, as it does to update a word, are kept too.

// ownedRows holds the latest rows of a batch whose every byte has been touched by one lane only.
type ownedRows struct {
	rows [16]pattern.Access
	next uint
}

func (o *ownedRows) has(a *pattern.Access) bool {
	return slices.ContainsFunc(o.rows[:], func(r pattern.Access) bool {
		return r.Base == a.Base && r.Pattern == a.Pattern && a.Lanes.Within(r.Lanes)
	})
}

// stopComparing turns a log that has run out of credit to the sets of bytes, and reports whether it
// did. That is tried once, and only where rows are wide enough to pay for their entries.
func (s *store) stopComparing(patterns *pattern.Finder, a *pattern.Access) bool {
	l := &s.log
	if l.owned != nil || s.space != Global || a.Lanes.Count <= entryCost {
		return false
	}
	l.owned, l.debt = new(ownedRows), 0
	// The reads come last, since the latest of them may be about to be written.
	for _, kind := range [...]Kind{Write, Read} {
		for i := range l.current[kind] {
			s.claim(patterns, &l.current[kind][i].Access, kind)
		}
	}
	return true
}

// claim adds a row to the sets of bytes, and reports whether it is sure to be free of races.
// If not, the log is about to be replayed, which empties the sets.
func (s *store) claim(patterns *pattern.Finder, a *pattern.Access, kind Kind) (free bool) {
	o, free := s.log.owned, true
	if !o.has(a) {
		written := s.touched[Write].Meets(a)
		switch {
		case written || s.touched[Read].Meets(a):
			free = !written && kind == Read
			*o = ownedRows{} // A second lane may now have touched the bytes of any of them.
		case a.Lanes.Count == 1 || !patterns.Collide(a, a):
			o.rows[o.next%uint(len(o.rows))] = *a
			o.next++
		}
	}
	s.touched[kind].Add(a)
	return free
}
