package ir

import (
	"fmt"
	"slices"
)

// maxLoopDepth bounds the nesting of loops, as several passes visit a block once for each around it.
const maxLoopDepth = 64

// Loop is a contiguous range of blocks. Its only back edge goes from the last, the latch, to
// the first, the header.
type Loop struct {
	Header, Latch *Block
	Parent        *Loop
	// Irreducible is set if the loop can be entered elsewhere than at its header.
	Irreducible bool
	// Polls is set if a work-item may spin in the loop while it waits for another.
	Polls bool

	furthestExit int
	divergent    bool // work-items may leave at different times
}

// Contains reports whether a block is in the loop.
func (l *Loop) Contains(b *Block) bool { return l.Header.Index <= b.Index && b.Index <= l.Latch.Index }

// order arranges the blocks so that each loop is contiguous and every edge but a back edge
// goes forward. An executor that always runs the earliest block with waiting work-items then
// makes them reconverge as early as possible.
func (f *Func) order() error {
	entry := f.Blocks[0]
	o := orderer{Func: f, nodes: make([]node, len(f.Blocks))}
	f.Blocks = o.arrange(nil, entry, nil)
	if o.tooDeep {
		return fmt.Errorf("loops nest deeper than the limit of %d once calls are inlined", maxLoopDepth)
	}
	f.renumber()
	for _, b := range f.Blocks {
		for _, next := range b.Succs {
			for l := b.Loop; l != nil && !l.Contains(next); l = l.Parent {
				l.furthestExit = max(l.furthestExit, next.Index)
			}
			for l := next.Loop; l != nil && !l.Contains(b); l = l.Parent {
				l.Irreducible = l.Irreducible || next != l.Header
			}
		}
	}
	return nil
}

// orderer finds loops as strongly connected components, by Tarjan's algorithm. It finds nested
// loops by repeating that in each component, without the edges to its header.
type orderer struct {
	*Func
	nodes []node // by Block.Index
	clock int
	stack []*Block

	depth   int // of the loop that is being arranged
	tooDeep bool
}

type node struct {
	number, low int
	stacked     bool
}

// arrange appends, in order, the blocks of a loop or of the function that are reachable from
// start.
func (o *orderer) arrange(out []*Block, start *Block, within *Loop) []*Block {
	for _, component := range slices.Backward(o.connect(nil, start, start, within)) {
		header := component[0]
		if len(component) == 1 && (header == start || !slices.Contains(header.Succs, header)) {
			out = append(out, header)
			continue
		}
		o.tooDeep = o.tooDeep || o.depth == maxLoopDepth
		if o.tooDeep {
			return out
		}
		loop := &Loop{Header: header, Parent: within}
		for _, b := range component {
			b.Loop, o.nodes[b.Index] = loop, node{}
		}
		o.depth++
		out = o.arrange(out, header, loop)
		if !o.tooDeep {
			out = o.closeLoop(out, loop)
		}
		o.depth--
	}
	return out
}

// connect appends the components that are reachable from b, later ones first.
func (o *orderer) connect(found [][]*Block, b, start *Block, within *Loop) [][]*Block {
	o.clock++
	n, depth := &o.nodes[b.Index], len(o.stack)
	*n, o.stack = node{o.clock, o.clock, true}, append(o.stack, b)
	for _, next := range slices.Backward(b.Succs) {
		if next == start || next.Loop != within {
			continue
		}
		if other := &o.nodes[next.Index]; other.number == 0 {
			found = o.connect(found, next, start, within)
			n.low = min(n.low, other.low)
		} else if other.stacked {
			n.low = min(n.low, other.number)
		}
	}
	if n.low == n.number {
		found = append(found, slices.Clone(o.stack[depth:]))
		for _, member := range o.stack[depth:] {
			o.nodes[member.Index].stacked = false
		}
		o.stack = o.stack[:depth]
	}
	return found
}

// closeLoop makes sure that a loop has a single latch. The loop's blocks are the last in out.
func (o *orderer) closeLoop(out []*Block, loop *Loop) []*Block {
	header := loop.Header
	back := slices.DeleteFunc(slices.Clone(header.Preds), func(pred *Block) bool {
		l := pred.Loop
		for l != nil && l != loop {
			l = l.Parent
		}
		return l == nil
	})
	loop.Latch = out[len(out)-1]
	if len(back) == 1 && back[0].Loop == loop {
		return out
	}
	latch := &Block{Loop: loop, Preds: back, Place: back[0].Place}
	for _, phi := range header.Phis {
		merged := o.NewPhi(latch, phi.Bits)
		for _, pred := range back {
			merged.Args = append(merged.Args, phi.Args[slices.Index(header.Preds, pred)])
		}
		if sole := soleArgument(merged); sole != nil {
			merged, latch.Phis = sole, latch.Phis[:len(latch.Phis)-1]
		}
		phi.Args = append(phi.Args, merged)
	}
	Link(latch, header)
	for _, pred := range back {
		header.dropPred(pred)
		replaceBlock(pred.Succs, header, latch)
	}
	loop.Latch = latch
	return append(out, latch)
}

// Gate returns the set of work-items that must all arrive before v runs, or Active if v waits
// for none. An instruction that waits, such as a barrier, is called a gate.
func (v *Value) Gate() Scope {
	switch detail := v.Detail.(type) {
	case Scope:
		return detail
	case *CollectiveOp:
		return detail.Scope
	case Joint:
		return detail.Scope
	}
	return Active
}

// splitAtGates splits blocks so that each gate is the first instruction of its block.
func (f *Func) splitAtGates() {
	for _, b := range slices.Clone(f.Blocks) {
		for i, v := range slices.Backward(b.Code) {
			if i == 0 || v.Gate() == Active {
				continue
			}
			rest := f.NewBlock()
			rest.absorb(&Block{Code: b.Code[i:], Cond: b.Cond, Place: b.Place, Ways: b.Ways})
			rest.Succs = b.Succs
			for _, next := range b.Succs {
				replaceBlock(next.Preds, b, rest)
			}
			b.Code, b.Succs, b.Cond = b.Code[:i], nil, nil
			Link(b, rest)
		}
	}
}
