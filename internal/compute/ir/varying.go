package ir

import "slices"

// findVarying finds the values that may differ between work-items that run in lockstep, and
// reports whether lockstep is possible.
func (p *Plan) findVarying(f *Func) (lockstep bool) {
	f.addKeeps()
	for key, v := range f.leaves {
		v.Varying = key.op == Input && (key.kind == LocalID || key.kind == LocalIndex || key.kind == GroupInBatch || key.kind == GroupID && p.Scattered)
	}
	divergent := make([]bool, len(f.Blocks)) // the block may run for some work-items while others wait
	split := make([]bool, len(f.Blocks))     // its branch is known to vary
	joins := make([]bool, len(f.Blocks))     // work-items may arrive by different edges at once
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			for _, v := range slices.Concat(b.Phis, b.Code) {
				if !v.Varying && (v.Op == Phi && joins[b.Index] || p.varies(v)) {
					v.Varying, changed = true, true
				}
			}
			if b.Cond != nil && b.Cond.Varying && !split[b.Index] {
				split[b.Index], changed = true, true
				f.diverge(b, divergent, joins)
			}
		}
	}
	return !slices.ContainsFunc(f.Blocks, func(b *Block) bool {
		return b.Loop != nil && b.Loop.Irreducible || divergent[b.Index] && len(b.Code) > 0 && b.Code[0].Gate() != Active
	})
}

func (p *Plan) varies(v *Value) bool {
	switch v.Op {
	case Atomic, Collective, Call:
		return true
	case Keep:
		if v.leavesDivergentLoop() {
			return true
		}
	case Load:
		if p.mayFindCopies(v.Args[0]) {
			return true
		}
	}
	return slices.ContainsFunc(v.Args, func(arg *Value) bool { return arg.Varying })
}

// diverge marks the blocks between a varying branch and the point where its work-items are
// sure to reconverge.
func (f *Func) diverge(branch *Block, divergent, joins []bool) {
	furthest := branch.Index + 1
	for i := branch.Index; i < furthest; i++ {
		b := f.Blocks[i]
		for _, next := range b.Succs {
			furthest = max(furthest, next.Index)
		}
		if l := b.Loop; l != nil && b == l.Latch && l.Header.Index <= branch.Index {
			l.divergent, furthest = true, max(furthest, l.furthestExit)
			for j := l.Header.Index; j <= i; j++ {
				divergent[j] = true
			}
		}
		divergent[i] = divergent[i] || b != branch
	}
	for _, b := range f.Blocks[branch.Index+1 : min(furthest+1, len(f.Blocks))] {
		// The header of a loop with one entry is no join: its work-items all enter or all repeat.
		joins[b.Index] = b.Loop == nil || b != b.Loop.Header || len(b.Preds) > 2
	}
}

// addKeeps gives each value that is used after its loop a copy to be used there. The value
// itself is overwritten in all lanes while some are still iterating.
func (f *Func) addKeeps() {
	type key struct {
		value *Value
		loop  *Loop
	}
	keeps := map[key]*Value{}
	var added []*Value
	keep := func(v *Value, user *Block) *Value {
		var left *Loop
		if v.Block != nil {
			for l := v.Block.Loop; l != nil && !l.Contains(user); l = l.Parent {
				left = l
			}
		}
		if left == nil {
			return v
		}
		if keeps[key{v, left}] == nil {
			k := f.NewValue(Keep, v.Bits, v)
			k.Block, k.Detail = v.Block, left
			keeps[key{v, left}], added = k, append(added, k)
		}
		return keeps[key{v, left}]
	}
	for v := range f.Values {
		for i, arg := range v.Args {
			user := v.Block
			if v.Op == Phi {
				user = user.Preds[i]
			}
			v.Args[i] = keep(arg, user)
		}
	}
	for _, b := range f.Blocks {
		if b.Cond != nil {
			b.Cond = keep(b.Cond, b)
		}
	}
	for _, k := range added {
		k.Block.Code = append(k.Block.Code, k)
	}
}

func (v *Value) leavesDivergentLoop() bool {
	left, _ := v.Detail.(*Loop)
	for l := v.Block.Loop; l != left.Parent; l = l.Parent {
		if l.divergent {
			return true
		}
	}
	return false
}

// dropKeeps removes the copies that turned out not to be needed, or all of them.
func (f *Func) dropKeeps(all bool) {
	for v := range f.Values {
		if v.Op == Keep && (all || !v.leavesDivergentLoop()) {
			v.replacement = v.Args[0]
		}
	}
	f.sweep()
}
