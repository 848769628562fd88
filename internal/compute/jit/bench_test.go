package jit_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/jit"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// BenchmarkRow times a routine of one operation on rows of 256 lanes.
func BenchmarkRow(b *testing.B) {
	if !jit.Available() {
		b.Skip(unavailable)
	}
	const lanes, row = 256, 264
	for _, bits := range []uint8{32, 64} {
		ops := []alu.Op{{Code: alu.FMul, Bits: bits}, {Code: alu.FDiv, Bits: bits}, {Code: alu.SDiv, Bits: bits}}
		for _, std := range []spirv.Std{spirv.StdSqrt, spirv.StdRsqrt, spirv.StdExp, spirv.StdLog, spirv.StdPow, spirv.StdSin} {
			ops = append(ops, alu.Op{Code: alu.Call, Bits: bits, Callee: std})
		}
		for _, op := range ops {
			var code jit.Code
			builder, at := code.Begin(), func(i uint32) alu.Slot { return alu.Slot{At: i * row, Mask: math.MaxUint32} }
			builder.Store(at(2), builder.Apply(op, bits, builder.Load(at(0), bits), builder.Load(at(1), bits)))
			routine, file := code.Add(builder), jit.Aligned(3*row)
			require.NoError(b, code.Seal())
			for i := range file {
				file[i] = clstd.FromFloat(1+float64(i)/row, int(bits))
			}
			frame := code.NewFrame(file)
			frame.Active, frame.Left = &slices.Repeat([]uint64{math.MaxUint64}, lanes/64)[0], &make([]uint64, lanes/64)[0]
			b.Run(fmt.Sprint(op.Code, op.Callee, bits), func(b *testing.B) {
				for b.Loop() {
					frame.Run(routine, 0, lanes-1, jit.Done)
				}
			})
		}
	}
}
