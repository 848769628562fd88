package lower

import (
	"strings"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// intrinsicAliases are the intrinsics that mean the same as a function of OpenCL.std.
var intrinsicAliases = map[string]spirv.Std{
	"uadd.sat": spirv.StdUAddSat, "sadd.sat": spirv.StdSAddSat, "usub.sat": spirv.StdUSubSat, "ssub.sat": spirv.StdSSubSat,
	"umin": spirv.StdUMin, "umax": spirv.StdUMax, "smin": spirv.StdSMin, "smax": spirv.StdSMax,
	"abs": spirv.StdSAbs, "ctpop": spirv.StdPopcount, "ctlz": spirv.StdClz, "cttz": spirv.StdCtz,
	"fmuladd": spirv.StdMad, "fma": spirv.StdFma, "minnum": spirv.StdFmin, "maxnum": spirv.StdFmax,
	"fabs": spirv.StdFabs, "sqrt": spirv.StdSqrt, "copysign": spirv.StdCopysign,
}

var vectorReductions = map[string]alu.Code{
	"add": alu.Add, "mul": alu.Mul, "and": alu.And, "or": alu.Or, "xor": alu.Xor,
	"umin": alu.UMin, "umax": alu.UMax, "smin": alu.SMin, "smax": alu.SMax,
}

// intrinsic translates the LLVM intrinsics that translators leave as imports.
func (l *lowerer) intrinsic(v *spirv.Value) value {
	// The name ends with a type, as in llvm.umin.v4i32.
	name := v.Callee.Name
	name = strings.TrimPrefix(name[:max(0, strings.LastIndexByte(name, '.'))], "llvm.")
	if code, ok := vectorReductions[strings.TrimPrefix(name, "vector.reduce.")]; ok && strings.HasPrefix(name, "vector.") {
		return one(l.fold(code, l.parts(v.Args[0])))
	}
	if operation, ok := strings.CutSuffix(name, ".with.overflow"); ok {
		return l.pairwise(v, func(x, y *ir.Value) [2]*ir.Value { return l.overflowing(operation, x, y) })
	}
	op := l.scalarIntrinsic(name)
	if op == nil {
		l.unsupported("the built-in function %s is not supported", spirv.Demangle(v.Callee.Name))
	}
	return l.componentwise(v, op)
}

func (l *lowerer) scalarIntrinsic(name string) scalarOp {
	if std, ok := intrinsicAliases[name]; ok {
		return func(x []*ir.Value, width uint8) *ir.Value { return l.function(std, width, x...) }
	}
	switch name {
	case "bitreverse":
		return l.reverseBits
	case "bswap":
		return func(x []*ir.Value, width uint8) *ir.Value { return l.Apply(alu.OfBytes.Op(width), width, x[0]) }
	case "fshl", "fshr":
		return func(x []*ir.Value, width uint8) *ir.Value {
			return l.Apply(alu.Funnel(name == "fshr").Op(width), width, x...)
		}
	}
	return nil
}

// overflowing returns the result of an operation such as "sadd", and whether it has wrapped round.
func (l *lowerer) overflowing(operation string, x, y *ir.Value) [2]*ir.Value {
	differ := func(a, b *ir.Value) *ir.Value { return l.With(alu.SLess, l.Binary(alu.Xor, a, b), 0) } // in sign
	switch operation {
	case "uadd":
		return l.extended(spirv.OpIAddCarry, x, y)
	case "usub":
		return l.extended(spirv.OpISubBorrow, x, y)
	case "sadd":
		sum := l.Binary(alu.Add, x, y)
		return [2]*ir.Value{sum, l.Binary(alu.And, differ(sum, x), differ(sum, y))}
	case "ssub":
		difference := l.Binary(alu.Sub, x, y)
		return [2]*ir.Value{difference, l.Binary(alu.And, differ(x, y), differ(difference, x))}
	case "umul":
		product := l.extended(spirv.OpUMulExtended, x, y)
		return [2]*ir.Value{product[0], l.With(alu.NotEqual, product[1], 0)}
	case "smul":
		product := l.extended(spirv.OpSMulExtended, x, y)
		return [2]*ir.Value{product[0], l.Binary(alu.NotEqual, product[1], l.With(alu.ShiftRightSigned, product[0], uint64(x.Bits-1)))}
	}
	l.unsupported("the built-in function llvm.%s.with.overflow is not supported", operation)
	return [2]*ir.Value{}
}
