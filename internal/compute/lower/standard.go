package lower

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// standard translates an instruction of OpenCL.std.
func (l *lowerer) standard(v *spirv.Value) value {
	first := v.Args[0].Type
	switch std := v.Std; {
	case std == spirv.StdPrefetch:
		return value{}
	case std == spirv.StdPrintf:
		return l.printf(v)
	case std == spirv.StdShuffle || std == spirv.StdShuffle2:
		return l.shuffle(v)
	case std >= spirv.StdVloadn && std <= spirv.StdVstoreaHalfnR:
		return l.vectorAccess(v)
	case std == spirv.StdSelect:
		return l.componentwise(v, func(x []*ir.Value, _ uint8) *ir.Value {
			if v.Type.Kind == spirv.KindVector {
				return l.Select(l.With(alu.SLess, x[2], 0), x[1], x[0])
			}
			return l.Select(l.With(alu.NotEqual, x[2], 0), x[1], x[0])
		})
	}
	l.mustRoundToNearest(v)
	if f := clstd.Split(v.Std, first.Scalar().Bits); f != nil {
		return l.split(v, f)
	}
	if f := clstd.Geometric(v.Std, first.Scalar().Bits, first.Components()); f != nil {
		args := l.parts(v.Args[0])
		if len(v.Args) > 1 {
			args = slices.Concat(args, l.parts(v.Args[1])[:len(args)])
		}
		if v.Type.Scalars != first.Scalars && (v.Type.Scalars != 1 || v.Std == spirv.StdCross || v.Std == spirv.StdNormalize || v.Std == spirv.StdFastNormalize) {
			l.unsupported("%s has a result of the wrong length", v.Std)
		}
		g := ir.Geometry{Op: v.Std, Func: f, Components: first.Scalars, Results: v.Type.Scalars, Used: first.Scalars}
		if v.Std == spirv.StdCross {
			g.Used = 3
		}
		return value{parts: l.Call(g, g.Results, uint8(v.Type.Scalar().Bits), slices.Clone(args)...)}
	}
	return l.componentwise(v, func(x []*ir.Value, bits uint8) *ir.Value { return l.function(v.Std, bits, x...) })
}

// function applies a componentwise function of OpenCL.std. The commonest have their own ALU
// loops, and bitselect becomes masks so that undefined bits are tracked exactly.
func (l *lowerer) function(std spirv.Std, bits uint8, x ...*ir.Value) *ir.Value {
	operandBits := x[0].Bits
	switch std {
	case spirv.StdSMin:
		return l.Binary(alu.SMin, x[0], x[1])
	case spirv.StdSMax:
		return l.Binary(alu.SMax, x[0], x[1])
	case spirv.StdUMin:
		return l.Binary(alu.UMin, x[0], x[1])
	case spirv.StdUMax:
		return l.Binary(alu.UMax, x[0], x[1])
	case spirv.StdBitselect:
		return l.blend(x[0], x[1], x[2])
	case spirv.StdMad, spirv.StdFma:
		if bits == 32 {
			return l.Apply(alu.Op{Code: alu.FMA32, Bits: bits}, bits, x[0], x[1], x[2])
		}
	case spirv.StdNan:
		operandBits = bits
	}
	f := clstd.Componentwise(std, int(operandBits))
	if f == nil {
		l.unsupported("%s is not supported on scalars of %d bits", std, operandBits)
	}
	return l.Apply(alu.Op{Code: alu.Call, Bits: operandBits, Func: f, Callee: std}, bits, x[:min(len(x), 3)]...)
}

