package ir

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
)

// maxHoistedVarying limits how many varying values are computed once for a whole launch, since
// each takes a row of registers throughout.
const maxHoistedVarying = 48

// Legalize gives a prepared kernel the shape that the executor runs:
//
//   - An address is the three arguments that [Access] describes, and a Copy has the
//     roots of its pointers as two more.
//   - Where the executor loops over an argument, that is varying.
//   - No phi takes another of its own block, so they can be set in any order.
//   - What is the same throughout a launch is taken out of its block.
//
// It returns those values, each after its arguments.
func (p *Plan) Legalize(f *Func) (hoisted []*Value) {
	l := legalizer{Plan: p, Func: f, splats: map[*Value]*Value{}}
	p.splitAddresses(f)
	f.sweep()
	if !f.Unoptimized {
		f.liftInvariants()
		f.mergeEqual()
		f.sweep()
		f.groupAccesses()
	}
	for _, b := range f.Blocks {
		code := b.Code
		l.block, b.Code = b, make([]*Value, 0, len(code))
		for _, v := range code {
			if !l.hoist(v) {
				l.widenArguments(v)
				b.Code = append(b.Code, v)
			}
		}
		l.separatePhis(b)
	}
	f.stage = legalized
	f.finished("legalize")
	return l.hoisted
}

type legalizer struct {
	*Plan
	*Func
	block   *Block
	splats  map[*Value]*Value
	hoisted []*Value
	rows    int
}

// Invariant reports whether a value is the same throughout a launch.
func (v *Value) Invariant() bool { return v.Block == nil && (v.Op != Input || v.Detail != GroupID) }

func (l *legalizer) hoist(v *Value) bool {
	if v.Op != Calc || slices.ContainsFunc(v.Args, func(arg *Value) bool { return !arg.Invariant() }) {
		return false
	}
	varying := slices.ContainsFunc(v.Args, func(arg *Value) bool { return arg.Varying })
	if varying && l.rows+len(v.Args) >= maxHoistedVarying {
		return false
	}
	v.Varying = varying
	l.widenArguments(v)
	l.addHoisted(v)
	return true
}

func (l *legalizer) addHoisted(v *Value) {
	v.Block, l.hoisted = nil, append(l.hoisted, v)
	if v.Varying {
		l.rows++
	}
}

func (l *legalizer) widenArguments(v *Value) {
	var looped []*Value
	switch {
	case v.Op == Calc && v.Varying:
		if v.Calc.Code.Commutative() && !v.Args[0].Varying {
			v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
		}
		looped = v.Args[:1]
		if v.Calc.Code >= alu.Select {
			looped = v.Args
		}
	case v.Op == Load && v.Varying:
		looped = v.Args[2:3]
	case v.Op == Store && l.Lanes > 1:
		looped = v.Args[2:4]
	case v.Op == Atomic && l.Lanes > 1:
		v.Args[2] = l.splat(v.Args[2])
		looped = v.Args[4:]
	}
	for i, arg := range looped {
		looped[i] = l.splat(arg)
	}
}

func (l *legalizer) splat(v *Value) *Value {
	if v.Varying {
		return v
	}
	if s := l.splats[v]; s != nil && (s.Block == nil || s.Block == l.block) {
		return s
	}
	s := l.NewValue(Splat, v.Bits, v)
	s.Varying, l.splats[v] = true, s
	if v.Invariant() && l.rows < maxHoistedVarying {
		l.addHoisted(s)
	} else {
		s.Block, l.block.Code = l.block, append(l.block.Code, s)
	}
	return s
}

func (l *legalizer) separatePhis(b *Block) {
	for _, next := range b.Succs {
		i := slices.Index(next.Preds, b)
		for _, phi := range next.Phis {
			if arg := phi.Args[i]; arg.Op == Phi && arg.Block == next && arg != phi {
				saved := l.NewValue(Keep, arg.Bits, arg)
				saved.Block, saved.Varying = b, arg.Varying
				phi.Args[i], b.Code = saved, append(b.Code, saved)
			}
		}
	}
}
