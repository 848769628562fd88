package texel

import (
	"math"
	"sync"
)

// maxWords is the most words that a texel is split into.
const maxWords = 3

// Words says how a texel of a valid format is split into words of 1, 2, 4 or 8 bytes. No channel
// spans two of them.
func (f Format) Words() (count, size int) {
	bytes := f.Size()
	size = min(bytes&-bytes, 8)
	return bytes / size, size
}

// inWords returns the word that holds the i-th stored channel, and the channel's place in it.
func (f Format) inWords(i int) (word int, at field) {
	stored := &storage[f.Type]
	if stored.packed != nil {
		return 0, stored.packed[i]
	}
	_, size := f.Words()
	return i * stored.size / size, field{shift: i * stored.size % size * 8, bits: 8 * stored.size}
}

// fetchWords reads the texels at r.offsets.
func (r *Rows) fetchWords(f Format, skips bool, fetch RowFetch) bool {
	count, size := f.Words()
	for i := range count {
		if !fetch(r.offsets, skips, i*size, size, resize(&r.words[i], len(r.offsets))) {
			return false
		}
	}
	return true
}

// decode is [Format.Decode] for one component of the fetched words. A texel that was skipped has
// the colour of the border.
func (r *Rows) decode(f Format, component int, skips bool, dst []uint64) {
	if i := f.channelOf(component); i >= 0 {
		word, at := f.inWords(i)
		f.decodeRow(component, at, r.words[word], dst)
	} else {
		missing := uint64(f.missing()[component])
		for i := range dst {
			dst[i] = missing
		}
	}
	if !skips {
		return
	}
	border := uint64(f.border()[component])
	for i, offset := range r.offsets {
		if offset >= Skipped {
			dst[i] = border
		}
	}
}

// byteTable holds the decoded values of a channel of eight bits.
type byteTable [256]uint32

func tabulate(f Format) func() *byteTable {
	return sync.OnceValue(func() *byteTable {
		var table byteTable
		for raw := range table {
			table[raw] = f.decode(red, uint32(raw), field{bits: 8})
		}
		return &table
	})
}

var unormTable, snormTable, gammaTable = tabulate(Format{R, UnormInt8}), tabulate(Format{R, SnormInt8}), tabulate(Format{SRGB, UnormInt8})

func (f Format) decodeRow(component int, at field, words, dst []uint64) {
	shift, mask := uint(at.shift)%64, at.mask()
	words = words[:len(dst)]
	switch {
	case f.hasGamma(component):
		gammaTable().lookUp(words, shift, dst)
	case f.Type == UnormInt8:
		unormTable().lookUp(words, shift, dst)
	case f.Type == SnormInt8:
		snormTable().lookUp(words, shift, dst)
	case f.Type.isVerbatim():
		for i, word := range words {
			dst[i] = word >> shift & uint64(mask)
		}
	case f.Type.isUnorm():
		for i, word := range words {
			dst[i] = uint64(normalize(uint32(word>>shift)&mask, mask))
		}
	default:
		for i, word := range words {
			dst[i] = uint64(f.Type.decode(uint32(word>>shift)&mask, at))
		}
	}
}

func (t *byteTable) lookUp(words []uint64, shift uint, dst []uint64) {
	for i, word := range words[:len(dst)] {
		dst[i] = uint64(t[uint8(word>>(shift%64))])
	}
}

// Encode is [Format.Encode] for rows. It returns a row for each of the format's [Format.Words],
// which are valid until r is next used for anything but [Rows.Offsets].
func (r *Rows) Encode(f Format, colors *Colors) [][]uint64 {
	count, _ := f.Words()
	for i := range count {
		clear(resize(&r.words[i], len(colors[0])))
	}
	for i, component := range channels[f.Order] {
		word, at := f.inWords(i)
		f.encodeRow(int(component), at, colors[component], r.words[word])
	}
	return r.words[:count]
}

func (f Format) encodeRow(component int, at field, values, words []uint64) {
	shift, mask := uint(at.shift)%64, at.mask()
	values = values[:len(words)]
	switch {
	case f.Type == Float:
		for i, value := range values {
			words[i] |= value & math.MaxUint32 << shift
		}
	case f.Type.isUnorm() && !f.hasGamma(component):
		for i, value := range values {
			words[i] |= uint64(quantize(uint32(value), 0, float32(mask))) << shift
		}
	default:
		for i, value := range values {
			words[i] |= uint64(f.encode(component, uint32(value), at)) << shift
		}
	}
}
