package jit_test

import (
	"flag"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/jit"
	"github.com/urmock/urmock/internal/compute/spirv"
)

var rounds = flag.Int("rounds", 20, "how many rows of operands to try for each form of each operation")

// draw returns an integer or a float, and often one at an edge of either.
func draw(r *rand.Rand, width uint8) uint64 {
	x, nudge := r.Uint64(), r.Uint64N(3)-1
	float := func(x float64) uint64 {
		if width != 16 && width != 32 && width != 64 {
			return uint64(int64(x))
		}
		return clstd.FromFloat(math.Copysign(x, r.NormFloat64()), int(width))
	}
	switch r.IntN(9) {
	case 0:
		x = 1<<r.IntN(int(width)+1) + nudge
	case 1:
		x = r.Uint64N(140) - 70
	case 2:
		x >>= r.IntN(64)
	case 3:
		edges := []float64{0, 0.125, 0.5, 1, 2, 22, 88.7228, 103.97, 700, 709.78, 745.13, 750, math.Pi / 4, math.Pi, 65520, math.Inf(1), math.NaN()}
		x = float(edges[r.IntN(len(edges))]) + nudge
	case 4:
		x = float(math.Ldexp(1, r.IntN(140)-70)) + nudge
	case 5:
		x = float(float64(r.IntN(600)) / 2)
	case 6, 7:
		x = float(math.Ldexp(r.Float64(), r.IntN(14)-6))
	}
	return x & alu.Mask(width)
}

// twoNaNsMeet reports whether an instruction has a choice of NaNs to return, which then depends
// on the order in which Go's compiler happens to put its operands.
func twoNaNsMeet(op alu.Op, x [3]uint64) bool {
	value := func(i int) float64 { return clstd.ToFloat(x[i], int(op.Bits)) }
	switch op.Code {
	case alu.FAdd, alu.FMul:
		return math.IsNaN(value(0)) && math.IsNaN(value(1))
	case alu.FMA32:
		return math.IsNaN(value(0)) && math.IsNaN(value(1)) || math.IsNaN(value(0)*value(1)) && math.IsNaN(value(2))
	}
	return false
}

// kind says what an operand is to a routine.
type kind uint8

const (
	varying kind = iota
	uniform
	constant
)

// form is a way to compile an operation.
type form struct {
	operands [3]kind
	lone     bool
}

var forms = []form{
	{},
	{lone: true},
	{operands: [3]kind{uniform, uniform, uniform}},
	{operands: [3]kind{0: uniform}},
	{operands: [3]kind{1: uniform}},
	{operands: [3]kind{1: constant}},
	{operands: [3]kind{1: constant, 2: constant}},
}

// trial compares the machine code for an operation with its definition.
type trial struct {
	*rand.Rand
	op     alu.Op
	result uint8
	widths []uint8
	done   int // how many results it has compared
}

// agrees tries every form of an operation, and reports whether there is machine code for it.
func agrees(t *testing.T, op alu.Op, result uint8, widths ...uint8) bool {
	c := trial{Rand: rand.New(rand.NewPCG(uint64(op.Code), uint64(result))), op: op, result: result, widths: widths}
	for _, f := range forms {
		if !c.try(t, f) {
			return false
		}
	}
	assert.Greater(t, c.done, *rounds, "%v declines nearly everything", c)
	return true
}

func (c trial) String() string {
	return fmt.Sprintf("%v %v from %d to %d bits", c.op.Code, c.op.Callee, c.widths, c.result)
}

