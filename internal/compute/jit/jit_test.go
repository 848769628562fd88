package jit_test

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/jit"
)

const (
	lanes       = 64
	unavailable = "this processor or system cannot run the machine code"
)

// bench is a register file in which register i is a row or, if uniform, the first slot of one.
type bench struct {
	file                []uint64
	active, taken, left uint64
	code                jit.Code
	frame               *jit.Frame
	lone                bool // the routine is a segment, which runs for the first active lane
}

func newBench(t *testing.T, registers int) *bench {
	if !jit.Available() {
		t.Skip(unavailable)
	}
	return &bench{file: jit.Aligned(registers * lanes)}
}

func slot(register int, varying bool) alu.Slot {
	return alu.Slot{At: uint32(register * lanes), Mask: -uint32(alu.Bool(varying))}
}

func (b *bench) at(s alu.Slot, lane int) *uint64 { return &b.file[s.At+uint32(lane)&s.Mask] }

func (b *bench) begin() *jit.Builder {
	if b.lone {
		return b.code.BeginSegment()
	}
	return b.code.Begin()
}

func (b *bench) add(builder *jit.Builder) jit.Routine {
	if b.lone {
		return b.code.AddSegment(builder, 0, jit.Exit{Steps: [2]int{1}})
	}
	return b.code.Add(builder)
}

func (b *bench) seal(t *testing.T) {
	require.NoError(t, b.code.Seal())
	b.frame = b.code.NewFrame(b.file)
	b.frame.Active, b.frame.Taken, b.frame.Left = &b.active, &b.taken, &b.left
}

// run returns the lanes that the routine did.
func (b *bench) run(r jit.Routine, active uint64) (done uint64) {
	if b.lone {
		return active * uint64(b.frame.RunThread(r, &alu.Thread{Lane: uint32(bits.TrailingZeros64(active))}))
	}
	b.active, b.taken, b.left = active, 0, 0
	if b.frame.Run(r, 0, lanes-1, jit.Done) == jit.Refused {
		return 0
	}
	return active &^ b.left
}

// program is a random routine of integer operations, with its meaning.
type program struct {
	*rand.Rand
	*jit.Builder
	terms []term
}

type term struct {
	*jit.Value
	bits    uint8
	varying bool
	eval    func(lane int, earlier []uint64) uint64
}

func (p *program) pick(bits uint8) int {
	for {
		if i := p.IntN(len(p.terms)); p.terms[i].bits == bits {
			return i
		}
	}
}

func (p *program) apply(op alu.Op, bits uint8, args ...int) {
	values, varying := make([]*jit.Value, len(args)), false
	for i, arg := range args {
		values[i], varying = p.terms[arg].Value, varying || p.terms[arg].varying
	}
	p.terms = append(p.terms, term{p.Apply(op, bits, values...), bits, varying, func(_ int, earlier []uint64) uint64 {
		return op.Eval(earlier[args[0]], earlier[args[min(1, len(args)-1)]], earlier[args[len(args)-1]])
	}})
}

func (p *program) grow() {
	switch bits := []uint8{1, 32, 64}[p.IntN(3)]; p.IntN(6) {
	case 0:
		p.apply(alu.Op{Code: alu.ULess, Bits: bits}, 1, p.pick(bits), p.pick(bits))
	case 1:
		p.apply(alu.Op{Code: alu.Select, Bits: bits}, bits, p.pick(1), p.pick(bits), p.pick(bits))
	case 2:
		p.apply(alu.Op{Code: alu.Extract, Bits: 32, Imm: p.Uint64N(2) * 32}, 32, p.pick(64))
	case 3:
		p.apply(alu.Op{Code: alu.ZeroExtend, Bits: min(bits, 32)}, 64, p.pick(min(bits, 32)))
	default:
		p.apply(alu.Op{Code: []alu.Code{alu.Add, alu.Sub, alu.Mul, alu.Xor}[p.IntN(4)], Bits: bits}, bits, p.pick(bits), p.pick(bits))
	}
}

// Long routines run out of registers of both kinds, and their outputs overwrite their inputs.
func TestRandomRoutinesChangeOnlyTheirOutputsInTheLanesThatTheyDo(t *testing.T) {
	const registers = 48
	for seed := range uint64(200) {
		b := newBench(t, registers)
		p := program{Rand: rand.New(rand.NewPCG(seed, 0)), Builder: b.code.Begin()}
		before := make([]uint64, len(b.file))
		for i := range registers {
			bits, s := []uint8{1, 32, 64}[i%3], slot(i, i%4 != 0)
			for lane := range lanes {
				before[i*lanes+lane] = p.Uint64() & alu.Mask(bits)
			}
			p.terms = append(p.terms, term{p.Load(s, bits), bits, s.Mask != 0, func(lane int, _ []uint64) uint64 { return before[s.At+uint32(lane)&s.Mask] }})
		}
		copy(b.file, before)
		for range 3 * seed {
			p.grow()
		}
		bounded, cond, outputs := p.pick(32), p.pick(1), map[alu.Slot]int{}
		const limit = math.MaxUint32 / 32 * 31
		p.Bound(p.terms[bounded].Value, limit)
		p.Decide(p.terms[cond].Value)
		for _, register := range p.Perm(registers)[:1+p.IntN(registers)] {
			i := p.IntN(len(p.terms))
			s := slot(register, p.terms[i].varying || p.IntN(2) == 0)
			outputs[s] = i
			p.Store(s, p.terms[i].Value)
		}
		routine, active := b.code.Add(p.Builder), p.Uint64()&^(0xFFFF<<(16*p.IntN(6)))|1
		b.seal(t)
		done := b.run(routine, active)

		got := slices.Clone(b.file)
		copy(b.file, before)
		var taken, left uint64
		for lane := range lanes {
			var values []uint64
			for _, term := range p.terms {
				values = append(values, term.eval(lane, values))
			}
			left |= active >> lane & alu.Bool(values[bounded] >= limit) * 0xFFFF << (lane &^ 15)
			taken |= done >> lane & values[cond] << lane
			for s, i := range outputs {
				if done>>lane&1 != 0 && (s.Mask != 0 || done == active) {
					*b.at(s, lane) = values[i]
				}
			}
		}
		where := fmt.Sprint("seed ", seed)
		require.Equal(t, active&^left, done, where)
		require.Equal(t, taken, b.taken, where)
		require.True(t, slices.Equal(b.file, got), where)
	}
}
