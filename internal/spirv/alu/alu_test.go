package alu_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/clstd"
	"github.com/urmock/urmock/internal/spirv/alu"
)

// A bit that is said to be defined must not depend on the undefined ones.
func TestUndefinedBitsCoverEveryOutcome(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for code := alu.Add; code <= alu.Select; code++ {
			op, bits := alu.Op{Code: code, Bits: 16}, uint8(16)
			switch code {
			case alu.SignExtend, alu.SToF32, alu.Concat:
				op.Imm, bits = 32, 64
			case alu.Offset:
				op.Imm, bits = 12, 64
			case alu.Extract:
				op.Imm = 3
			}
			var operands [3]alu.Operand
			var flipped [3]uint64
			for i := range operands {
				limit := alu.Mask(16)
				if code == alu.Select && i == 0 {
					limit = 1
				}
				word := rapid.Uint64Range(0, limit)
				operands[i] = alu.Operand{Value: word.Draw(t, "value"), Undefined: word.Draw(t, "undefined")}
				flipped[i] = operands[i].Value ^ operands[i].Undefined&word.Draw(t, "flips")
			}
			undefined, _ := op.Undefined(operands[0], operands[1], operands[2], bits)
			changed := op.Eval(operands[0].Value, operands[1].Value, operands[2].Value) ^ op.Eval(flipped[0], flipped[1], flipped[2])
			require.Zero(t, changed&^undefined, "code %d", code)
		}
	})
}

func TestFusedMultiplyAddRoundsOnce(t *testing.T) {
	bits := func(x float32) []uint64 { return []uint64{uint64(math.Float32bits(x))} }
	for _, c := range [][3]float32{
		{1 + 0x1p-12, 1 + 0x1p-12, 0x1p-60},               // just above a tie
		{0x1.000002p-75, 0x1.fffffcp-76, 0x1.000004p-127}, // just below one, among subnormals
		{3, 5, -15},
	} {
		got := bits(0)
		alu.Op{Code: alu.FMA32}.Routine().Ternary(got, bits(c[0]), bits(c[1]), bits(c[2]))
		require.Equal(t, bits(clstd.FMA32(c[0], c[1], c[2])), got, c)
	}
}
