package alu_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/clstd"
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
			routine := op.Routine()
			undefined, _ := routine.Undefined(operands[0], operands[1], operands[2], bits)
			changed := op.Eval(operands[0].Value, operands[1].Value, operands[2].Value) ^ op.Eval(flipped[0], flipped[1], flipped[2])
			require.Zero(t, changed&^undefined, "code %d", code)

			steering := routine.Steering()
			if steering == alu.ByBoth {
				continue
			}
			others := [3]alu.Operand{}
			for i := range others {
				others[i] = alu.Operand{Value: rapid.Uint64Range(0, alu.Mask(16)).Draw(t, "other"), Undefined: operands[i].Undefined}
			}
			if i := steering - alu.ByFirst; steering != alu.ByNeither {
				operands[i].Undefined = 0
				others[i] = operands[i]
			}
			undefined, _ = routine.Undefined(operands[0], operands[1], operands[2], bits)
			otherwise, _ := routine.Undefined(others[0], others[1], others[2], bits)
			require.Equal(t, undefined, otherwise, "code %d is steered by another operand", code)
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

func TestStepsAgreeWithLoops(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bits := rapid.SampledFrom([]uint8{16, 32, 64}).Draw(t, "bits")
		word := rapid.Uint64Range(0, alu.Mask(bits)>>2) // no NaN, whose payload may differ
		x, y, z := word.Draw(t, "x"), word.Draw(t, "y"), word.Draw(t, "z")
		moved := uint32(rapid.IntRange(0, 1).Draw(t, "moved"))
		for code := range alu.Call {
			op, want := alu.Op{Code: code, Bits: bits, Imm: 3}, []uint64{0}
			if r := op.Routine(); r.Binary != nil {
				r.Binary(want, []uint64{x}, []uint64{y})
			} else {
				r.Ternary(want, []uint64{x}, []uint64{y}, []uint64{z})
			}
			steps := alu.Append(nil, alu.Move(alu.Slot{At: moved}, alu.Slot{At: moved}))
			steps = alu.Append(steps, op.Step(alu.Slot{At: 3, Mask: 1}, alu.Slot{}, alu.Slot{At: 1}, alu.Slot{At: 2}))
			thread := alu.Thread{File: []uint64{x, y, z, 0, 0}, Steps: alu.Append(steps, alu.Step{}), Lane: 1}
			require.Equal(t, 2, thread.Run(0))
			require.Equal(t, want[0], thread.File[4], "code %d", code)
		}
	})
}

func TestLoopsAgreeWithSingleValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bits, n := rapid.SampledFrom([]uint8{16, 32, 64}).Draw(t, "bits"), rapid.IntRange(1, 11).Draw(t, "lanes")
		row := rapid.SliceOfN(rapid.Uint64Range(0, alu.Mask(bits)>>2), n, n)
		x, y, got := row.Draw(t, "x"), row.Draw(t, "y"), make([]uint64, n)
		if rapid.Bool().Draw(t, "uniform") {
			y = y[:1]
		}
		for code := range alu.Select {
			op := alu.Op{Code: code, Bits: bits, Imm: 3}
			op.Routine().Binary(got, x, y)
			for i := range got {
				require.Equal(t, op.Eval(x[i], y[i%len(y)], 0), got[i], "code %d, lane %d", code, i)
			}
		}
	})
}
