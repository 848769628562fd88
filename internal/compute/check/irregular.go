package check

import "github.com/urmock/urmock/internal/compute/pattern"

// A row whose addresses depend on data has no pattern to compare. In local memory, which is small
// and whose log ends at each barrier, the log then notes the owner of each word until that barrier.
// It keeps a copy of such a row's offsets, in case it must be replayed after all.

// maxCopiedLanes limits the memory for those copies.
const maxCopiedLanes = 1 << 19

type irregularRows struct {
	inUse  bool
	owners pattern.Owners
	// The first used of the copies belong to entries.
	copies []*pattern.Pattern
	used   int
}

// admitIrregular is [Group.admit] for local memory, once a row has had a temporary pattern.
func (s *store) admitIrregular(a *pattern.Access, kind Kind, me stamp) bool {
	l, r := &s.log, &s.log.irregular
	if len(l.current[kind]) > spareEntries || r.used*a.Lanes.Last > maxCopiedLanes || !r.inUse && !s.findOwners(a.Size()) {
		return false
	}
	if !r.owners.Claim(a, kind == Write) {
		return false
	}
	kept := *a
	if a.IsTemporary() {
		if r.used == len(r.copies) {
			r.copies = append(r.copies, new(pattern.Pattern))
		}
		kept.Pattern, r.used = r.copies[r.used], r.used+1
		a.CopyTo(kept.Pattern)
	}
	l.add(&kept, a.Extent(), kind, me)
	return true
}

// findOwners starts the map of owners from the rows since the last barrier, and reports whether it could.
func (s *store) findOwners(size int64) bool {
	l := &s.log
	l.irregular.owners.Reset(size, len(s.data))
	for kind := range Write + 1 {
		entries := l.unordered(kind)
		for i := range entries {
			if !l.irregular.owners.Claim(&entries[i].Access, kind == Write) {
				return false
			}
		}
	}
	l.irregular.inUse = true
	return true
}
