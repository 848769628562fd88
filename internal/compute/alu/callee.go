package alu

import "math/bits"

// Funnel shifts two words as if they were one, and keeps the high word. If it is true, it shifts
// to the right and keeps the low one.
type Funnel bool

// Op returns the operation on a high word, a low word and a count.
func (right Funnel) Op(width uint8) Op {
	return Op{Code: Call, Bits: width, Callee: right, Func: func(high, low, count uint64) uint64 {
		count %= uint64(width)
		if right {
			count = uint64(width) - count
		}
		return (high<<count | low>>(uint64(width)-count)) & Mask(width)
	}}
}

// Reversal reverses the order of the groups of that many bits in a word.
type Reversal uint8

// The reversals.
const (
	OfBits  Reversal = 1
	OfBytes Reversal = 8
)

// Op returns the operation on a word.
func (unit Reversal) Op(width uint8) Op {
	reverse := bits.Reverse64
	if unit == OfBytes {
		reverse = bits.ReverseBytes64
	}
	return Op{Code: Call, Bits: width, Callee: unit, Func: func(x, _, _ uint64) uint64 { return reverse(x) >> (64 - width) }}
}
