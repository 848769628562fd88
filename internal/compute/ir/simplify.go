package ir

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// maxRounds limits how often a pass is repeated while it finds work. Stopping early only makes
// the kernel slower.
const maxRounds = 16

// Optimize moves private variables into values and folds what is constant. It
// never removes an access that could be faulty.
func (f *Func) Optimize() error {
	f.finished("lower")
	if f.Unoptimized {
		f.prune()
		f.finished("prune")
		return nil
	}
	f.simplify()
	for range maxRounds {
		found, err := f.promote()
		if !found {
			return err
		}
		f.finished("promote")
		f.simplify()
	}
	return nil
}

func (f *Func) simplify() {
	for round, changed := 0, true; changed && round < maxRounds; round++ {
		f.prune()
		changed = false
		for _, b := range f.Blocks {
			changed = f.simplifyBlock(b) || changed
		}
	}
	f.prune()
	f.sweep()
	f.finished("simplify")
}

// postorder returns the reachable blocks, with the entry last, and marks them by index.
func (f *Func) postorder() (order []*Block, reached []bool) {
	reached = make([]bool, len(f.Blocks))
	var visit func(*Block)
	visit = func(b *Block) {
		reached[b.Index] = true
		for _, next := range slices.Backward(b.Succs) {
			if !reached[next.Index] {
				visit(next)
			}
		}
		order = append(order, b)
	}
	visit(f.Blocks[0])
	return order, reached
}

// prune drops unreachable blocks, merges straight-line chains of blocks, and puts the rest in
// reverse postorder.
func (f *Func) prune() {
	order, reached := f.postorder()
	for _, b := range f.Blocks {
		for _, next := range b.Succs {
			if !reached[b.Index] && reached[next.Index] {
				next.dropPred(b)
			}
		}
	}
	f.Blocks = f.Blocks[:0]
	for _, b := range slices.Backward(order) {
		if !reached[b.Index] {
			continue
		}
		for len(b.Succs) == 1 && len(b.Succs[0].Preds) == 1 {
			reached[b.Succs[0].Index] = false
			b.absorb(b.Succs[0])
		}
		f.Blocks = append(f.Blocks, b)
	}
	f.renumber()
}

func (f *Func) renumber() {
	for i, b := range f.Blocks {
		b.Index = i
	}
}

func (b *Block) absorb(next *Block) {
	for _, phi := range next.Phis {
		if arg := phi.Args[0].current(); arg != phi {
			phi.replacement = arg
		}
	}
	for _, v := range next.Code {
		v.Block = b
	}
	b.Code, b.Succs, b.Cond, b.Place = append(b.Code, next.Code...), next.Succs, next.Cond, next.Place
	b.Probes, b.Ways = append(b.Probes, next.Probes...), next.Ways
	for _, after := range next.Succs {
		replaceBlock(after.Preds, next, b)
	}
}

// expression is the key for eliminating common subexpressions and repeated checks within a
// block.
type expression struct {
	imm    uint64
	args   [3]int32 // IDs, from 1
	callee spirv.Std
	op     Op
	code   alu.Code
	bits   uint8
	hazard bool
}

type expressions map[expression]*Value

// merge replaces a value by an equal one that it has seen, and reports whether there was one.
func (e expressions) merge(v *Value) bool {
	callee, standard := v.Calc.Callee.(spirv.Std)
	if v.Is(alu.Call) && !standard {
		return false
	}
	key := expression{imm: v.Calc.Imm | v.Imm, callee: callee, op: v.Op, code: v.Calc.Code, bits: v.Bits, hazard: v.Calc.Hazard != nil}
	for i, arg := range v.Args {
		key.args[i] = int32(arg.ID) + 1
	}
	v.replacement = e[key]
	if v.replacement == nil {
		e[key] = v
	}
	return v.replacement != nil
}

// simplifyBlock folds a block's instructions. It reports whether it changed a phi or a branch,
// in which case another round may simplify earlier blocks.
func (f *Func) simplifyBlock(b *Block) (changed bool) {
	b.Phis = slices.DeleteFunc(b.Phis, func(phi *Value) bool {
		phi.replacement = soleArgument(phi)
		changed = changed || phi.replacement != nil
		return phi.replacement != nil
	})
	code, build := b.Code, Builder{Func: f, Block: b}
	b.Code = make([]*Value, 0, len(code))
	made := expressions{}
	for _, v := range code {
		v.refresh()
		if v.Op == CheckIndex && v.Args[0].Op == Const && v.Args[0].Imm < v.Imm {
			continue
		}
		if v.Op == Calc {
			v.replacement = build.fold(v.Calc, v.Bits, v.Args)
		}
		if v.replacement == nil && (v.Op == CheckIndex || v.Op == Calc) {
			made.merge(v)
		}
		if v.replacement == nil {
			build.add(v)
		}
	}
	return b.simplifyBranch() || changed
}

// soleArgument returns the one value that a phi can have, or nil.
func soleArgument(phi *Value) (sole *Value) {
	phi.refresh()
	for _, arg := range phi.Args {
		if arg != phi && arg != sole {
			if sole != nil {
				return nil
			}
			sole = arg
		}
	}
	return sole
}

func (b *Block) simplifyBranch() bool {
	if b.Cond == nil {
		return false
	}
	b.Cond = b.Cond.current()
	if b.Cond.Is(alu.Xor) && b.Cond.Args[1].IsConst(1) {
		b.Cond, b.Succs[0], b.Succs[1] = b.Cond.Args[0].current(), b.Succs[1], b.Succs[0]
		b.Ways[0], b.Ways[1] = b.Ways[1], b.Ways[0]
	}
	if b.Cond.Op != Const {
		return false
	}
	if way := b.Ways[^b.Cond.Imm&1]; way.Kind != 0 {
		b.Probes = append(b.Probes, way)
	}
	b.Succs[b.Cond.Imm&1].dropPred(b)
	b.Succs, b.Cond = []*Block{b.Succs[^b.Cond.Imm&1]}, nil
	return true
}

// sweep eliminates dead values. It returns which values, by ID, are used as an argument or a
// condition.
func (f *Func) sweep() []bool {
	used := f.used(func(*Value) bool { return true })
	unneeded := func(v *Value) bool { return v.Op < Load && !used[v.ID] }
	for _, b := range f.Blocks {
		b.Phis, b.Code = slices.DeleteFunc(b.Phis, unneeded), slices.DeleteFunc(b.Code, unneeded)
	}
	return used
}

// used returns which values, by ID, are needed by the branches and by the side effects that count.
func (f *Func) used(counts func(*Value) bool) (used []bool) {
	used = make([]bool, f.NumValues)
	var work []*Value
	use := func(v *Value) {
		if !used[v.ID] {
			used[v.ID], work = true, append(work, v)
		}
	}
	for _, b := range f.Blocks {
		if b.Cond != nil {
			b.Cond = b.Cond.current()
			use(b.Cond)
		}
		for _, v := range b.Code {
			if v.Op >= Load && counts(v) {
				work = append(work, v)
			}
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		v.refresh()
		for _, arg := range v.Args {
			use(arg)
		}
	}
	return used
}