func (c *trial) try(t *testing.T, f form) (compiled bool) {
	b := newBench(t, 4)
	b.lone = f.lone
	builder, slots, args := b.begin(), make([]alu.Slot, len(c.widths)), make([]*jit.Value, len(c.widths))
	for i, width := range c.widths {
		slots[i] = slot(i, f.operands[i] == varying)
		args[i] = builder.Load(slots[i], width)
		if f.operands[i] == constant {
			*b.at(slots[i], 0) = draw(c.Rand, width)
			args[i] = builder.Const(width, *b.at(slots[i], 0))
		}
	}
	v, out := builder.Apply(c.op, c.result, args...), slot(3, true)
	if v == nil {
		return false
	}
	builder.Store(out, v)
	routine, definition := b.add(builder), c.op.Routine()
	b.seal(t)
	// Each lane runs alone, since one that is declined takes its whole chunk with it. The others
	// keep their earlier operands.
	for n := range *rounds * lanes {
		lane, x := n%lanes, [3]uint64{2: definition.Constant}
		for i, s := range slots {
			if f.operands[i] != constant {
				*b.at(s, lane) = draw(c.Rand, c.widths[i])
			}
			x[i] = *b.at(s, lane)
		}
		if b.run(routine, 1<<lane) == 0 {
			continue
		}
		c.done++
		got, want := *b.at(out, lane), definition.Once(x[0], x[1], x[2])
		if h := c.op.Hazard; h != nil && h.Suspects(x[h.Operand]) {
			t.Fatalf("%v ignores its hazard for %#x", c, x)
		}
		if got != want && (!twoNaNsMeet(c.op, x) || !math.IsNaN(clstd.ToFloat(got, int(c.result)))) {
			t.Fatalf("%v of %#x, as %v, is %#x and not %#x", c, x, f, got, want)
		}
	}
	return true
}

var (
	widths      = []uint8{1, 8, 16, 24, 32, 48, 64}
	floatWidths = []uint8{16, 32, 64}
)

func TestBasicOperationsAgreeWithTheirDefinitions(t *testing.T) {
	t.Parallel()
	check := func(op alu.Op, result uint8, widths ...uint8) { require.True(t, agrees(t, op, result, widths...), op) }
	check(alu.Op{Code: alu.FMA32, Bits: 32}, 32, 32, 32, 32)
	for _, scale := range []uint64{1, 8, 12, 1<<40 + 1} {
		check(alu.Op{Code: alu.Offset, Bits: 64, Imm: scale}, 64, 64, 64)
	}
	for _, width := range widths {
		for code := range alu.Offset {
			floating := code >= alu.FAdd && code <= alu.FEqual || code >= alu.FSub
			op, result := alu.Op{Code: code, Bits: width}, width
			if code.Compares() {
				result = 1
			}
			if !floating || slices.Contains(floatWidths, width) {
				check(op, result, width, width)
			}
			op.Hazard = alu.IntegerHazard(code, width)
			if op.Hazard != nil && width > 1 {
				check(op, result, width, width)
			}
		}
		check(alu.Op{Code: alu.Select, Bits: width}, width, 1, width, width)
		check(alu.Op{Code: alu.SToF32, Bits: width}, 32, width)
		check(alu.Op{Code: alu.SToF32, Bits: 64}, 32, width)
		for _, other := range widths {
			check(alu.Op{Code: alu.ShiftLeft, Bits: width}, width, width, other)
			check(alu.Op{Code: alu.ShiftRightSigned, Bits: width, Hazard: alu.IntegerHazard(alu.ShiftLeft, width)}, width, width, other)
			if width < other {
				check(alu.Op{Code: alu.ZeroExtend, Bits: width}, other, width)
				check(alu.Op{Code: alu.SignExtend, Bits: width, Imm: uint64(other)}, other, width)
				check(alu.Op{Code: alu.Extract, Bits: width}, width, other)
				check(alu.Op{Code: alu.Extract, Bits: width, Imm: uint64(other - width)}, width, other)
				check(alu.Op{Code: alu.Concat, Bits: other, Imm: uint64(width)}, other, width, other-width)
			}
		}
		if bits.OnesCount8(width) == 1 {
			check(alu.OfBits.Op(width), width, width)
			check(alu.OfBytes.Op(max(8, width)), max(8, width), max(8, width))
			check(alu.Funnel(false).Op(width), width, width, width, width)
			check(alu.Funnel(true).Op(width), width, width, width, width)
		}
	}
}

func TestStandardFunctionsAgreeWithTheirDefinitions(t *testing.T) {
	t.Parallel()
	compiled := 0
	for std := range spirv.Std(256) {
		for _, width := range []uint8{8, 16, 32, 64} {
			op, operands := alu.Op{Code: alu.Call, Bits: width, Func: clstd.Componentwise(std, int(width)), Callee: std}, []uint8{width, width, width}
			if std == spirv.StdLdexp || std == spirv.StdPown || std == spirv.StdRootn {
				operands = []uint8{width, 32}
			}
			if op.Func != nil && agrees(t, op, width, operands...) {
				compiled++
			}
		}
	}
	assert.Greater(t, compiled, 150)
}

