package ir

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/check"
)

// canJoin reports whether work-groups that cooperate could share a batch, provided that they stay in
// lockstep. They must cooperate only through local memory and barriers of the whole group.
//
// Groups that write global memory before a barrier are left alone too. They mostly go on to read
// what they wrote, and that is much cheaper to check where a barrier orders the whole batch.
func (p *Plan) canJoin(f *Func) bool {
	lastBarrier, firstWrite := -1, len(f.Blocks)
	for v := range f.Values {
		switch {
		case v.Op == Barrier && v.Gate() == WorkGroup && v.Args[0].Op == Const:
			lastBarrier = max(lastBarrier, v.Block.Index)
		case v.Op == Barrier || v.Op == Collective || v.Gate() != Active:
			return false
		case (v.Op == Store || v.Op == Copy) && p.root(v.Args[0]).Op != Variable:
			firstWrite = min(firstWrite, earliestAfter(v.Block))
		}
	}
	return lastBarrier < firstWrite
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
