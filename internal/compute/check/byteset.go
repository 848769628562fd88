package check

import (
	"cmp"
	"iter"
	"slices"

	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

// byteSet collects the bytes of a block that a launch has accessed in one way. It has a bitmap for
// each tile that is partly in the set. Most accesses continue an earlier one, so the latest few
// wait outside the bitmaps, where they can grow in constant time.
type byteSet struct {
	leaves byTile[leaf]
	spare  *leaf
	// hull holds every access that [byteSet.add] was given.
	hull pattern.Span
	// solidWords counts the words of the bitmaps that have all bits set. Once that is all the
	// block's, only its last few bytes can be new.
	solidWords int64

	runs      [8]pattern.Span // some may be empty
	strips    [4]strip
	evictions uint
}

// leaf is the bitmap of one tile.
type leaf struct {
	bits       bitmap
	solidWords int
}

// solidLeaf stands for each leaf that has all bits set.
var solidLeaf = leaf{bitmap(slices.Repeat([]uint64{allBits}, len(bitmap{}))), len(bitmap{})}

const allBits = 1<<64 - 1

// strip is an access whose words have been widened, as by a loop over each lane's own row.
type strip struct {
	pattern.Access
	width int64
}

// isComplete reports whether the set is sure to have all bytes below an offset.
func (s *byteSet) isComplete(end int64) bool {
	return s.solidWords == int64(s.leaves.size/64) && end <= s.solidWords*64
}

// add adds the words of an access.
func (s *byteSet) add(a *pattern.Access) {
	extent := a.Extent()
	if s.isComplete(extent.End) {
		return
	}
	if s.hull == (pattern.Span{}) {
		s.hull = extent
	}
	s.hull = s.hull.Hull(extent)
	switch run, solid := a.Solid(a.Size()); {
	case solid:
		s.addRun(run)
	case a.IsTemporary():
		for lane := range a.Lanes.All() {
			s.addWord(uint64(a.Offset(lane)), uint64(a.Size()))
		}
	default:
		s.addStrip(a)
	}
}

func (s *byteSet) addRun(run pattern.Span) {
	for i := range s.runs {
		if r := &s.runs[i]; r.Start <= run.End && run.Start <= r.End {
			*r = r.Hull(run)
			return
		}
	}
	s.evictions++
	r := &s.runs[s.evictions%uint(len(s.runs))]
	s.fill(*r)
	*r = run
}

func (s *byteSet) addStrip(a *pattern.Access) {
	for i := range s.strips {
		if old := &s.strips[i]; old.Pattern == a.Pattern && old.Lanes == a.Lanes && old.Base-a.Size() <= a.Base && a.Base <= old.Base+old.width {
			end := max(old.Base+old.width, a.Base+a.Size())
			old.Base = min(old.Base, a.Base)
			old.width = end - old.Base
			return
		}
	}
	s.evictions++
	old := &s.strips[s.evictions%uint(len(s.strips))]
	s.fillStrip(old)
	*old = strip{*a, a.Size()}
}

// fillStrip moves a strip, if there is one, into the bitmaps.
func (s *byteSet) fillStrip(st *strip) {
	if st.Pattern == nil {
		return
	}
	size := st.Size()
	if run, solid := st.Solid(st.width); solid {
		s.fill(run)
	} else if cover := st.Cover(); cover != nil && int64(len(cover))*st.width <= int64(st.Lanes.Count)*size {
		for base := st.Base; base < st.Base+st.width; base += size {
			s.addCover(base, cover)
		}
	} else {
		for lane := range st.Lanes.All() {
			s.fill(pattern.Span{Start: st.Offset(lane), End: st.Offset(lane) + st.width})
		}
	}
	st.Pattern = nil
}

func (s *byteSet) addCover(base int64, cover []pattern.Bits) {
	for _, c := range cover {
		at := uint64(base + c.Offset)
		s.setBits(at, c.Set<<(at%64))
		if rest := c.Set >> 1 >> (63 - at%64); rest != 0 {
			s.setBits(at+64, rest)
		}
	}
}

// fill sets the bits of a run of bytes.
func (s *byteSet) fill(run pattern.Span) {
	for at, end := uint64(run.Start), uint64(run.End); at < end; {
		if at%tileSize == 0 && end-at >= tileSize {
			s.makeSolid(s.leaves.slot(at))
			at += tileSize
			continue
		}
		n := min(end-at, 64-at%64)
		s.setBits(at, allBits>>(64-n)<<(at%64))
		at += n
	}
}

// addWord adds an aligned word, but not to the hull.
func (s *byteSet) addWord(at, size uint64) {
	bits := uint64(1<<(size%64)-1) << (at % 64)
	if l := s.leaves.at(at); l == nil || l.bits[at%tileSize/64]&bits != bits {
		s.setBits(at, bits)
	}
}

// setBits sets some bits in the word of the bitmaps that holds an offset.
func (s *byteSet) setBits(at, bits uint64) {
	l := s.leaves.at(at)
	if l == nil {
		l, s.spare = s.spare, nil
		if l == nil {
			l = new(leaf)
		}
		*s.leaves.slot(at) = l
	}
	word := &l.bits[at%tileSize/64]
	if *word&bits == bits {
		return
	}
	*word |= bits
	if *word != allBits {
		return
	}
	l.solidWords++
	s.solidWords++
	if l.solidWords == len(l.bits) {
		s.makeSolid(s.leaves.slot(at))
	}
}

func (s *byteSet) makeSolid(slot **leaf) {
	l := *slot
	if l == &solidLeaf {
		return
	}
	*slot, s.solidWords = &solidLeaf, s.solidWords+int64(solidLeaf.solidWords)
	if l != nil {
		s.solidWords -= int64(l.solidWords)
		*l, s.spare = leaf{}, l
	}
}

// meets reports whether the set has a byte of an access. It knows only what [byteSet.add] was given.
func (s *byteSet) meets(a *pattern.Access) bool {
	if !s.hull.Overlaps(a.Extent()) {
		return false
	}
	s.fillStrips()
	for i, run := range s.runs {
		s.fill(run)
		s.runs[i] = pattern.Span{}
	}
	if cover := a.Cover(); cover != nil {
		return slices.ContainsFunc(cover, func(c pattern.Bits) bool {
			at := uint64(a.Base + c.Offset)
			return s.hasAny(at, c.Set<<(at%64)) || s.hasAny(at+64, c.Set>>1>>(63-at%64))
		})
	}
	for lane := range a.Lanes.All() {
		if at := uint64(a.Offset(lane)); s.hasAny(at, (1<<(a.Size()%64)-1)<<(at%64)) {
			return true
		}
	}
	return false
}

func (s *byteSet) hasAny(at, bits uint64) bool {
	if bits == 0 {
		return false
	}
	l := s.leaves.at(at)
	return l != nil && l.bits[at%tileSize/64]&bits != 0
}

func (s *byteSet) fillStrips() {
	for i := range s.strips {
		s.fillStrip(&s.strips[i])
	}
}

// freeze returns the bytes of the set, which must not be used again.
func (s *byteSet) freeze() memory.Set {
	s.fillStrips()
	slices.SortFunc(s.runs[:], func(a, b pattern.Span) int { return cmp.Compare(a.Start, b.Start) })
	var runs, tiles memory.SetBuilder
	for _, run := range s.runs {
		runs.Add(memory.Range{Start: uint64(run.Start), End: uint64(run.End)})
	}
	for start, l := range s.leaves.all() {
		if l == &solidLeaf {
			tiles.Add(memory.Range{Start: start, End: start + tileSize})
		} else {
			tiles.AddTile(start, (*[tileSize / 64]uint64)(&l.bits))
		}
	}
	return runs.Set().Union(tiles.Set())
}

const shelfSize = 512 // tiles

// byTile holds a value for some of the tiles of a block. It takes little room if they are few.
type byTile[T any] struct {
	size    uint64 // of the block
	shelves [][]*T
}

// at returns the value for the tile that holds an offset, or nil.
func (b *byTile[T]) at(offset uint64) *T {
	if shelf := offset / (tileSize * shelfSize); shelf < uint64(len(b.shelves)) {
		if slot := offset / tileSize % shelfSize; slot < uint64(len(b.shelves[shelf])) {
			return b.shelves[shelf][slot]
		}
	}
	return nil
}

func (b *byTile[T]) slot(offset uint64) **T {
	if b.shelves == nil {
		b.shelves = make([][]*T, b.size/(tileSize*shelfSize)+1)
	}
	shelf := &b.shelves[offset/(tileSize*shelfSize)]
	if *shelf == nil {
		*shelf = make([]*T, min(shelfSize, b.size/tileSize+1))
	}
	return &(*shelf)[offset/tileSize%shelfSize]
}

// all yields each value with the offset of its tile, in ascending order.
func (b *byTile[T]) all() iter.Seq2[uint64, *T] {
	return func(yield func(uint64, *T) bool) {
		for i, shelf := range b.shelves {
			for j, value := range shelf {
				if value != nil && !yield(uint64(i*shelfSize+j)*tileSize, value) {
					return
				}
			}
		}
	}
}
