package ir_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/ir"
)

// sample is a kernel that reads a texel, and then stores to memory in a loop.
type sample struct {
	*ir.Func
	entry, loop, exit  *ir.Block
	channels           []*ir.Value
	narrowed, i, store *ir.Value
}

func newSample() *sample {
	s := &sample{Func: new(ir.Func)}
	s.entry, s.loop, s.exit = s.NewBlock(), s.NewBlock(), s.NewBlock()
	ir.Link(s.entry, s.loop)
	ir.Link(s.loop, s.loop)
	ir.Link(s.loop, s.exit)

	b, zero := ir.Builder{Func: s.Func, Block: s.entry}, s.Const(32, 0)
	s.channels = b.Call(ir.ImageRead, 2, 32, zero, zero, zero, zero, zero)
	s.narrowed = b.Extract(s.channels[0], 0, 16)

	b.Block, s.i = s.loop, s.NewPhi(s.loop, 32)
	next := b.Binary(alu.Add, s.i, s.channels[1])
	s.i.Args = []*ir.Value{zero, next}
	s.store = b.Emit(ir.Store, 0, &ir.Access{Size: 2}, s.Input(ir.Argument, 1), s.narrowed)
	s.loop.Cond = b.With(alu.ULess, next, 9)
	return s
}

func (s *sample) prepare(t *testing.T) {
	_, err := s.Prepare(4, 1, ir.Singly)
	require.NoError(t, err)
	require.NoError(t, s.Verify())
}

func TestListing(t *testing.T) {
	t.Parallel()
	s := newSample()
	s.prepare(t)
	assert.Equal(t, `b0:
	v1:0 = call[ir.ImageOp] 0:32 0:32 0:32 0:32 0:32 (varying)
	v2:32 = result[0] v1 (varying)
	v3:32 = result[1] v1 (varying)
	v4:16 = extract v2 (varying)
	goto b1
b1: from b0 b1, in loop b1
	v5:32 = phi 0:32 v6 (varying)
	v6:32 = add v5 v3 (varying)
	store[2 bytes] arg.1+0 v4 (varying)
	v10:1 = uless v6 9:32 (varying)
	if v10 b1 b2
b2: from b1
	return
`, s.String())
}

// The executor sets a call's results as it runs the call. A conversion of one channel
// ahead of the next channel's result would leave that one unset.
func TestVerifyRefusesAConversionBetweenResults(t *testing.T) {
	t.Parallel()
	s := newSample()
	require.NoError(t, s.Verify())
	slices.Reverse(s.entry.Code[2:])
	assert.EqualError(t, s.Verify(), "b0: v3:32 = result[1] v1: something comes between it and its call")
}

func TestVerifyRefusesMalformedFunctions(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		want   string
		damage func(s *sample)
	}{
		{"at one end only", func(s *sample) { s.exit.Preds = nil }},
		{"not in the function", func(s *sample) { s.Blocks = s.Blocks[:2] }},
		{"do not suit its condition", func(s *sample) { s.loop.Cond = nil }},
		{"is not a bool", func(s *sample) { s.loop.Cond = s.i }},
		{"listed in the wrong place", func(s *sample) { s.exit.Code = append(s.exit.Code, s.store) }},
		{"wrong number of arguments", func(s *sample) { s.i.Args = s.i.Args[:1] }},
		{"v6 is not computed on every path", func(s *sample) { slices.Reverse(s.i.Args) }},
		{"v6 is not computed on every path", func(s *sample) { slices.Reverse(s.loop.Code) }},
		{"v4 is not computed on every path", func(s *sample) { s.entry.Code = s.entry.Code[:3] }},
		{"do not suit it", func(s *sample) { s.store.Args[1] = s.i }},
		{"do not suit it", func(s *sample) { s.i.Args[0] = s.narrowed }},
		{"do not suit it", func(s *sample) { s.narrowed.Calc.Imm = 24 }},
		{"has a varying argument", func(s *sample) { s.prepare(t); s.narrowed.Varying = false }},
		{"without being the latch", func(s *sample) { s.prepare(t); s.loop.Loop = nil }},
		{"does not start its block", func(s *sample) {
			s.prepare(t)
			b := ir.Builder{Func: s.Func, Block: s.loop}
			b.Emit(ir.Barrier, 0, ir.WorkGroup, s.Const(32, 0))
		}},
	} {
		s := newSample()
		c.damage(s)
		assert.ErrorContains(t, s.Verify(), c.want, "%v", s)
	}
}
