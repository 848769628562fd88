package clstd

import (
	"math/bits"

	"github.com/urmock/urmock/internal/compute/spirv"
)

// integer is an integer type, named by its width.
type integer uint

func (w integer) mask() uint64          { return 1<<w - 1 }
func (w integer) sign() uint64          { return 1 << (w - 1) }
func (w integer) signed(x uint64) int64 { return int64(x<<(64-w)) >> (64 - w) }

// saturate returns the signed value that is nearest to x.
func (w integer) saturate(x int64) uint64 {
	highest := int64(w.sign() - 1)
	return uint64(min(max(x, -highest-1), highest)) & w.mask()
}

func (w integer) function(op spirv.Std) Func {
	if f := w.unsignedFunction(op); f != nil {
		return f
	}
	return w.signedFunction(op)
}

func (w integer) unsignedFunction(op spirv.Std) Func {
	mask := w.mask()
	switch op {
	case spirv.StdUAbs:
		return func(x, _, _ uint64) uint64 { return x }
	case spirv.StdUAbsDiff:
		return func(x, y, _ uint64) uint64 { return max(x, y) - min(x, y) }
	case spirv.StdUAddSat:
		return func(x, y, _ uint64) uint64 { return x + min(y, mask-x) }
	case spirv.StdUSubSat:
		return func(x, y, _ uint64) uint64 { return x - min(x, y) }
	case spirv.StdUHadd:
		return func(x, y, _ uint64) uint64 { return x&y + (x^y)>>1 }
	case spirv.StdURhadd:
		return func(x, y, _ uint64) uint64 { return (x | y) - (x^y)>>1 }
	case spirv.StdUMax:
		return func(x, y, _ uint64) uint64 { return max(x, y) }
	case spirv.StdUMin:
		return func(x, y, _ uint64) uint64 { return min(x, y) }
	case spirv.StdUClamp:
		return func(x, low, high uint64) uint64 { return min(max(x, low), high) }
	case spirv.StdUMulHi:
		return func(x, y, _ uint64) uint64 { return w.upper(bits.Mul64(x, y)) }
	case spirv.StdUMadHi:
		return func(x, y, z uint64) uint64 { return (w.upper(bits.Mul64(x, y)) + z) & mask }
	case spirv.StdUMadSat:
		return w.unsignedMadSat
	case spirv.StdUMul24, spirv.StdSMul24:
		return func(x, y, _ uint64) uint64 { return x * y & mask }
	case spirv.StdUMad24, spirv.StdSMad24:
		return func(x, y, z uint64) uint64 { return (x*y + z) & mask }
	case spirv.StdUUpsample, spirv.StdSUpsample:
		return func(high, low, _ uint64) uint64 { return high<<w | low }
	case spirv.StdClz:
		return func(x, _, _ uint64) uint64 { return uint64(int(w) - bits.Len64(x)) }
	case spirv.StdCtz:
		return func(x, _, _ uint64) uint64 { return uint64(bits.TrailingZeros64(x | ^mask)) }
	case spirv.StdPopcount:
		return func(x, _, _ uint64) uint64 { return uint64(bits.OnesCount64(x)) }
	case spirv.StdRotate:
		return func(x, by, _ uint64) uint64 { by %= uint64(w); return (x<<by | x>>(uint64(w)-by)) & mask }
	case spirv.StdBitselect:
		return func(x, y, chosen uint64) uint64 { return x&^chosen | y&chosen }
	}
	return nil
}

func (w integer) signedFunction(op spirv.Std) Func {
	mask, sign := w.mask(), w.sign()
	// Flipping the sign bit turns signed order into unsigned order.
	switch op {
	case spirv.StdSAbs:
		return func(x, _, _ uint64) uint64 { return min(x, -x&mask) }
	case spirv.StdSAbsDiff:
		return func(x, y, _ uint64) uint64 { return max(x^sign, y^sign) - min(x^sign, y^sign) }
	case spirv.StdSAddSat:
		return func(x, y, _ uint64) uint64 { return w.signedMadSat(x, 1, y) }
	case spirv.StdSSubSat:
		return func(x, y, _ uint64) uint64 { return w.signedMadSat(y, mask, x) }
	case spirv.StdSHadd:
		return func(x, y, _ uint64) uint64 { return (x&y + uint64(w.signed(x^y)>>1)) & mask }
	case spirv.StdSRhadd:
		return func(x, y, _ uint64) uint64 { return ((x | y) - uint64(w.signed(x^y)>>1)) & mask }
	case spirv.StdSMax:
		return func(x, y, _ uint64) uint64 { return max(x^sign, y^sign) ^ sign }
	case spirv.StdSMin:
		return func(x, y, _ uint64) uint64 { return min(x^sign, y^sign) ^ sign }
	case spirv.StdSClamp:
		return func(x, low, high uint64) uint64 { return min(max(x^sign, low^sign), high^sign) ^ sign }
	case spirv.StdSMulHi:
		return func(x, y, _ uint64) uint64 { return w.upper(w.signedProduct(x, y)) }
	case spirv.StdSMadHi:
		return func(x, y, z uint64) uint64 { return (w.upper(w.signedProduct(x, y)) + z) & mask }
	case spirv.StdSMadSat:
		return w.signedMadSat
	}
	return nil
}

// upper returns the upper half of a product of two integers, given as 128 bits.
func (w integer) upper(high, low uint64) uint64 { return (high<<(64-w) | low>>w) & w.mask() }

func (w integer) signedProduct(x, y uint64) (high, low uint64) {
	a, b := w.signed(x), w.signed(y)
	high, low = bits.Mul64(uint64(a), uint64(b))
	return high - uint64(a>>63&b) - uint64(b>>63&a), low
}

func (w integer) unsignedMadSat(x, y, z uint64) uint64 {
	high, low := bits.Mul64(x, y)
	if sum, carry := bits.Add64(low, z, 0); high|carry == 0 {
		return min(sum, w.mask())
	}
	return w.mask()
}

func (w integer) signedMadSat(x, y, z uint64) uint64 {
	high, low := w.signedProduct(x, y)
	addend := w.signed(z)
	low, carry := bits.Add64(low, uint64(addend), 0)
	switch top := int64(high+carry) + addend>>63; {
	case top == int64(low)>>63:
		return w.saturate(int64(low))
	case top < 0:
		return w.sign()
	}
	return w.sign() - 1
}
