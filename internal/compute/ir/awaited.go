package ir

import (
	"maps"
	"slices"
)

// findAwaited marks each atomic whose result may decide whether the kernel accesses the
// atomic's own object non-atomically, as a ticket decides which group resets the counter.
//
// It computes a backward slice from the branches that guard non-atomic accesses, through
// values, memory and further branches. For each value it records the objects whose accesses
// depend on that value.
func (p *Plan) findAwaited(f *Func) {
	s := slicer{Plan: p, numbers: map[*Value]int{}, writers: map[*Value][]*Value{}, read: map[*Value]objectSet{}}
	for v := range f.Values {
		if v.Op == Atomic && s.numbers[p.object(v.Args[0])] == 0 {
			s.numbers[p.object(v.Args[0])] = len(s.numbers) + 1
		}
		if v.Op == Atomic || v.Op == Store || v.Op == Copy {
			object := p.object(v.Args[0])
			s.writers[object] = append(s.writers[object], v)
		}
	}
	if len(s.numbers) == 0 {
		return
	}
	s.guards, s.decides, s.guarded = f.guards(), make([]objectSet, f.NumValues), make([]objectSet, len(f.Blocks))
	for v := range f.Values {
		switch v.Op {
		case Load, Store, Touch:
			s.addBranch(s.guards[v.Block.Index], s.aliases(v.Args[0]))
		case Copy:
			s.addBranch(s.guards[v.Block.Index], s.aliases(v.Args[0])|s.aliases(v.Args[1]))
		}
	}
	for len(s.work) > 0 {
		v := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		s.visit(v)
	}
}

// objectSet has a bit for each object that atomics access. If there are more than 64, some
// share a bit.
type objectSet uint64

// slicer is the state of [Plan.findAwaited]. In its maps, a nil key stands for an unknown
// object.
type slicer struct {
	*Plan
	numbers map[*Value]int      // a number, from 1, for each object that atomics access
	writers map[*Value][]*Value // by object
	guards  []*Block            // as [Func.guards] returns them

	// Each of these holds the objects whose non-atomic accesses depend on something.
	decides []objectSet          // on a value, by ID
	guarded []objectSet          // on a block's branch, by index
	read    map[*Value]objectSet // on what is written to an object

	work []*Value // values whose sets have grown
}

// aliases returns the atomically accessed objects that a pointer may point into.
func (s *slicer) aliases(pointer *Value) (set objectSet) {
	object := s.object(pointer)
	if object == nil {
		return ^set
	}
	for _, candidate := range [...]*Value{object, nil} {
		if number := s.numbers[candidate]; number != 0 {
			set |= 1 << (number % 64)
		}
	}
	return set
}

// visit propagates a value's set to everything that the value depends on.
func (s *slicer) visit(v *Value) {
	set := s.decides[v.ID]
	s.add(set, v.Args...)
	switch v.Op {
	case Phi:
		for _, pred := range v.Block.Preds {
			s.addBranch(pred, set)
		}
	case Load:
		s.addWriters(s.object(v.Args[0]), set)
	case Atomic:
		s.addWriters(s.object(v.Args[0]), set)
		v.Access().Awaited = set&s.aliases(v.Args[0]) != 0
	}
}

func (s *slicer) add(set objectSet, values ...*Value) {
	for _, v := range values {
		if set&^s.decides[v.ID] != 0 {
			s.decides[v.ID] |= set
			s.work = append(s.work, v)
		}
	}
}

// addBranch adds set to the condition that ends a block, if any, and to the conditions that
// guard the block.
func (s *slicer) addBranch(b *Block, set objectSet) {
	for ; b != nil && set&^s.guarded[b.Index] != 0; b = s.guards[b.Index] {
		s.guarded[b.Index] |= set
		if b.Cond != nil {
			s.add(set, b.Cond)
		}
	}
}

// addWriters adds set to whatever decides an object's contents: the operands and the guards of
// the instructions that may write to it. The result of an atomic is not one of those.
func (s *slicer) addWriters(object *Value, set objectSet) {
	if set&^s.read[object] == 0 {
		return
	}
	s.read[object] |= set
	writers := slices.Concat(s.writers[object], s.writers[nil])
	if object == nil {
		writers = slices.Concat(slices.Collect(maps.Values(s.writers))...)
	}
	for _, v := range writers {
		s.add(set, v.Args...)
		s.addBranch(s.guards[v.Block.Index], set)
		if v.Op == Copy {
			s.addWriters(s.object(v.Args[1]), set)
		}
	}
}

// guards returns, for each block by index, the nearest earlier block whose branch may decide
// whether it runs, or nil. A loop may never end, so its exits guard everything after it.
func (f *Func) guards() []*Block {
	// joins holds the first block that every path from a block reaches, its immediate post-dominator.
	end := len(f.Blocks)
	joins := make([]int, end)
	for _, b := range slices.Backward(f.Blocks) {
		join := end
		if len(b.Succs) > 0 && !slices.ContainsFunc(b.Succs, func(next *Block) bool { return next.Index <= b.Index }) {
			join = b.Succs[0].Index
			for other := b.Succs[len(b.Succs)-1].Index; join != other; {
				join, other = joins[min(join, other)], max(join, other)
			}
		}
		joins[b.Index] = join
	}
	guards := make([]*Block, end)
	var guard *Block
	for _, b := range f.Blocks {
		for guard != nil && joins[guard.Index] <= b.Index {
			guard = guards[guard.Index]
		}
		guards[b.Index] = guard
		if b.Cond != nil {
			guard = b
		}
	}
	return guards
}

// object returns the variable or argument that a pointer is derived from, or nil if that is
// unknown.
func (p *Plan) object(pointer *Value) *Value {
	if root := p.root(pointer); root.Block == nil {
		return root
	}
	return nil
}
