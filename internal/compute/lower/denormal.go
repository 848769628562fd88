package lower

import (
	"math"
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// flusher is the state for a kernel that flushes denormals to zero. Flushing is done by
// extra instructions around each computation, so other kernels pay nothing for it.
type flusher struct {
	widths []int // of the floats that are flushed
	// operands holds the flushed operands of the instruction that is being translated.
	operands map[*spirv.Value]value
	// flushed holds the scalars that cannot be denormal, because they come from a flush.
	flushed map[*ir.Value]bool
}

func newFlusher(k *spirv.Kernel) flusher {
	widths := slices.DeleteFunc([]int{16, 32, 64}, func(bits int) bool { return !k.FlushesDenormals(bits) })
	return flusher{widths: widths, flushed: map[*ir.Value]bool{}}
}

// flushing translates an instruction, and flushes its operands and result where the kernel asks for that.
func (l *lowerer) flushing(v *spirv.Value) value {
	if len(l.flusher.widths) == 0 || !computesWithFloats(v) {
		return l.instruction(v)
	}
	operands := map[*spirv.Value]value{}
	for _, arg := range v.Args {
		operands[arg] = l.flush(l.value(arg), arg.Type)
	}
	l.flusher.operands = operands
	result := l.instruction(v)
	l.flusher.operands = nil
	return l.flush(result, v.Type)
}

// computesWithFloats reports whether an instruction may treat its operands as numbers.
// One that only moves bits or changes a sign leaves a denormal as it is, as on a GPU,
// and so does one that reads or writes an image.
func computesWithFloats(v *spirv.Value) bool {
	switch v.Op {
	case spirv.OpFAdd, spirv.OpFSub, spirv.OpFMul, spirv.OpFDiv, spirv.OpFRem, spirv.OpFMod, spirv.OpFmaKHR,
		spirv.OpVectorTimesScalar, spirv.OpDot, spirv.OpFConvert, spirv.OpConvertFToS, spirv.OpConvertFToU, spirv.OpLessOrGreater,
		spirv.OpGroupFAdd, spirv.OpGroupFMulKHR, spirv.OpGroupFMin, spirv.OpGroupFMax,
		spirv.OpGroupNonUniformFAdd, spirv.OpGroupNonUniformFMul, spirv.OpGroupNonUniformFMin, spirv.OpGroupNonUniformFMax:
		return true
	case spirv.OpFunctionCall:
		return len(v.Callee.Blocks) == 0 // an intrinsic, such as llvm.fmuladd
	case spirv.OpExtInst:
		switch v.Std {
		case spirv.StdFabs, spirv.StdCopysign, spirv.StdNextafter, spirv.StdSelect, spirv.StdBitselect,
			spirv.StdShuffle, spirv.StdShuffle2, spirv.StdPrintf:
			return false
		}
		return v.Std < spirv.StdVloadn || v.Std > spirv.StdVstoreaHalfnR
	}
	return v.Op >= spirv.OpFOrdEqual && v.Op <= spirv.OpFUnordGreaterThanEqual
}

// flush replaces each denormal in a value of some type by the zero of its sign.
func (l *lowerer) flush(v value, t *spirv.Type) value {
	scalar := t.Scalar()
	if scalar.Kind != spirv.KindFloat || !slices.Contains(l.flusher.widths, scalar.Bits) {
		return v
	}
	exponent := clstd.FromFloat(math.Inf(1), scalar.Bits)
	return l.build(t, func(i int, _ uint8) *ir.Value {
		x := v.parts[i]
		if !l.flusher.flushed[x] {
			tiny := l.With(alu.Equal, l.With(alu.And, x, exponent), 0)
			x = l.Select(tiny, l.With(alu.And, x, signBit(x)), x)
			l.flusher.flushed[x] = true
		}
		return x
	})
}
