package pattern

import (
	"cmp"
	"slices"

	"github.com/urmock/urmock/internal/device/memory"
)

// Set collects the bytes of accesses, which must be aligned and at offsets that are not negative.
// Most accesses continue an earlier one, so the latest few wait outside the bitmap, where they can
// grow in constant time. The zero value is empty.
type Set struct {
	bitmap bitmap
	// hull holds every access that [Set.Add] was given.
	hull      Span
	runs      [8]Span // some may be empty
	strips    [6]strip
	evictions uint
	buffer    []mask
}

// strip is the bytes that an access passes over as it slides to higher offsets, as when each lane
// loops over its own row, or work-groups move along a band of a matrix.
type strip struct {
	Access
	slide int64
}

// Add adds the words of an access.
func (s *Set) Add(a *Access) {
	s.hull = s.hull.grown(a.Extent())
	s.bitmap.fit(a.size)
	switch run, solid := a.Solid(a.size); {
	case solid:
		s.addRun(run)
	case a.temporary:
		s.bitmap.setWords(a)
	default:
		s.addStrip(a)
	}
}

// AddWord adds one word, though [Set.Meets] need not know of it.
func (s *Set) AddWord(offset, size uint64) {
	b := &s.bitmap
	if int64(size) < b.grain.bytes() || int64(offset) < b.hull.Start || int64(offset+size) > b.hull.End {
		// The next word is likely to be near.
		tile := int64(offset &^ (memory.TileSize - 1))
		b.fit(int64(size))
		b.expect(Span{tile, tile + memory.TileSize})
	}
	bit := b.bit(int64(offset))
	l := b.leaves[bit/LeafBits]
	if l == nil {
		l = b.addLeaf(bit)
	}
	*l.word(bit) |= b.wordBits(int64(size)) << (bit % 64)
}

func (s *Set) addRun(run Span) {
	for i := range s.runs {
		if r := &s.runs[i]; r.Start <= run.End && run.Start <= r.End {
			*r = r.Hull(run)
			return
		}
	}
	s.evictions++
	r := &s.runs[s.evictions%uint(len(s.runs))]
	s.bitmap.fill(*r)
	*r = run
}

func (s *Set) addStrip(a *Access) {
	// A slide of up to this much leaves no gap.
	reach := a.size
	if a.isWhole() {
		reach = a.outlined().shortest
	}
	free := -1
	for i := range s.strips {
		switch st := &s.strips[i]; {
		case st.Pattern == nil:
			free = i
		case st.Pattern == a.Pattern && st.Lanes == a.Lanes && st.Base-reach <= a.Base && a.Base <= st.Base+st.slide+reach:
			end := max(st.Base+st.slide, a.Base)
			st.Base = min(st.Base, a.Base)
			st.slide = end - st.Base
			return
		}
	}
	if free < 0 {
		// A strip that has not slid is the least likely to.
		s.evictions++
		free = slices.IndexFunc(s.strips[:], func(st strip) bool { return st.slide == 0 })
		if free < 0 || s.evictions%8 == 0 {
			free = int(s.evictions / 8 % uint(len(s.strips)))
		}
		s.settle(&s.strips[free])
	}
	s.strips[free] = strip{Access: *a}
}

// settle moves a strip into the bitmap.
func (s *Set) settle(st *strip) {
	b := &s.bitmap
	if run, solid := st.Solid(st.size + st.slide); solid {
		b.fill(run)
	} else if masks, places := st.masks(b.grain, &s.buffer), st.slide/st.size+1; st.slide == 0 || int64(len(masks))*places <= int64(st.runs()) {
		for i := range places {
			b.setMasks(st.Base+i*st.size, masks)
		}
	} else if st.isWhole() {
		for _, run := range st.outlined().runs {
			b.fill(Span{st.Base + run.Start, st.Base + run.End + st.slide})
		}
	} else {
		for lane := range st.Lanes.All {
			b.fill(Span{st.Offset(lane), st.Offset(lane) + st.size + st.slide})
		}
	}
	st.Pattern = nil
}

// runs returns the most runs of bytes that the strip can have.
func (st *strip) runs() int {
	if st.isWhole() {
		return len(st.outlined().runs)
	}
	return st.Lanes.Count
}

// Meets reports whether the set has a byte of an access with a lasting pattern.
func (s *Set) Meets(a *Access) bool {
	extent := a.Extent()
	if !s.hull.Overlaps(extent) {
		return false
	}
	for i, run := range s.runs {
		if run.Overlaps(extent) {
			s.bitmap.fill(run)
			s.runs[i] = Span{}
		}
	}
	for i := range s.strips {
		if st := &s.strips[i]; st.Pattern != nil && !st.misses(a, extent) {
			s.settle(st)
		}
	}
	if !s.bitmap.hull.Overlaps(extent) {
		return false
	}
	s.bitmap.fit(a.size)
	return s.bitmap.hasMasks(a.Base, a.masks(s.bitmap.grain, &s.buffer))
}

// misses reports whether the strip is sure to have no byte of an access.
func (st *strip) misses(a *Access, extent Span) bool {
	own := st.Extent()
	own.End += st.slide
	if !own.Overlaps(extent) {
		return true
	}
	// Each run of the access may lie in the gap after the same run of the strip.
	o, distance := st.outlined(), a.Base-st.Base
	return a.Pattern == st.Pattern && distance >= st.slide+o.longest && distance+o.longest <= o.period
}

// Freeze returns the bytes of the set, which must not be used again.
func (s *Set) Freeze() memory.Set {
	for i := range s.strips {
		if s.strips[i].Pattern != nil {
			s.settle(&s.strips[i])
		}
	}
	slices.SortFunc(s.runs[:], func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var runs memory.SetBuilder
	for _, run := range s.runs {
		runs.Add(memory.Range{Start: uint64(run.Start), End: uint64(run.End)})
	}
	return runs.Set().Union(s.bitmap.drain())
}
