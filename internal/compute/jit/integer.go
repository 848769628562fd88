package jit

import (
	"math"
	"math/bits"

	"golang.org/x/sys/cpu"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// keep clears all but some bits.
func (x vector) keep(kept uint64) vector {
	if all := alu.Mask(x.width()); kept&all == all {
		return x
	}
	return x.with(vpand, kept)
}

func (x vector) cut(bits uint8) *Value { return x.keep(alu.Mask(bits)).value(bits) }

func (x vector) shift(op operation, count uint64) vector {
	if count == 0 {
		return x
	}
	return x.with(op, count)
}

func (x vector) times(k uint64) vector {
	if bits.OnesCount64(k) == 1 {
		return x.shift(vpsllv, uint64(bits.TrailingZeros64(k)))
	}
	return x.with(vpmull, k)
}

// signed returns the value with its sign extended through its elements.
func (v *Value) signed() vector {
	x := v.vector()
	spare := uint64(x.width() - v.bits)
	return x.shift(vpsllv, spare).shift(vpsrav, spare)
}

// extended returns the value in elements that are at least as wide as it needs.
func (v *Value) extended(wide, signed bool) vector {
	switch {
	case !signed:
		return v.as(wide)
	case wide && v.bits <= 32:
		return v.signed().widen(vpmovsxdq)
	}
	return v.signed()
}

func division(code alu.Code, x, y *Value) vector {
	divisor := y.vector()
	if !y.known || y.constant == 0 {
		divisor.compare(vpcmpu, equal, divisor.integer(0)).refuse()
	}
	switch code {
	case alu.UDiv:
		return x.vector().quotient(divisor)
	case alu.URem:
		return x.vector().rest(x.vector().quotient(divisor), divisor)
	}
	a, b := x.signed(), y.signed()
	sign := a.binary(vpxor, b).with(vpsrav, 63)
	quotient := a.unary(vpabs).quotient(b.unary(vpabs)).binary(vpxor, sign).binary(vpsub, sign)
	if code == alu.SDiv {
		return quotient
	}
	return a.rest(quotient, b)
}

func (x vector) rest(quotient, divisor vector) vector {
	return x.binary(vpsub, quotient.binary(vpmull, divisor))
}

// quotient divides unsigned integers. It multiplies by the reciprocal as a double, which is
// computed only once if the divisor is uniform.
func (x vector) quotient(y vector) vector {
	if !x.wide {
		// The added half keeps the product further from a whole number than its error can reach.
		a, b := x.widen(vcvtudq2pd), y.widen(vcvtudq2pd)
		return a.plus(0.5).mul(b.float(1).div(b)).narrow(vcvttpd2udq, 0)
	}
	// Every rounding makes an estimate smaller. The first is right to 50 bits, so the second, of
	// what that leaves, is at most one short.
	reciprocal := y.float(1).binaryRounded(vdiv, y.unaryRounded(vcvtFromUnsigned, upward), downward)
	estimate := func(x vector) vector {
		return x.unaryRounded(vcvtFromUnsigned, downward).binaryRounded(vmul, reciprocal, downward).unary(vcvttToUnsigned)
	}
	q := estimate(x)
	q = q.binary(vpadd, estimate(x.rest(q, y)))
	return x.rest(q, y).compare(vpcmpu, less, y).choose(q, q.with(vpadd, 1))
}

// upperProduct returns the upper half of a product, with any bits above it.
func upperProduct(x, y *Value, signed bool) vector {
	a, b := x.extended(true, signed), y.extended(true, signed)
	if x.bits <= 32 {
		return a.binary(vpmull, b).with(vpsrlv, uint64(x.bits)).truncate()
	}
	high := func(x vector) vector { return x.with(vpsrlv, 32) }
	first := high(a).binary(vpmuludq, b).binary(vpadd, high(a.binary(vpmuludq, b)))
	second := a.binary(vpmuludq, high(b)).binary(vpadd, first.keep(1<<32-1))
	upper := high(a).binary(vpmuludq, high(b)).binary(vpadd, high(first)).binary(vpadd, high(second))
	if !signed {
		return upper
	}
	return upper.binary(vpsub, a.with(vpsrav, 63).binary(vpand, b)).binary(vpsub, b.with(vpsrav, 63).binary(vpand, a))
}

func saturatedSum(x, y *Value, subtract bool) *Value {
	op, wide := vpadd, x.bits == 32
	if subtract {
		op = vpsub
	}
	sum := x.extended(wide, true).binary(op, y.extended(wide, true))
	return saturate(sum.value(sum.width()), true, x.bits, true)
}

// reverse exchanges neighbouring groups of bits, and then groups of those, up to the two halves.
func reverse(unit alu.Reversal, v *Value) *Value {
	if bits.OnesCount8(v.bits) != 1 || v.bits < uint8(unit) {
		return nil
	}
	x := v.vector()
	for size := uint64(unit); size < uint64(v.bits); size *= 2 {
		lower := math.MaxUint64 / (uint64(1)<<size + 1)
		x = x.with(vpsrlv, size).keep(lower).binary(vpor, x.keep(lower).with(vpsllv, size))
	}
	return x.value(v.bits)
}

func funnel(toRight alu.Funnel, width uint8, args []*Value) *Value {
	if bits.OnesCount8(width) != 1 {
		return nil
	}
	high, low := args[0].vector(), args[1].vector()
	up := args[2].as(high.wide).keep(uint64(width - 1))
	if high == low && width == high.width() && !toRight {
		return high.binary(vprolv, up).value(width)
	}
	down := up.integer(uint64(width)).binary(vpsub, up)
	if toRight {
		up, down = down, up
	}
	return high.binary(vpsllv, up).binary(vpor, low.binary(vpsrlv, down)).cut(width)
}

// standard applies a function of OpenCL.std whose first operand has the given width.
func standard(op spirv.Std, width uint8, args []*Value) *Value {
	if width != 8 && width != 16 && width != 32 && width != 64 {
		return nil
	}
	if result := integerFunction(op, width, args); result != nil || width == 8 {
		return result
	}
	return floatFunction(op, width, args)
}

func integerFunction(op spirv.Std, width uint8, args []*Value) *Value {
	x, y, z := args[0], args[min(1, len(args)-1)], args[len(args)-1]
	a, b := x.vector(), y.vector()
	switch op {
	case spirv.StdUAbs:
		return x
	case spirv.StdSAbs:
		return x.signed().unary(vpabs).cut(width)
	case spirv.StdUAbsDiff:
		return a.binary(vpmaxu, b).binary(vpsub, a.binary(vpminu, b)).value(width)
	case spirv.StdSAbsDiff:
		return x.signed().binary(vpmaxs, y.signed()).binary(vpsub, x.signed().binary(vpmins, y.signed())).cut(width)
	case spirv.StdUAddSat:
		return a.binary(vpadd, b.binary(vpminu, a.with(vpxor, alu.Mask(width)))).value(width)
	case spirv.StdUSubSat:
		return a.binary(vpsub, a.binary(vpminu, b)).value(width)
	case spirv.StdSAddSat, spirv.StdSSubSat:
		if width < 64 {
			return saturatedSum(x, y, op == spirv.StdSSubSat)
		}
	case spirv.StdUHadd:
		return a.binary(vpand, b).binary(vpadd, a.binary(vpxor, b).with(vpsrlv, 1)).value(width)
	case spirv.StdURhadd:
		return a.binary(vpor, b).binary(vpsub, a.binary(vpxor, b).with(vpsrlv, 1)).value(width)
	case spirv.StdUClamp:
		return a.binary(vpmaxu, b).binary(vpminu, z.vector()).value(width)
	case spirv.StdSClamp:
		return x.signed().binary(vpmaxs, y.signed()).binary(vpmins, z.signed()).cut(width)
	case spirv.StdUMulHi, spirv.StdSMulHi:
		return upperProduct(x, y, op == spirv.StdSMulHi).cut(width)
	case spirv.StdUMadHi, spirv.StdSMadHi:
		return upperProduct(x, y, op == spirv.StdSMadHi).binary(vpadd, z.vector()).cut(width)
	case spirv.StdUMul24, spirv.StdSMul24:
		return a.binary(vpmull, b).cut(width)
	case spirv.StdUMad24, spirv.StdSMad24:
		return a.binary(vpmull, b).binary(vpadd, z.vector()).cut(width)
	case spirv.StdClz:
		return a.unary(vplzcnt).with(vpsub, uint64(a.width()-width)).value(width)
	case spirv.StdCtz:
		below := a.with(vpsub, 1).binary(vpand, a.with(vpxor, alu.Mask(width)))
		return a.integer(uint64(a.width())).binary(vpsub, below.unary(vplzcnt)).value(width)
	case spirv.StdPopcount:
		if cpu.X86.HasAVX512VPOPCNTDQ {
			return a.unary(vpopcnt).value(width)
		}
	case spirv.StdRotate:
		return funnel(false, width, []*Value{x, x, y})
	}
	return nil
}