// split translates a function that stores a second result through its last operand.
func (l *lowerer) split(v *spirv.Value, f clstd.SplitFunc) value {
	pointer := v.Args[len(v.Args)-1]
	x, y := l.parts(v.Args[0]), l.parts(v.Args[len(v.Args)-2])
	storedBits := x[0].Bits
	if v.Std == spirv.StdFrexp || v.Std == spirv.StdLgammaR || v.Std == spirv.StdRemquo {
		storedBits = 32
	}
	first := alu.Op{Code: alu.Call, Bits: x[0].Bits, Func: func(x, y, _ uint64) uint64 { first, _ := f(x, y); return first }}
	second := alu.Op{Code: alu.Call, Bits: x[0].Bits, Func: func(x, y, _ uint64) uint64 { _, second := f(x, y); return second }}
	if v.Std == spirv.StdSincos {
		first.Callee, second.Callee = spirv.StdSin, spirv.StdCos
	}
	stored := make([]*ir.Value, len(x))
	for i := range stored {
		stored[i] = l.Apply(second, storedBits, x[i], y[i])
	}
	l.storeRun(l.dereference(l.value(pointer)), stored, uint64(storedBits/8))
	return l.build(v.Type, func(i int, bits uint8) *ir.Value { return l.Apply(first, bits, x[i], y[i]) })
}

// runType returns the type of n scalars with nothing between them.
func runType(bits uint8, n int) *spirv.Type {
	element := &spirv.Type{Kind: spirv.KindInt, Bits: int(bits), Size: int(bits+7) / 8, Scalars: 1}
	return &spirv.Type{Kind: spirv.KindVector, Elem: element, Len: n, Scalars: n}
}

func (l *lowerer) storeRun(address *ir.Value, parts []*ir.Value, align uint64) {
	l.store(one(address), runType(parts[0].Bits, len(parts)), parts, ir.Access{Align: align, MustBeDefined: true})
}

// vectorAccess translates the forms of vload and vstore.
func (l *lowerer) vectorAccess(v *spirv.Value) value {
	t, operands := v.Type, v.Args
	if t.Kind == spirv.KindVoid {
		t, operands = v.Args[0].Type, v.Args[1:]
	}
	n, bits, half := t.Components(), uint8(t.Scalar().Bits), v.Std > spirv.StdVstoren
	conversion := clstd.Conversion{Op: spirv.OpFConvert, From: 16, To: int(bits)}
	if half {
		bits = 16
	}
	stride, align := uint64(n)*uint64(bits/8), uint64(bits/8)
	if v.Std >= spirv.StdVloadaHalfn {
		if n == 3 {
			stride += align
		}
		align = stride
	}
	address := l.Offset(l.scalar(operands[1]), l.Resize(l.scalar(operands[0]), 64, false), stride)
	converted := func(parts []*ir.Value) []*ir.Value {
		if !half {
			return parts
		}
		return l.build(t, func(i int, _ uint8) *ir.Value { return l.convert(conversion, parts[i]) }).parts
	}
	if v.Type.Kind != spirv.KindVoid {
		return value{parts: converted(l.load(one(address), runType(bits, n), ir.Access{Align: align}).parts)}
	}
	conversion.From, conversion.To = conversion.To, 16
	if len(v.Literals) > 0 {
		conversion.Rounding = clstd.RoundingOf(v.Literals[0])
	}
	l.storeRun(address, converted(l.parts(v.Args[0])), align)
	return value{}
}

func (l *lowerer) shuffle(v *spirv.Value) value {
	sources, masks := l.parts(v.Args[0]), l.parts(v.Args[len(v.Args)-1])
	if v.Std == spirv.StdShuffle2 {
		sources = slices.Concat(sources, l.parts(v.Args[1]))
	}
	return l.build(v.Type, func(i int, _ uint8) *ir.Value {
		return l.pick(sources, l.With(alu.URem, masks[i], uint64(len(sources))), sources[0])
	})
}

func (l *lowerer) printf(v *spirv.Value) value {
	args, shapes := []*ir.Value{l.scalar(v.Args[0])}, ir.Print{}
	for _, arg := range v.Args[1:] {
		t := arg.Type.Scalar()
		if !t.IsScalar() {
			l.unsupported("printf cannot print a %s", t)
		}
		args = append(args, l.parts(arg)...)
		shapes = append(shapes, clstd.Arg{Bits: t.Bits, Float: t.Kind == spirv.KindFloat, Components: make([]uint64, arg.Type.Scalars)})
	}
	l.Emit(ir.Call, 0, shapes, args...)
	return one(l.Const(uint8(v.Type.Bits), 0))
}
