package check

import (
	"math"
	"math/bits"

	"github.com/urmock/urmock/internal/device/memory"
)

// Kind is a kind of access.
type Kind uint8

// The kinds of access. An atomic update counts as an AtomicWrite. The values are bit
// sets: Write is the bit for writing, and AtomicRead the bit for being atomic.
const (
	Read Kind = iota
	Write
	AtomicRead
	AtomicWrite
	kinds
)

func (k Kind) writes() bool { return k&Write != 0 }
func (k Kind) atomic() bool { return k&AtomicRead != 0 }

func (k Kind) String() string {
	return [kinds]string{"read", "write", "atomic read", "atomic write"}[k]
}

const (
	tileSize  = 4 << 10
	shelfSize = 512 // tiles
	maxShift  = 4
	maxCell   = 1 << maxShift // bytes
)

// store holds a launch's shadow memory for one block, in tiles that are made on demand.
type store struct {
	block      *memory.Block
	space      Space
	origin     *memory.Origin // where a variable's uninitialised bytes are said to come from
	readOnly   bool
	singleItem bool // the launch has only one work-item, so nothing races
	atomic     bool // the launch accesses the block only atomically
	trial      *trial
	shelves    [][]*tile
	tiles      []*tile // in the order made

	unpacked []*tile                 // those that may yet be packed, oldest first
	spare    [maxShift + 1][][]stamp // arrays of cells for reuse, by shift
}

// tile is up to tileSize bytes of a block, together with their shadow cells.
type tile struct {
	// A read that cannot race needs only the first three fields, which share a cache line.
	data  []byte
	marks []byte // non-zero for each uninitialised byte; nil if there are none
	// seen records, for the footprint, the bytes touched by kinds of access that cannot race
	// and so have no shadow cells.
	seen [kinds]*bitmap

	packed   *packedCells // the compressed form of first and second, or nil
	writable bool
	// Each shadow cell describes 1<<shift bytes that have only been accessed together. Cells
	// start as wide as the first access, and are split when a narrower one comes.
	shift uint8
	// Each shadow cell has two slots for each kind of access. A new access replaces the one in
	// first if that happens before it, and otherwise goes in second. Both arrays are nil until
	// needed.
	first, second [kinds][]stamp
	// These bounds let the fast path skip a tile's cells. No stamp is from a group that
	// started before earliest, or from a time after latest for its kind.
	earliest stamp
	latest   [kinds]stamp

	released []release      // what atomics have released, at the first cell of each word
	witness  []stamp        // for each cell, or nil; see witness.go
	narrow   *narrowAtomics // nil unless an atomic had a narrow scope; see scope.go

	store      *store
	start      uint64
	page       *memory.Page
	inPage     uint64 // offset of the tile in the page
	unpackings int
}

// bitmap has a bit for each byte of a tile.
type bitmap [tileSize / 64]uint64

// addWord sets the bits of an aligned word.
func (b *bitmap) addWord(at, size uint64) { b[at%tileSize/64] |= (1<<(size%64) - 1) << (at % 64) }

func newStore(block *memory.Block, space Space) *store {
	return &store{block: block, space: space, shelves: make([][]*tile, block.Size()/(tileSize*shelfSize)+1)}
}

// tile returns the tile that holds an offset.
func (s *store) tile(offset uint64, write bool) *tile {
	if t := s.existingTile(offset); t != nil && t.ready(write) {
		return t
	}
	return s.open(offset, write)
}

// existingTile returns the tile that holds an offset, or nil if there is none yet.
func (s *store) existingTile(offset uint64) *tile {
	if shelf, slot := s.shelves[offset/(tileSize*shelfSize)], offset/tileSize%shelfSize; slot < uint64(len(shelf)) {
		return shelf[slot]
	}
	return nil
}

func (t *tile) ready(write bool) bool { return (t.writable || !write) && t.packed == nil }

func (s *store) open(offset uint64, write bool) *tile {
	shelf := &s.shelves[offset/(tileSize*shelfSize)]
	if *shelf == nil {
		*shelf = make([]*tile, min(shelfSize, s.block.Size()/tileSize+1))
	}
	slot := &(*shelf)[offset/tileSize%shelfSize]
	if *slot == nil {
		*slot = &tile{store: s, start: offset &^ (tileSize - 1), shift: maxShift, earliest: math.MaxUint64}
		if s.readOnly || s.singleItem {
			(*slot).seen[Read] = new(bitmap)
		}
		if s.singleItem {
			(*slot).seen[Write] = new(bitmap)
		}
		if s.atomic {
			(*slot).seen[AtomicRead], (*slot).seen[AtomicWrite] = new(bitmap), new(bitmap)
		}
		s.tiles = append(s.tiles, *slot)
		s.makeRoomFor(*slot)
	}
	t := *slot
	if t.packed != nil {
		s.makeRoomFor(t)
		t.unpack()
	}
	if t.page != nil && (t.writable || !write) {
		return t
	}
	t.writable = write || s.origin != nil
	t.inPage = t.start % memory.PageSize
	if s.trial != nil {
		s.trial.borrow(t)
	} else {
		t.page = s.block.Page(offset, t.writable)
	}
	t.data, t.marks = t.within(t.page.Data), nil
	switch {
	case s.origin != nil:
		t.forget(0, uint64(len(t.data)), s.origin)
	case t.page.Marks != nil && !memory.Initialized(t.within(t.page.Marks)):
		t.marks = t.within(t.page.Marks)
	case s.block.Kind() == memory.Host:
		t.marks = memory.View{Block: s.block, Offset: t.start, Size: t.size()}.UnwrittenMarks()
	}
	return t
}

