package pattern

import (
	"math"
	"math/bits"
	"sync"

	"github.com/urmock/urmock/internal/device/memory"
)

// grain is the logarithm of the number of bytes that one bit stands for.
type grain uint8

func (g grain) bytes() int64 { return 1 << (g % 8) }

const (
	leafWords = 1 << 11
	// LeafBits is the size of each part of a bitmap.
	LeafBits = leafWords * 64
	allBits  = 1<<64 - 1
)

type leaf [leafWords]uint64

// spareLeaves holds leaves that have no bit set.
var spareLeaves = sync.Pool{New: func() any { return new(leaf) }}

// bitmap is a set of bytes, with one bit for as many as its narrowest access had.
type bitmap struct {
	leaves []*leaf // some may be nil
	grain  grain
	fitted bool
	// hull holds all bytes of the set.
	hull Span
	// windows are those that point to leaves.
	windows Windows
}

// fit makes the grain no larger than a word of some size.
func (b *bitmap) fit(size int64) {
	if !b.fitted || size < b.grain.bytes() {
		b.refine(grain(bits.TrailingZeros64(uint64(size))))
	}
}

func (b *bitmap) refine(g grain) {
	coarse := b.drain()
	b.grain, b.fitted = g, true
	for r := range coarse.Ranges() {
		b.fill(Span{int64(r.Start), int64(r.End)})
	}
}

// leaf returns the leaf that holds a bit, which must be in the hull.
func (b *bitmap) leaf(bit uint64) *leaf {
	if l := b.leaves[bit/LeafBits]; l != nil {
		return l
	}
	return b.addLeaf(bit)
}

//go:noinline // so that leaf is inlined
func (b *bitmap) addLeaf(bit uint64) *leaf {
	b.leaves[bit/LeafBits] = spareLeaves.Get().(*leaf)
	return b.leaves[bit/LeafBits]
}

func (l *leaf) word(bit uint64) *uint64 { return &l[bit/64%leafWords] }

// peek returns the value of the word that holds any bit.
func (b *bitmap) peek(bit uint64) uint64 {
	if i := bit / LeafBits; i < uint64(len(b.leaves)) && b.leaves[i] != nil {
		return b.leaves[i][bit/64%leafWords]
	}
	return 0
}

func (b *bitmap) bit(offset int64) uint64 { return uint64(offset) >> (b.grain % 8) }

// expect widens the hull for bytes that are about to be set.
func (b *bitmap) expect(s Span) {
	b.hull = b.hull.grown(s)
	if missing := int(b.bit(s.End)/LeafBits) + 1 - len(b.leaves); missing > 0 {
		b.windows.Close()
		b.leaves = append(b.leaves, make([]*leaf, missing)...)
	}
}

func (b *bitmap) fill(run Span) {
	if run.Start >= run.End {
		return
	}
	b.expect(run)
	for bit, end := b.bit(run.Start), b.bit(run.End); bit < end; {
		n := min(end-bit, 64-bit%64)
		*b.leaf(bit).word(bit) |= allBits >> ((64 - n) % 64) << (bit % 64)
		bit += n
	}
}

// wordBits returns the bits for a word at offset 0.
func (b *bitmap) wordBits(size int64) uint64 { return 1<<(b.bit(size)%64) - 1 }

// setWords adds an access with a temporary pattern, whose extent has no inactive lanes.
func (b *bitmap) setWords(a *Access) {
	b.expect(a.Extent())
	word, base, g, offsets := b.wordBits(a.size), a.Base, b.grain%8, a.offsets
	for i, active := range a.Lanes.words {
		for ; active != 0; active &= active - 1 {
			bit := uint64(base+offsets[i*64+bits.TrailingZeros64(active)]) >> g
			l := b.leaves[bit/LeafBits]
			if l == nil {
				l = b.addLeaf(bit)
			}
			// Lookups in a small table would each wait for the store before.
			if w, set := l.word(bit), word<<(bit%64); set&^*w != 0 {
				*w |= set
			}
		}
	}
}

func (b *bitmap) setMasks(base int64, masks []mask) {
	hull := Span{math.MaxInt64, 0}
	for _, m := range masks {
		hull = hull.Hull(Span{base + m.offset, base + m.offset + int64(bits.Len64(m.bits))<<(b.grain%8)})
	}
	b.expect(hull)
	for _, m := range masks {
		bit := b.bit(base + m.offset)
		*b.leaf(bit).word(bit) |= m.bits << (bit % 64)
		if rest := m.bits >> 1 >> (63 - bit%64); rest != 0 {
			*b.leaf(bit + 64).word(bit + 64) |= rest
		}
	}
}

func (b *bitmap) hasMasks(base int64, masks []mask) bool {
	var met uint64
	for _, m := range masks {
		bit := b.bit(base + m.offset)
		met |= b.peek(bit) >> (bit % 64) & m.bits
		if rest := m.bits >> 1 >> (63 - bit%64); rest != 0 {
			met |= b.peek(bit+64) & rest
		}
	}
	return met != 0
}

// drain empties the bitmap, and returns what it held.
func (b *bitmap) drain() memory.Set {
	var set memory.SetBuilder
	tileBits := b.bit(memory.TileSize)
	for i, l := range b.leaves {
		if l == nil {
			continue
		}
		first := uint64(i) * LeafBits
		for bit := max(first, b.bit(b.hull.Start)&^(tileBits-1)); bit < min(first+LeafBits, b.bit(b.hull.End)); bit += tileBits {
			words := l[(bit-first)/64:][:tileBits/64]
			b.grain.addTile(&set, bit<<b.grain, words)
			clear(words)
		}
		spareLeaves.Put(l)
	}
	b.windows.Close()
	b.leaves, b.hull = nil, Span{}
	return set.Set()
}

// addTile adds the bytes of one tile to a set.
func (g grain) addTile(set *memory.SetBuilder, start uint64, words []uint64) {
	const fewRuns = 4
	var runs int
	var previous uint64
	for _, word := range words {
		runs, previous = runs+bits.OnesCount64(word&^(word<<1|previous>>63)), word
	}
	if runs > fewRuns {
		var bytes [memory.TileSize / 64]uint64
		g.widen(&bytes, words)
		set.AddTile(start, &bytes)
		return
	}
	for i := 0; runs > 0 && i < len(words); i++ {
		for word, at := words[i], uint64(i)*64; word != 0; {
			gap := bits.TrailingZeros64(word)
			n := bits.TrailingZeros64(^(word >> gap))
			set.Add(memory.Range{Start: start + (at+uint64(gap))<<g, End: start + (at+uint64(gap+n))<<g})
			at, word = at+uint64(gap+n), word>>(gap+n)
		}
	}
}

// widened has, for each grain and each 8 bits, a bit for each of their bytes.
var widened = sync.OnceValue(func() (table *[4][256]uint64) {
	table = new([4][256]uint64)
	for g := range table {
		for x := 1; x < 256; x++ {
			table[g][x] = table[g][x>>1]<<(1<<g) | uint64(x&1)*(1<<(1<<g)-1)
		}
	}
	return table
})

// widen turns each bit of a tile's words into one for each byte of its grain.
func (g grain) widen(bytes *[memory.TileSize / 64]uint64, words []uint64) {
	table, width, at := &widened()[g], uint(8)<<g, uint(0)
	for _, word := range words {
		for next := at; word != 0; word, next = word>>8, next+width {
			bytes[next/64%uint(len(bytes))] |= table[byte(word)] << (next % 64)
		}
		at += 8 * width
	}
}
