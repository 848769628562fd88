package ir

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/check"
)

// canJoin reports whether work-groups that cooperate could share a batch, provided that they stay in
// lockstep. They must cooperate only through local memory and barriers of the whole group.
//
// Groups that may read what they wrote to global memory before a barrier are left alone too. That is
// much cheaper to check where a barrier orders the whole batch.
func (p *Plan) canJoin(f *Func) bool {
	lastFence, loaded := -1, map[*Value]bool{}
	for v := range f.Values {
		switch {
		case v.Op == Barrier && v.Gate() == WorkGroup && v.Args[0].Op == Const:
			if FenceOf(v.Args[0].Imm)&check.GlobalFence != 0 {
				lastFence = max(lastFence, v.Block.Index)
			}
		case v.Op == Barrier || v.Op == Collective || v.Gate() != Active:
			return false
		case v.Op == Load:
			loaded[p.root(v.Args[0])] = true
		}
	}
	for v := range f.Values {
		if v.Op != Store && v.Op != Copy || earliestAfter(v.Block) > lastFence {
			continue
		}
		if root := p.root(v.Args[0]); root.Op != Variable && (root.Block != nil || loaded[root]) {
			return false
		}
	}
	return true
}

// earliestAfter returns the index of the first block that may begin after one has run.
func earliestAfter(b *Block) int {
	index := b.Index + 1
	for l := b.Loop; l != nil; l = l.Parent {
		index = l.Header.Index
	}
	return index
}

// Copies returns how many copies of a variable a batch has.
func (p *Plan) Copies(variable *Value) int {
	if variable.Storage().Space == check.Private {
		return p.Lanes
	}
	return p.Groups
}

// mayFindCopies reports whether lanes may find different copies of a variable through one pointer.
func (p *Plan) mayFindCopies(pointer *Value) bool {
	copied := func(v *Value) bool { return v.Op == Variable && p.Copies(v) > 1 && !v.Storage().Mirror }
	root := p.root(pointer)
	return copied(root) || root.Block != nil && slices.ContainsFunc(p.Variables, copied)
}