func (t *tile) size() uint64 { return min(tileSize, t.store.block.Size()-t.start) }

func (t *tile) within(page []byte) []byte {
	return page[t.inPage:][:t.size()]
}

// originAt returns the origin of one byte of an access of some size, or nil if it is initialised.
func (t *tile) originAt(at, size uint64) *memory.Origin {
	// The host may have written the byte since the kernel began.
	if t.marks[at] == 0 || t.store.block.Kind() == memory.Host && !t.store.block.IsUnwritten(t.start+at, size) {
		return nil
	}
	return t.page.Origin(t.marks[at])
}

// mark returns the byte that marks uninitialised data from an origin. If that is not 0, it
// makes sure that the tile has marks.
func (t *tile) mark(origin *memory.Origin) byte {
	mark := t.page.Mark(origin)
	if mark != 0 && t.marks == nil {
		t.marks = t.within(t.page.Marks)
	}
	return mark
}

// forget makes n bytes uninitialised again.
func (t *tile) forget(at, n uint64, origin *memory.Origin) {
	mark := t.mark(origin)
	fill(t.data[at:at+n], memory.Poison)
	fill(t.marks[at:at+n], mark)
}

func fill(dst []byte, value byte) {
	const byWords = 64 // bytes, beyond which doubling with copy is faster
	n := 0
	for ; n < byWords && n+8 <= len(dst); n += 8 {
		putWord(dst, uint64(n), 8, uint64(value)*0x0101010101010101)
	}
	if n == 0 {
		dst[0], n = value, 1
	}
	for n < len(dst) {
		n += copy(dst[n:], dst[:n])
	}
}

// reset readies a variable for the next work-group.
func (s *store) reset() {
	for _, t := range s.tiles {
		t.forget(0, uint64(len(t.data)), s.origin)
		for kind, latest := range t.latest {
			if latest != 0 {
				clear(t.first[kind])
				clear(t.second[kind])
			}
		}
		clear(t.released)
		clear(t.witness)
		if t.narrow != nil {
			clear(t.narrow[:(len(t.data)+3)/4])
		}
		t.earliest, t.latest = math.MaxUint64, [kinds]stamp{}
	}
}

// splitFor splits the shadow cells, if necessary, so that n bytes at an offset cover whole
// cells.
func (t *tile) splitFor(at, n uint64) {
	if (at|n)&(1<<(t.shift%8)-1) != 0 {
		t.refine(at | n)
	}
}

// refine splits the shadow cells to the largest power of two that divides multiple.
func (t *tile) refine(multiple uint64) {
	by := t.shift - uint8(bits.TrailingZeros64(multiple))
	t.shift -= by
	for kind := range kinds {
		t.first[kind], t.second[kind] = t.split(t.first[kind], by), t.split(t.second[kind], by)
	}
	t.witness = t.split(t.witness, by)
	if coarse := t.released; coarse != nil {
		t.released = make([]release, t.cells())
		for i, r := range coarse {
			t.released[i<<by] = r
		}
	}
}

func (t *tile) cells() int { return (len(t.data)-1)>>t.shift + 1 }

func (t *tile) split(coarse []stamp, by uint8) []stamp {
	if coarse == nil {
		return nil
	}
	fine := t.newCells()
	for i := range fine {
		fine[i] = coarse[i>>by]
	}
	t.store.recycle(coarse, t.shift+by)
	return fine
}

func (s *store) recycle(cells []stamp, shift uint8) {
	if cells != nil {
		s.spare[shift] = append(s.spare[shift], cells)
	}
}

func (t *tile) newCells() []stamp {
	spare, n := &t.store.spare[t.shift], t.cells()
	if last := len(*spare) - 1; last >= 0 {
		cells := (*spare)[last]
		*spare = (*spare)[:last]
		if len(cells) == n {
			clear(cells)
			return cells
		}
	}
	return make([]stamp, n)
}
