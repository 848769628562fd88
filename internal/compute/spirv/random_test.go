package spirv_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/compute/spirvtest"
)

var seedCount = flag.Uint64("seeds", 120, "how many random kernels to try")

// The private state of a random kernel is one array, which it accesses at every width,
// and a second of words, which it indexes at run time.
const stateBytes = 32

var widths = []uint32{8, 16, 32, 64}

// generator writes a random kernel. It keeps every value in memory, as an unoptimising compiler
// does, so that each pass has work to do.
type generator struct {
	builder
	*rand.Rand
	careless              bool              // some values are undefined
	ints                  map[uint32]uint32 // types, by width
	state, table, localID uint32
}

func newGenerator(seed uint64, careless bool) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), careless: careless, ints: map[uint32]uint32{32: u32}}
	g.groupSize = []uint64{1, 3, 16, 70, 150}[seed%5]
	for _, bits := range []uint32{8, 16, 64} {
		g.ints[bits] = g.typ(spirv.OpTypeInt, bits, 0)
	}
	state, table := g.array(g.ints[64], stateBytes/8), g.array(u32, 4)
	g.state = g.variable(spirv.StorageClassFunction, state, g.global(spirv.OpConstantNull, state))
	g.table = g.variable(spirv.StorageClassFunction, table, g.global(spirv.OpConstantNull, table))
	index := g.variable(spirv.StorageClassInput, g.ints[64])
	g.declarations = append(g.declarations, op(spirv.OpDecorate, index, uint32(spirv.DecorationBuiltIn), uint32(spirv.BuiltInLocalInvocationIndex))...)
	g.localID = g.emit(spirv.OpLoad, g.ints[64], index)

	g.statements(10, 0)
	digest := g.emit(spirv.OpLoad, u32, g.element(g.table, 32, g.constant(32, 1)))
	for i := range uint64(stateBytes / 4) {
		word := g.emit(spirv.OpLoad, u32, g.element(g.state, 32, g.constant(32, i)))
		digest = g.emit(spirv.OpIAdd, u32, g.emit(spirv.OpIMul, u32, digest, g.constant(32, 0x01000193)), word)
	}
	word := g.emit(spirv.OpPtrAccessChain, pointer, data, g.emit(spirv.OpUMod, g.ints[64], g.localID, g.constant(64, 16)))
	g.emit(spirv.OpAtomicIAdd, u32, word, g.constant(32, uint64(spirv.ScopeDevice)), g.constant(32, 0), digest)
	return g
}

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

func (g *generator) constant(bits uint32, x uint64) uint32 {
	x &= 1<<bits - 1
	return g.global(spirv.OpConstant, g.ints[bits], words{uint32(x), uint32(x >> 32)}[:(bits+31)/32]...)
}

// element returns a pointer into a variable that is seen as an array of integers.
func (g *generator) element(variable, bits, index uint32) uint32 {
	t := g.pointerTo(spirv.StorageClassFunction, g.ints[bits])
	return g.emit(spirv.OpPtrAccessChain, t, g.emit(spirv.OpBitcast, t, variable), index)
}

func (g *generator) place(bits uint32, depth int) uint32 {
	if bits == 32 && depth < 3 && g.IntN(4) == 0 { // The terms of this address may be uniform or not.
		long, bit := g.ints[64], func() uint32 { return g.below(2, 64, depth+1) }
		sum := g.emit(spirv.OpIAdd, long, bit(), g.emit(spirv.OpIAdd, long, bit(), g.constant(64, 5)))
		twice := g.emit(spirv.OpIMul, long, sum, g.constant(64, 2))
		if g.IntN(2) == 0 {
			twice = g.emit(spirv.OpShiftLeftLogical, long, sum, g.constant(64, 1))
		}
		return g.element(g.element(g.element(g.table, 16, twice), 32, bit()), 32, g.constant(64, 1<<64-5))
	}
	if bits == 32 && g.IntN(3) == 0 {
		return g.element(g.table, bits, g.below(4, bits, depth))
	}
	return g.element(g.state, bits, g.constant(32, g.Uint64N(uint64(8*stateBytes/bits))))
}

// below returns a value that is less than a limit.
func (g *generator) below(limit uint64, bits uint32, depth int) uint32 {
	return g.emit(spirv.OpUMod, g.ints[bits], g.value(bits, depth+1), g.constant(bits, limit))
}

func (g *generator) convert(x, from, to uint32) uint32 {
	if from == to {
		return x
	}
	return g.emit(pick(g, spirv.OpUConvert, spirv.OpSConvert), g.ints[to], x)
}

func (g *generator) value(bits uint32, depth int) uint32 {
	t, operand := g.ints[bits], func() uint32 { return g.value(bits, depth+1) }
	if g.careless && g.IntN(20) == 0 {
		return g.sometimesUndefined(bits)
	}
	switch g.IntN(max(4, 13-3*depth)) {
	case 0: // among these are the identities that folding looks for
		return g.constant(bits, pick(g, 0, 1, 2, 8, 1<<(bits-1), 1<<64-1, g.Uint64()))
	case 1:
		return g.convert(g.localID, 64, bits)
	case 2, 3:
		return g.emit(spirv.OpLoad, t, g.place(bits, depth+1))
	case 4:
		from := pick(g, widths...)
		return g.convert(g.value(from, depth+1), from, bits)
	case 5:
		return g.emit(pick(g, spirv.OpShiftLeftLogical, spirv.OpShiftRightLogical, spirv.OpShiftRightArithmetic), t, operand(), g.below(uint64(bits), bits, depth))
	case 6:
		return g.emit(pick(g, spirv.OpUDiv, spirv.OpUMod, spirv.OpSDiv, spirv.OpSRem, spirv.OpSMod), t, operand(), g.constant(bits, 1+g.Uint64N(16)))
	case 7:
		return g.emit(spirv.OpSelect, t, g.condition(depth+1), operand(), operand())
	}
	return g.emit(pick(g, spirv.OpIAdd, spirv.OpISub, spirv.OpIMul, spirv.OpBitwiseAnd, spirv.OpBitwiseOr, spirv.OpBitwiseXor), t, operand(), operand())
}

