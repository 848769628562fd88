package lower

import (
	"math"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// scalarOp computes one component of a result, of the given width.
type scalarOp = func(x []*ir.Value, width uint8) *ir.Value

func (l *lowerer) arithmetic(v *spirv.Value) (value, bool) {
	for _, family := range [...]func(*lowerer, *spirv.Value) scalarOp{
		(*lowerer).basic, (*lowerer).conversion, (*lowerer).floating, (*lowerer).integer,
	} {
		if op := family(l, v); op != nil {
			return l.componentwise(v, op), true
		}
	}
	return l.acrossComponents(v)
}

// form is an ALU operation, perhaps with its operands exchanged or its result inverted.
type form struct {
	code              alu.Code
	exchanged, invert bool
}

var forms = map[spirv.Op]form{
	spirv.OpIAdd: {code: alu.Add}, spirv.OpISub: {code: alu.Sub}, spirv.OpIMul: {code: alu.Mul},
	spirv.OpUDiv: {code: alu.UDiv}, spirv.OpUMod: {code: alu.URem}, spirv.OpSDiv: {code: alu.SDiv}, spirv.OpSRem: {code: alu.SRem},
	spirv.OpFAdd: {code: alu.FAdd}, spirv.OpFSub: {code: alu.FSub}, spirv.OpFDiv: {code: alu.FDiv},
	spirv.OpFMul: {code: alu.FMul}, spirv.OpVectorTimesScalar: {code: alu.FMul},

	spirv.OpBitwiseAnd: {code: alu.And}, spirv.OpBitwiseOr: {code: alu.Or}, spirv.OpBitwiseXor: {code: alu.Xor},
	spirv.OpLogicalAnd: {code: alu.And}, spirv.OpLogicalOr: {code: alu.Or},
	spirv.OpShiftLeftLogical: {code: alu.ShiftLeft}, spirv.OpShiftRightLogical: {code: alu.ShiftRight},
	spirv.OpShiftRightArithmetic: {code: alu.ShiftRightSigned},

	spirv.OpIEqual: {code: alu.Equal}, spirv.OpPtrEqual: {code: alu.Equal}, spirv.OpLogicalEqual: {code: alu.Equal},
	spirv.OpINotEqual: {code: alu.NotEqual}, spirv.OpPtrNotEqual: {code: alu.NotEqual}, spirv.OpLogicalNotEqual: {code: alu.NotEqual},
	spirv.OpULessThan: {code: alu.ULess}, spirv.OpUGreaterThan: {code: alu.ULess, exchanged: true},
	spirv.OpSLessThan: {code: alu.SLess}, spirv.OpSGreaterThan: {code: alu.SLess, exchanged: true},
	spirv.OpULessThanEqual: {code: alu.ULessEqual}, spirv.OpUGreaterThanEqual: {code: alu.ULessEqual, exchanged: true},
	spirv.OpSLessThanEqual: {code: alu.SLessEqual}, spirv.OpSGreaterThanEqual: {code: alu.SLessEqual, exchanged: true},

	spirv.OpFOrdEqual: {code: alu.FEqual}, spirv.OpFUnordNotEqual: {code: alu.FEqual, invert: true},
	spirv.OpFOrdLessThan: {code: alu.FLess}, spirv.OpFUnordGreaterThanEqual: {code: alu.FLess, invert: true},
	spirv.OpFOrdLessThanEqual: {code: alu.FLessEqual}, spirv.OpFUnordGreaterThan: {code: alu.FLessEqual, invert: true},
	spirv.OpFOrdGreaterThan: {code: alu.FLess, exchanged: true}, spirv.OpFUnordLessThanEqual: {alu.FLess, true, true},
	spirv.OpFOrdGreaterThanEqual: {code: alu.FLessEqual, exchanged: true}, spirv.OpFUnordLessThan: {alu.FLessEqual, true, true},
}

// aliases are the instructions that mean the same as a function of OpenCL.std.
var aliases = map[spirv.Op]spirv.Std{
	spirv.OpFRem: spirv.StdFmod, spirv.OpFmaKHR: spirv.StdFma, spirv.OpBitCount: spirv.StdPopcount,
	spirv.OpUCountLeadingZerosINTEL: spirv.StdClz, spirv.OpUCountTrailingZerosINTEL: spirv.StdCtz,
	spirv.OpAbsISubINTEL: spirv.StdSAbsDiff, spirv.OpAbsUSubINTEL: spirv.StdUAbsDiff,
	spirv.OpIAddSatINTEL: spirv.StdSAddSat, spirv.OpUAddSatINTEL: spirv.StdUAddSat,
	spirv.OpISubSatINTEL: spirv.StdSSubSat, spirv.OpUSubSatINTEL: spirv.StdUSubSat,
	spirv.OpIAverageINTEL: spirv.StdSHadd, spirv.OpUAverageINTEL: spirv.StdUHadd,
	spirv.OpIAverageRoundedINTEL: spirv.StdSRhadd, spirv.OpUAverageRoundedINTEL: spirv.StdURhadd,
}

// mustRoundToNearest refuses any other rounding mode, since only conversions support them.
func (l *lowerer) mustRoundToNearest(v *spirv.Value) {
	if v.Type.Scalar().Kind != spirv.KindFloat {
		return
	}
	if mode, ok := v.Decoration(spirv.DecorationFPRoundingMode); ok && clstd.RoundingOf(mode[0]) != clstd.NearestEven {
		l.unsupported("%s is supported only with rounding to the nearest", v.Op)
	}
}

func (l *lowerer) basic(v *spirv.Value) scalarOp {
	if std, ok := aliases[v.Op]; ok {
		l.mustRoundToNearest(v)
		return func(x []*ir.Value, width uint8) *ir.Value {
			return l.Resize(l.function(std, x[0].Bits, x...), width, false)
		}
	}
	f, ok := forms[v.Op]
	if !ok {
		return nil
	}
	l.mustRoundToNearest(v)
	hazard := hazardOf(v, f.code)
	return func(x []*ir.Value, _ uint8) *ir.Value {
		if f.exchanged {
			x[0], x[1] = x[1], x[0]
		}
		if f.invert {
			return l.Not(l.Binary(f.code, x[0], x[1]))
		}
		if hazard == nil {
			return l.Binary(f.code, x[0], x[1])
		}
		return l.Apply(alu.Op{Code: f.code, Bits: x[0].Bits, Hazard: hazard}, x[0].Bits, x[0], x[1])
	}
}

// hazardOf returns the hazard of an instruction that becomes one ALU operation, or nil.
func hazardOf(v *spirv.Value, code alu.Code) *alu.Hazard {
	if isHalfOfFunnelShift(v) {
		return nil
	}
	return alu.IntegerHazard(code, uint8(v.Type.Scalar().Bits))
}

// isHalfOfFunnelShift reports whether an instruction shifts one parameter of its function by
// width - n%width, where n is another. The translator from LLVM spells a rotation so, and
// counts on the whole width being a valid count. A compiler never leaves that form: either it
// keeps parameters in variables, or it turns the remainder into a mask.
func isHalfOfFunnelShift(v *spirv.Value) bool {
	if v.Op != spirv.OpShiftLeftLogical && v.Op != spirv.OpShiftRightLogical {
		return false
	}
	count := v.Args[1]
	return v.Args[0].Op == spirv.OpFunctionParameter && count.Op == spirv.OpISub &&
		count.Args[1].Op == spirv.OpUMod && count.Args[1].Args[0].Op == spirv.OpFunctionParameter
}

// apply calls a function of up to three scalars.
func (l *lowerer) apply(f clstd.Func, width uint8, x ...*ir.Value) *ir.Value {
	return l.Apply(alu.Op{Code: alu.Call, Func: l.supported(f)}, width, x[:min(len(x), 3)]...)
}

// supported returns f, or ends the translation if there is no such function.
func (l *lowerer) supported(f clstd.Func) clstd.Func {
	if f == nil {
		l.unsupported("%s has operands of a type that is not supported", l.Place.Value.Op)
	}
	return f
}

func (l *lowerer) conversion(v *spirv.Value) scalarOp {
	switch v.Op {
	case spirv.OpConvertPtrToU, spirv.OpConvertUToPtr:
		return func(x []*ir.Value, width uint8) *ir.Value { return l.Resize(x[0], width, false) }
	case spirv.OpConvertFToU, spirv.OpConvertFToS, spirv.OpConvertSToF, spirv.OpConvertUToF, spirv.OpUConvert,
		spirv.OpSConvert, spirv.OpFConvert, spirv.OpSatConvertSToU, spirv.OpSatConvertUToS:
		c := clstd.ConversionOf(v)
		return func(x []*ir.Value, _ uint8) *ir.Value { return l.convert(c, x[0]) }
	case spirv.OpConvertBF16ToFINTEL:
		return func(x []*ir.Value, _ uint8) *ir.Value { return l.fromBFloat16(x[0]) }
	case spirv.OpConvertFToBF16INTEL:
		return func(x []*ir.Value, _ uint8) *ir.Value { return l.toBFloat16(x[0]) }
	case spirv.OpRoundFToTF32INTEL:
		return func(x []*ir.Value, _ uint8) *ir.Value { return l.apply(roundOff(13), 32, x[0]) }
	}
	return nil
}

func (l *lowerer) fromBFloat16(x *ir.Value) *ir.Value {
	return l.With(alu.ShiftLeft, l.Resize(x, 32, false), 16)
}

func (l *lowerer) toBFloat16(x *ir.Value) *ir.Value {
	return l.Extract(l.apply(roundOff(16), 32, x), 16, 16)
}

// roundOff returns a function that rounds a float, to nearest even, so that its low bits are
// zero.
func roundOff(low int) clstd.Func {
	return func(x, _, _ uint64) uint64 {
		if math.IsNaN(clstd.ToFloat(x, 32)) {
			return 0x7FC00000
		}
		return (x + 1<<(low-1) - 1 + x>>low&1) >> low << low
	}
}

func (l *lowerer) convert(c clstd.Conversion, x *ir.Value) *ir.Value {
	switch single := c.To == 32 && c.Rounding <= clstd.NearestEven; {
	case (c.Op == spirv.OpUConvert || c.Op == spirv.OpSConvert) && !c.Saturate:
		return l.Resize(x, uint8(c.To), c.Op == spirv.OpSConvert)
	case single && c.Op == spirv.OpConvertSToF:
		return l.Apply(alu.Op{Code: alu.SToF32, Bits: x.Bits}, 32, x)
	case single && c.Op == spirv.OpConvertUToF && c.From < 64:
		return l.Apply(alu.Op{Code: alu.SToF32, Bits: 64}, 32, x)
	}
	return l.Apply(alu.Op{Code: alu.Call, Func: l.supported(c.Func()), Callee: c, Hazard: alu.ConversionHazard(c)}, uint8(c.To), x)
}

func signBit(x *ir.Value) uint64 { return 1 << (x.Bits - 1) }

func (l *lowerer) floating(v *spirv.Value) scalarOp {
	magnitude := func(x *ir.Value) *ir.Value { return l.With(alu.And, x, signBit(x)-1) }
	infinity := func(x *ir.Value) uint64 { return clstd.FromFloat(math.Inf(1), int(x.Bits)) }
	ordered := func(x, y *ir.Value) *ir.Value {
		return l.Binary(alu.And, l.Binary(alu.FEqual, x, x), l.Binary(alu.FEqual, y, y))
	}
	differ := func(x, y *ir.Value) *ir.Value {
		return l.Binary(alu.Or, l.Binary(alu.FLess, x, y), l.Binary(alu.FLess, y, x))
	}
	var op func(x, y *ir.Value) *ir.Value
	switch v.Op {
	case spirv.OpFNegate:
		op = func(x, _ *ir.Value) *ir.Value { return l.With(alu.Xor, x, signBit(x)) }
	case spirv.OpFMod:
		op = func(x, y *ir.Value) *ir.Value {
			rest := l.function(spirv.StdFmod, x.Bits, x, y)
			return l.Select(l.signDiffers(rest, y, magnitude(rest)), l.Binary(alu.FAdd, rest, y), rest)
		}
	case spirv.OpIsNan:
		op = func(x, _ *ir.Value) *ir.Value { return l.Not(l.Binary(alu.FEqual, x, x)) }
	case spirv.OpIsInf:
		op = func(x, _ *ir.Value) *ir.Value { return l.With(alu.Equal, magnitude(x), infinity(x)) }
	case spirv.OpIsFinite:
		op = func(x, _ *ir.Value) *ir.Value { return l.With(alu.ULess, magnitude(x), infinity(x)) }
	case spirv.OpIsNormal:
		op = func(x, _ *ir.Value) *ir.Value {
			smallest := infinity(x) & -infinity(x)
			return l.With(alu.ULess, l.With(alu.Sub, magnitude(x), smallest), infinity(x)-smallest)
		}
	case spirv.OpSignBitSet:
		op = func(x, _ *ir.Value) *ir.Value { return l.With(alu.SLess, x, 0) }
	case spirv.OpOrdered:
		op = ordered
	case spirv.OpUnordered:
		op = func(x, y *ir.Value) *ir.Value { return l.Not(ordered(x, y)) }
	case spirv.OpFOrdNotEqual, spirv.OpLessOrGreater:
		op = differ
	case spirv.OpFUnordEqual:
		op = func(x, y *ir.Value) *ir.Value { return l.Not(differ(x, y)) }
	default:
		return nil
	}
	return func(x []*ir.Value, _ uint8) *ir.Value { return op(x[0], x[len(x)-1]) }
}

// signDiffers returns whether a remainder is non-zero and has the opposite sign to its
// divisor.
func (l *lowerer) signDiffers(rest, divisor, magnitude *ir.Value) *ir.Value {
	return l.Binary(alu.And, l.With(alu.NotEqual, magnitude, 0), l.With(alu.SLess, l.Binary(alu.Xor, rest, divisor), 0))
}

func (l *lowerer) integer(v *spirv.Value) scalarOp {
	switch v.Op {
	case spirv.OpNot, spirv.OpLogicalNot:
		return func(x []*ir.Value, _ uint8) *ir.Value { return l.Not(x[0]) }
	case spirv.OpSNegate:
		return func(x []*ir.Value, width uint8) *ir.Value { return l.Binary(alu.Sub, l.Const(width, 0), x[0]) }
	case spirv.OpSMod:
		return func(x []*ir.Value, width uint8) *ir.Value {
			rest := l.Apply(alu.Op{Code: alu.SRem, Bits: width, Hazard: hazardOf(v, alu.SRem)}, width, x[0], x[1])
			return l.Select(l.signDiffers(rest, x[1], rest), l.Binary(alu.Add, rest, x[1]), rest)
		}
	case spirv.OpIMul32x16INTEL, spirv.OpUMul32x16INTEL:
		return func(x []*ir.Value, width uint8) *ir.Value {
			return l.Binary(alu.Mul, x[0], l.Resize(l.Resize(x[1], 16, false), width, v.Op == spirv.OpIMul32x16INTEL))
		}
	case spirv.OpBitReverse:
		return l.reverseBits
	case spirv.OpBitFieldUExtract, spirv.OpBitFieldSExtract:
		return func(x []*ir.Value, width uint8) *ir.Value {
			return l.apply(func(x, offset, count uint64) uint64 {
				x = x >> offset & alu.Mask(uint8(count))
				if v.Op == spirv.OpBitFieldSExtract {
					return uint64(alu.Signed(x, uint8(count))) & alu.Mask(width)
				}
				return x
			}, width, x...)
		}
	case spirv.OpBitFieldInsert:
		return func(x []*ir.Value, width uint8) *ir.Value {
			field := l.apply(func(offset, count, _ uint64) uint64 { return alu.Mask(uint8(count)) << offset & alu.Mask(width) }, width, x[2], x[3])
			return l.blend(x[0], l.Binary(alu.ShiftLeft, x[1], x[2]), field)
		}
	}
	return nil
}

func (l *lowerer) reverseBits(x []*ir.Value, width uint8) *ir.Value {
	return l.Apply(alu.OfBits.Op(width), width, x[0])
}

// blend takes the bits of y where mask is set, and those of x elsewhere.
func (l *lowerer) blend(x, y, mask *ir.Value) *ir.Value {
	return l.Binary(alu.Or, l.Binary(alu.And, x, l.Not(mask)), l.Binary(alu.And, y, mask))
}

func (l *lowerer) fold(code alu.Code, parts []*ir.Value) *ir.Value {
	total := parts[0]
	for _, part := range parts[1:] {
		total = l.Binary(code, total, part)
	}
	return total
}

func (l *lowerer) acrossComponents(v *spirv.Value) (result value, ok bool) {
	switch v.Op {
	case spirv.OpAny:
		return one(l.fold(alu.Or, l.parts(v.Args[0]))), true
	case spirv.OpAll:
		return one(l.fold(alu.And, l.parts(v.Args[0]))), true
	case spirv.OpDot:
		x, y := l.parts(v.Args[0]), l.parts(v.Args[1])
		products := l.build(v.Args[0].Type, func(i int, _ uint8) *ir.Value { return l.Binary(alu.FMul, x[i], y[i]) })
		return one(l.fold(alu.FAdd, products.parts)), true
	case spirv.OpSDot, spirv.OpUDot, spirv.OpSUDot, spirv.OpSDotAccSat, spirv.OpUDotAccSat, spirv.OpSUDotAccSat:
		return one(l.integerDot(v)), true
	case spirv.OpIAddCarry, spirv.OpISubBorrow, spirv.OpUMulExtended, spirv.OpSMulExtended:
		return l.pairwise(v, func(x, y *ir.Value) [2]*ir.Value { return l.extended(v.Op, x, y) }), true
	}
	return value{}, false
}

// pairwise builds a struct of two results from the same component of two operands.
func (l *lowerer) pairwise(v *spirv.Value, pair func(x, y *ir.Value) [2]*ir.Value) value {
	x, y := l.parts(v.Args[0]), l.parts(v.Args[1])
	return l.build(v.Type, func(i int, width uint8) *ir.Value {
		return l.Resize(pair(x[i%len(x)], y[i%len(x)])[i/len(x)], width, false)
	})
}

// extended returns the low and the high half of a result.
func (l *lowerer) extended(op spirv.Op, x, y *ir.Value) [2]*ir.Value {
	switch op {
	case spirv.OpIAddCarry:
		sum := l.Binary(alu.Add, x, y)
		return [2]*ir.Value{sum, l.Binary(alu.ULess, sum, x)}
	case spirv.OpISubBorrow:
		return [2]*ir.Value{l.Binary(alu.Sub, x, y), l.Binary(alu.ULess, x, y)}
	case spirv.OpUMulExtended:
		return [2]*ir.Value{l.Binary(alu.Mul, x, y), l.function(spirv.StdUMulHi, x.Bits, x, y)}
	}
	return [2]*ir.Value{l.Binary(alu.Mul, x, y), l.function(spirv.StdSMulHi, x.Bits, x, y)}
}

func (l *lowerer) integerDot(v *spirv.Value) *ir.Value {
	width, signed := uint8(v.Type.Bits), v.Op != spirv.OpUDot && v.Op != spirv.OpUDotAccSat
	component := func(operand, i int, signed bool) *ir.Value {
		parts := l.parts(v.Args[operand])
		if len(parts) == 1 { // four bytes, packed
			return l.Resize(l.Extract(parts[0], uint8(8*i), 8), width, signed)
		}
		return l.Resize(parts[i], width, signed)
	}
	n, sum := v.Args[0].Type.Scalars, l.Const(width, 0)
	if n == 1 {
		n = 4
	}
	for i := range n {
		sum = l.Binary(alu.Add, sum, l.Binary(alu.Mul, component(0, i, signed), component(1, i, v.Op == spirv.OpSDot || v.Op == spirv.OpSDotAccSat)))
	}
	switch {
	case len(v.Args) == 2:
		return sum
	case signed:
		return l.function(spirv.StdSAddSat, width, sum, l.scalar(v.Args[2]))
	}
	return l.function(spirv.StdUAddSat, width, sum, l.scalar(v.Args[2]))
}
