package memory

import "hash/maphash"

// maxRuns is the most runs that a tile of a [Set] has without being kept as a bitmap.
const maxRuns = 8

var tileSeed = maphash.MakeSeed()

// SetBuilder makes a [Set]. The zero value is ready to use.
//
// Additions must come in ascending order of their starts, and may overlap. As an exception, a
// tile may follow ranges that end within it.
type SetBuilder struct {
	pieces []piece
	// reach is the greatest end of the ranges so far.
	reach uint64
	// While a tile is open, its bytes are gathered in bits, and the pieces end before it.
	tile    Range
	bits    tileBits
	stored  map[uint64]*tileBits // by hash
	bitmaps int
}

// Add adds a range, which may be empty.
func (b *SetBuilder) Add(r Range) {
	r.Start = max(r.Start, b.reach)
	if r.IsEmpty() {
		return
	}
	b.reach = r.End
	if r.Start >= b.tile.End {
		b.closeTile()
		start := r.Start &^ (TileSize - 1)
		if n := len(b.pieces); n < maxRuns || b.pieces[n-maxRuns].End <= start || b.pieces[n-1].End == r.Start {
			b.appendRun(r)
			return
		}
		b.openTile(start)
	}
	b.bits.add(r.Start-b.tile.Start, min(r.End, b.tile.End)-b.tile.Start)
	if rest := (Range{b.tile.End, r.End}); !rest.IsEmpty() {
		b.closeTile()
		b.appendRun(rest)
	}
}

// AddTile adds the bytes of the tile at start, a multiple of [TileSize], whose bits are set. It
// does not keep the bitmap.
func (b *SetBuilder) AddTile(start uint64, bits *[TileSize / 64]uint64) {
	if b.reach > start+TileSize {
		return
	}
	if start >= b.tile.End {
		b.closeTile()
		b.openTile(start)
	}
	b.bits.addAll((*tileBits)(bits))
}

func (b *SetBuilder) addPiece(p piece) {
	if p.bits == nil {
		b.Add(p.Range)
	} else {
		b.AddTile(p.Start, (*[TileSize / 64]uint64)(p.bits))
	}
}

// Set returns the set, after which the builder must not be used.
func (b *SetBuilder) Set() Set {
	b.closeTile()
	if len(b.pieces) == 0 {
		return Set{}
	}
	return Set{b.pieces, b.bitmaps}
}

func (b *SetBuilder) appendRun(r Range) {
	if last := len(b.pieces) - 1; last >= 0 && b.pieces[last].End == r.Start && b.pieces[last].bits == nil {
		b.pieces[last].End = r.End
	} else {
		b.pieces = append(b.pieces, piece{Range: r})
	}
}

// openTile moves what the pieces hold of a tile into the bitmap.
func (b *SetBuilder) openTile(start uint64) {
	b.tile = Range{start, start + TileSize}
	for last := len(b.pieces) - 1; last >= 0 && b.pieces[last].End > start; last-- {
		p := &b.pieces[last]
		b.bits.add(max(p.Start, start)-start, p.End-start)
		if p.Start < start {
			p.End = start
		} else {
			b.pieces = b.pieces[:last]
		}
	}
}

// closeTile turns the open tile, if there is one, into pieces.
func (b *SetBuilder) closeTile() {
	if b.tile.IsEmpty() {
		return
	}
	if b.bits.hasMoreRunsThan(maxRuns) {
		b.pieces = append(b.pieces, piece{b.tile, b.store()})
	} else {
		for start := b.bits.nextSet(0); start < TileSize; {
			end := b.bits.nextClear(start)
			b.appendRun(Range{b.tile.Start + start, b.tile.Start + end})
			start = b.bits.nextSet(end)
		}
	}
	b.tile, b.bits = Range{}, tileBits{}
}

// store returns a lasting copy of the open tile's bitmap, which equal tiles share.
func (b *SetBuilder) store() *tileBits {
	if b.stored == nil {
		if len(b.pieces) == 0 {
			b.bitmaps++
			return new(b.bits) // Most small sets have only this tile, and need no table.
		}
		b.stored = map[uint64]*tileBits{}
	}
	hash := maphash.Comparable(tileSeed, b.bits)
	bits := b.stored[hash]
	if bits == nil || *bits != b.bits {
		bits = new(b.bits)
		b.stored[hash] = bits
		b.bitmaps++
	}
	return bits
}
