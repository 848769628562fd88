package pattern

import "encoding/binary"

// This file has the loops over a row of lanes in plain Go. Processors with AVX-512 run those of
// rows_amd64.s instead, which must give the same results.

// Word returns the word of 1, 2, 4 or 8 bytes at an offset.
func Word(data []byte, at, size uint64) uint64 {
	switch size {
	case 4:
		return uint64(binary.LittleEndian.Uint32(data[at : at+4 : at+4]))
	case 8:
		return binary.LittleEndian.Uint64(data[at : at+8 : at+8])
	case 2:
		return uint64(binary.LittleEndian.Uint16(data[at : at+2 : at+2]))
	}
	return uint64(data[at])
}

// PutWord stores a word of 1, 2, 4 or 8 bytes at an offset.
func PutWord(data []byte, at, size, value uint64) {
	switch size {
	case 4:
		binary.LittleEndian.PutUint32(data[at:at+4:at+4], uint32(value))
	case 8:
		binary.LittleEndian.PutUint64(data[at:at+8:at+8], value)
	case 2:
		binary.LittleEndian.PutUint16(data[at:at+2:at+2], uint16(value))
	default:
		data[at] = byte(value)
	}
}

// plainMatch reports whether the addresses of some lanes have the given distances from one origin.
func plainMatch(a *Addresses, distances []int64, lanes *Lanes) bool {
	origin := a.At(lanes.First) - uint64(distances[lanes.First])
	for lane := range lanes.All {
		if a.At(lane)-uint64(distances[lane]) != origin {
			return false
		}
	}
	return true
}

// plainSpread sets the distance of each lane's address from that of the first, and 0 for the
// inactive lanes among them. It returns the least and the greatest, and the union of their bits.
func plainSpread(distances []int64, a *Addresses, lanes *Lanes) (low, high int64, union uint64) {
	origin := a.At(lanes.First)
	clear(distances[lanes.First:lanes.Last])
	for lane := range lanes.All {
		d := int64(a.At(lane) - origin)
		distances[lane], low, high, union = d, min(low, d), max(high, d), union|uint64(d)
	}
	return low, high, union
}

// plainAddStride sets each lane's offset to its distance, plus the stride.
func plainAddStride(offsets, distances []int64, s Stride) {
	for lane := range offsets {
		offsets[lane] = distances[lane] + int64(s.At(lane))
	}
}

func (a *Access) plainLoad(row []uint64, data []byte) {
	offsets, base, size := a.offsets, a.Base, uint64(a.size)
	for lane := range a.Lanes.All {
		row[lane] = Word(data, uint64(base+offsets[lane]), size)
	}
}

func (a *Access) plainStore(data []byte, row []uint64) {
	offsets, base, size := a.offsets, a.Base, uint64(a.size)
	for lane := range a.Lanes.All {
		PutWord(data, uint64(base+offsets[lane]), size, row[lane])
	}
}
