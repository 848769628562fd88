package check

import (
	"math/bits"

	"github.com/urmock/urmock/internal/device/memory"
)

const (
	tileSize = memory.TileSize
	maxShift = 4
	maxCell  = 1 << maxShift // bytes
)

// tile is up to tileSize bytes of a block, together with their shadow cells.
type tile struct {
	// A read that cannot race needs only the first three fields, which share a cache line.
	data  []byte
	marks []byte // non-zero for each uninitialised byte; nil if there are none
	// seen records, for the footprint, the bytes touched by kinds of access that cannot race
	// and so have no shadow cells.
	seen [kinds]*bitmap

	visit visit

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

func (t *tile) ready(write bool) bool { return (t.writable || !write) && t.packed == nil }

// expect readies the tile for an access of n bytes, by a group that began at start.
func (t *tile) expect(kind Kind, at, n uint64, start, now stamp) {
	t.splitFor(at, n)
	if t.first[kind] == nil {
		t.first[kind] = t.newCells()
	}
	t.earliest, t.latest[kind] = min(t.earliest, start), max(t.latest[kind], now)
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
	t.store.doubt(t.start)
	if mark != 0 && t.marks == nil {
		t.marks = t.within(t.page.Marks)
	}
	return mark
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

const shelfSize = 512 // tiles

// shelves holds the tiles of a block. It takes little room if they are few.
type shelves [][]*tile

// at returns the tile that holds an offset, or nil.
func (s shelves) at(offset uint64) *tile {
	if shelf := offset / (tileSize * shelfSize); shelf < uint64(len(s)) {
		if slot := offset / tileSize % shelfSize; slot < uint64(len(s[shelf])) {
			return s[shelf][slot]
		}
	}
	return nil
}

// slot returns the place for the tile that holds an offset, in a block of some size.
func (s *shelves) slot(offset, size uint64) **tile {
	if *s == nil {
		*s = make(shelves, size/(tileSize*shelfSize)+1)
	}
	shelf := &(*s)[offset/(tileSize*shelfSize)]
	if *shelf == nil {
		*shelf = make([]*tile, min(shelfSize, size/tileSize+1))
	}
	return &(*shelf)[offset/tileSize%shelfSize]
}
