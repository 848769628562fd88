package ir

import "slices"

// dominators is a function's dominator tree, by [Block.Index].
type dominators struct {
	parent []*Block // the immediate dominator; nil if unreachable, and the entry's is itself
	rank   []int    // in postorder, so a block ranks below its dominators
}

// findDominators builds the tree by the iteration of Cooper, Harvey and Kennedy.
func findDominators(f *Func) dominators {
	d := dominators{make([]*Block, len(f.Blocks)), make([]int, len(f.Blocks))}
	order, _ := f.postorder()
	for i, b := range order {
		d.rank[b.Index] = i
	}
	d.parent[0] = f.Blocks[0]
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(order[:len(order)-1]) {
			var common *Block
			for _, pred := range b.Preds {
				if d.parent[pred.Index] != nil {
					common = d.meet(pred, common)
				}
			}
			changed = changed || d.parent[b.Index] != common
			d.parent[b.Index] = common
		}
	}
	return d
}

// meet returns the nearest block that dominates both a and b, or a if b is nil.
func (d dominators) meet(a, b *Block) *Block {
	for b != nil && a != b {
		if d.rank[a.Index] < d.rank[b.Index] {
			a = d.parent[a.Index]
		} else {
			b = d.parent[b.Index]
		}
	}
	return a
}

// dominates reports whether every path from the entry to b passes through a.
func (d dominators) dominates(a, b *Block) bool {
	return d.parent[b.Index] == nil || d.parent[a.Index] != nil && d.meet(a, b) == a
}
