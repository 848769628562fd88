package memory

import (
	"math"
	"math/bits"
)

// TileSize is the number of bytes that one bitmap of a [Set] describes.
const TileSize = 4 << 10

// tileBits has a bit for each byte of a tile. Its searches return TileSize if they find nothing.
type tileBits [TileSize / 64]uint64

// add sets the bits of a range that is not empty.
func (t *tileBits) add(start, end uint64) {
	mask := uint64(math.MaxUint64) << (start % 64)
	last := (end - 1) / 64
	for i := start / 64; i < last; i++ {
		t[i] |= mask
		mask = math.MaxUint64
	}
	t[last] |= mask & (math.MaxUint64 >> (-end % 64))
}

func (t *tileBits) addAll(other *tileBits) {
	for i, word := range other {
		t[i] |= word
	}
}

func (t *tileBits) nextSet(from uint64) uint64   { return t.next(from, 0) }
func (t *tileBits) nextClear(from uint64) uint64 { return t.next(from, math.MaxUint64) }

// next returns the first position at or after from whose bit differs from those of skipped.
func (t *tileBits) next(from, skipped uint64) uint64 {
	for ; from < TileSize; from = from&^63 + 64 {
		if word := (t[from/64] ^ skipped) >> (from % 64); word != 0 {
			return from + uint64(bits.TrailingZeros64(word))
		}
	}
	return TileSize
}

// end returns the position after the last bit that is set. There must be one.
func (t *tileBits) end() uint64 {
	i := len(t) - 1
	for t[i] == 0 {
		i--
	}
	return uint64(64*i + bits.Len64(t[i]))
}

func (t *tileBits) firstShared(other *tileBits) uint64 {
	for i, word := range t {
		if both := word & other[i]; both != 0 {
			return uint64(64*i + bits.TrailingZeros64(both))
		}
	}
	return TileSize
}

func (t *tileBits) hasMoreRunsThan(n int) bool {
	var previous uint64
	for _, word := range t {
		n -= bits.OnesCount64(word &^ (word<<1 | previous>>63))
		if n < 0 {
			return true
		}
		previous = word
	}
	return false
}