// sometimesUndefined returns a value that is undefined for one work-item, or for many.
func (g *generator) sometimesUndefined(bits uint32) uint32 {
	t, id := g.ints[bits], g.convert(g.localID, 64, bits)
	threshold := g.constant(bits, g.Uint64N(g.groupSize))
	if g.IntN(2) == 0 {
		return g.emit(spirv.OpUDiv, t, g.constant(bits, 100), g.emit(spirv.OpISub, t, id, threshold))
	}
	variable, end := g.variable(spirv.StorageClassFunction, t), g.id()
	g.leaveUnless(g.emit(pick(g, spirv.OpINotEqual, spirv.OpULessThan), boolean, pick(g, id, id, g.value(bits, 3)), threshold), end)
	g.do(spirv.OpStore, variable, pick(g, id, threshold))
	g.begin(end)
	return g.emit(spirv.OpLoad, t, variable)
}

func (g *generator) condition(depth int) uint32 {
	if g.IntN(5) == 0 {
		return g.emit(spirv.OpLogicalNot, boolean, g.condition(depth))
	}
	bits := pick(g, widths...)
	comparison := pick(g, spirv.OpIEqual, spirv.OpINotEqual, spirv.OpULessThan, spirv.OpUGreaterThanEqual, spirv.OpSLessThanEqual, spirv.OpSGreaterThan)
	return g.emit(comparison, boolean, g.value(bits, depth+1), g.value(bits, depth+1))
}

// begin ends the current block with a jump to a new one.
func (g *generator) begin(label uint32) {
	g.do(spirv.OpBranch, label)
	g.do(spirv.OpLabel, label)
}

// leaveUnless goes to a label if a condition is false, and on in a new block otherwise.
func (g *generator) leaveUnless(condition, label uint32) {
	next := g.id()
	g.do(spirv.OpBranchConditional, condition, next, label)
	g.do(spirv.OpLabel, next)
}

// statements may end in a jump to any of the exits, as break and continue do.
func (g *generator) statements(n, depth int, exits ...uint32) {
	for range n {
		switch roll := g.IntN(10); {
		case roll == 0 && len(exits) > 0:
			g.leaveUnless(g.condition(1), pick(g, exits...))
		case roll == 1 && depth == 0:
			group := g.constant(32, uint64(spirv.ScopeWorkgroup))
			g.do(spirv.OpControlBarrier, group, group, g.constant(32, 0))
		case roll < 3 && depth < 3:
			g.choice(depth, exits)
		case roll < 5 && depth < 3:
			g.loop(depth, exits)
		default:
			bits := pick(g, widths...)
			g.do(spirv.OpStore, g.place(bits, 1), g.value(bits, 0))
		}
	}
}

func (g *generator) choice(depth int, exits []uint32) {
	otherwise, end := g.id(), g.id()
	g.leaveUnless(g.condition(1), otherwise)
	g.statements(2, depth+1, exits...)
	g.do(spirv.OpBranch, end)
	g.do(spirv.OpLabel, otherwise)
	g.statements(g.IntN(3), depth+1, exits...)
	g.begin(end)
}

func (g *generator) loop(depth int, exits []uint32) {
	head, end := g.id(), g.id()
	counter := g.variable(spirv.StorageClassFunction, u32)
	g.do(spirv.OpStore, counter, g.below(5, 32, 2))
	g.begin(head)
	left := g.emit(spirv.OpLoad, u32, counter)
	g.do(spirv.OpStore, counter, g.emit(spirv.OpISub, u32, left, one))
	g.leaveUnless(g.emit(spirv.OpINotEqual, boolean, left, g.constant(32, 0)), end)
	g.statements(3, depth+1, append([]uint32{head, end}, exits...)...)
	g.do(spirv.OpBranch, head)
	g.do(spirv.OpLabel, end)
}

func TestOptimisingKeepsTheResultsOfRandomKernels(t *testing.T) {
	t.Parallel()
	distinct := map[[8]uint64]bool{}
	for seed := range *seedCount {
		var results [2][8]uint64
		for i, unoptimized := range []bool{true, false} {
			g := newGenerator(seed, false)
			g.debug = spirvtest.Verifying(t, unoptimized)
			var err error
			results[i], err = g.run()
			require.NoError(t, err, "seed %d", seed)
		}
		require.Equal(t, results[0], results[1], "seed %d", seed)
		distinct[results[0]] = true
	}
	require.Greater(t, len(distinct), int(*seedCount/2), "the kernels compute too little to tell anything")
}

func TestMachineCodeKeepsTheFindingsOfRandomKernels(t *testing.T) {
	t.Parallel()
	faulty := uint64(0)
	for seed := range *seedCount {
		var outcomes [2]string
		for i, tiering := range []ir.Tiering{ir.Never, ir.AtOnce} {
			g := newGenerator(seed, true)
			g.debug.MachineCode = tiering
			result, err := g.run()
			outcomes[i] = fmt.Sprint(result, err)
			if f, ok := errors.AsType[finding.Finding](err); ok && f.Kind == finding.Uninitialized {
				faulty++
			}
		}
		require.Equal(t, outcomes[0], outcomes[1], "seed %d", seed)
	}
	require.Greater(t, faulty, *seedCount/2, "too few kernels use an undefined value")
}