func TestConversionsAgreeWithTheirDefinitions(t *testing.T) {
	t.Parallel()
	compiled := 0
	for _, code := range []spirv.Op{
		spirv.OpConvertFToU, spirv.OpConvertFToS, spirv.OpConvertSToF, spirv.OpConvertUToF, spirv.OpUConvert,
		spirv.OpSConvert, spirv.OpFConvert, spirv.OpSatConvertSToU, spirv.OpSatConvertUToS,
	} {
		for i := range 4 * 4 * 6 {
			c := clstd.Conversion{Op: code, From: 8 << (i % 4), To: 8 << (i / 4 % 4), Rounding: clstd.Rounding(i / 16 % 5), Saturate: i/16%2 == 1}
			if c.Func() != nil && agrees(t, alu.Op{Code: alu.Call, Func: c.Func(), Callee: c, Hazard: alu.ConversionHazard(c)}, uint8(c.To), uint8(c.From)) {
				compiled++
			}
		}
	}
	assert.Greater(t, compiled, 500)
}

// The method differs from the definition's, so every significand is tried, with an even and an
// odd exponent.
func TestEveryReciprocalSquareRootIsExact(t *testing.T) {
	t.Parallel()
	b, in, out := newBench(t, 2), slot(0, true), slot(1, true)
	op, builder := alu.Op{Code: alu.Call, Bits: 32, Func: clstd.Componentwise(spirv.StdRsqrt, 32), Callee: spirv.StdRsqrt}, b.code.Begin()
	builder.Store(out, builder.Apply(op, 32, builder.Load(in, 32)))
	routine := b.code.Add(builder)
	b.seal(t)
	xs, ys := b.file[in.At:][:lanes], b.file[out.At:][:lanes]
	for next := clstd.FromFloat(1, 32); next < clstd.FromFloat(4, 32); next += lanes {
		for lane := range xs {
			xs[lane] = next + uint64(lane)
		}
		b.run(routine, math.MaxUint64)
		for lane, x := range xs {
			if want := op.Func(x, 0, 0); ys[lane] != want {
				t.Fatalf("rsqrt of %#x is %#x, not %#x", x, ys[lane], want)
			}
		}
	}
}

func TestGeometricFunctionsAgreeWithTheirDefinitions(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 1))
	for _, std := range []spirv.Std{spirv.StdLength, spirv.StdFastDistance, spirv.StdNormalize, spirv.StdCross} {
		for i := range 4 * len(floatWidths) {
			if n, width := 1+i%4, floatWidths[i/4]; clstd.Geometric(std, int(width), n) != nil {
				geometricAgrees(t, r, std, width, n)
			}
		}
	}
}

func geometricAgrees(t *testing.T, r *rand.Rand, std spirv.Std, width uint8, n int) {
	b := newBench(t, 12)
	definition, builder := clstd.Geometric(std, int(width), n), b.code.Begin()
	args, operands := make([]*jit.Value, 2*n), make([]uint64, 2*n)
	for i := range args {
		args[i] = builder.Load(slot(i, true), width)
	}
	results := jit.Geometric(std, args[:n], args[n:])
	for i, result := range results {
		builder.Store(slot(8+i, true), result)
	}
	routine, want, done := b.code.Add(builder), make([]uint64, len(results)), 0
	b.seal(t)
	for round := range *rounds * lanes {
		for i := range operands {
			operands[i] = draw(r, width) * min(uint64(round%16), 1)
			*b.at(slot(i, true), 0) = operands[i]
		}
		if b.run(routine, 1) == 0 {
			continue
		}
		done++
		definition(want, operands[:n], operands[n:])
		for i := range want {
			if got := *b.at(slot(8+i, true), 0); got != want[i] {
				t.Fatalf("component %d of %v of %#x is %#x, not %#x", i, std, operands, got, want[i])
			}
		}
	}
	assert.Greater(t, done, *rounds*lanes/4, std)
}
