package ir

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/check"
)

// Plan says how a kernel's work-items can be run together.
type Plan struct {
	// Groups is the number of work-groups that run as one batch, and Lanes the number of
	// work-items in the batch.
	Groups, Lanes int
	// Independent is set if any number of work-groups could run as one batch.
	Independent bool
	// Joinable is set if they could with [Joining], though they cooperate. Such a batch is valid
	// only in Lockstep.
	Joinable bool
	// Scattered is set if the inputs of kind [GroupID] vary. Otherwise they are those of the
	// batch's first work-group.
	Scattered bool
	// Lockstep is set if running the earliest block first is sure to bring all work-items to
	// each barrier together, and none polls for another. Otherwise work-items must be able to
	// overtake each other, so every computed value is varying.
	Lockstep bool
	// Signals is set if an atomic may decide a branch, as when work-items wait for each other.
	Signals bool
	// RootBarriers is set if work-groups may wait for each other at a barrier.
	RootBarriers bool
	Traits       check.Traits
	// Variables are the variables that were not promoted to values.
	Variables []*Value

	roots []*Value // by ID
}

// root returns the value that a pointer was derived from by offsets alone. It
// says which object the pointer must stay in.
func (p *Plan) root(pointer *Value) *Value {
	pointer = base(pointer)
	switch {
	case pointer.Op == Splat:
		return p.root(pointer.Args[0])
	case pointer.Op == Keep:
		if root := p.root(pointer.Args[0]); root.Block == nil {
			return root
		}
	case pointer.ID < len(p.roots) && p.roots[pointer.ID] != nil:
		return p.roots[pointer.ID]
	}
	return pointer
}

// Batching says what a launch allows the work-groups of a batch to be.
type Batching uint8

// The kinds of batching.
const (
	Singly    Batching = iota // there is one work-group, or their sizes differ
	Scattered                 // they may have any ids
	InARow                    // their ids rise by one in the first dimension, and agree in the others

	// Joining is added to one of those to allow work-groups that have barriers or local memory.
	Joining Batching = 1 << 7
)

// Prepare orders the blocks of an optimised kernel and finds which values are uniform, for
// work-groups of the given size. So many of them run together as one batch, if they can.
func (f *Func) Prepare(groupSize, together int, batching Batching) (*Plan, error) {
	p := &Plan{Groups: 1}
	f.deferReads()
	used := f.sweep()
	if f.Instrumenter != nil {
		used = f.usedByKernel()
	}
	f.finished("defer reads")
	cooperates := p.survey(f, used)
	f.splitAtGates()
	if err := f.order(); err != nil {
		return nil, err
	}
	f.stage = ordered
	f.finished("order")
	p.findRoots(f)
	p.findAwaited(f)
	polls := p.findPolling(f, used)
	joining, batching := batching&Joining != 0, batching&^Joining
	apart := batching != Singly && !polls && !p.Traits.Acquires && !p.RootBarriers && !f.Unoptimized
	p.Independent, p.Joinable = apart && !cooperates, apart && cooperates && p.canJoin(f)
	if p.Independent || p.Joinable && joining {
		p.Groups = together
	}
	p.Scattered = p.Groups > 1 && batching == Scattered
	if p.Groups > 1 && batching == InARow {
		f.countFromFirstGroup()
	}
	p.Lanes = groupSize * p.Groups
	if p.Lanes == 1 {
		p.Lockstep = !slices.ContainsFunc(f.Blocks, func(b *Block) bool { return b.Loop != nil && b.Loop.Irreducible }) && !polls
		return p, nil
	}
	p.Lockstep = p.findVarying(f) && !polls && !f.Unoptimized
	if !p.Lockstep {
		f.compareIterations()
	}
	for v := range f.Values {
		v.Varying = v.Varying || !p.Lockstep
	}
	f.dropKeeps(!p.Lockstep)
	f.stage = prepared
	f.finished("find varying")
	return p, nil
}

// countFromFirstGroup writes a work-group's id as the sum of a uniform term and one that is the
// same in every batch.
func (f *Func) countFromFirstGroup() {
	key := leaf{Input, GroupID, 64, 0}
	own, entry := f.leaves[key], f.Blocks[0]
	if own == nil {
		return
	}
	delete(f.leaves, key)
	rest := entry.Code
	entry.Code = nil
	own.replacement = (&Builder{Func: f, Block: entry}).Binary(alu.Add, f.Input(GroupInBatch, 0), f.Input(GroupID, 0))
	entry.Code = append(entry.Code, rest...)
	f.sweep()
}

// survey lists the variables and finds the traits. It reports whether the work-items of a
// group cooperate, by waiting for each other or sharing local memory.
func (p *Plan) survey(f *Func, used []bool) (cooperates bool) {
	p.listVariables(f)
	for v := range f.Values {
		if v.Op == Load {
			a := v.Access()
			a.MaybeUnused = a.MaybeUnused || a.Partial && !used[v.ID]
		}
		p.RootBarriers = p.RootBarriers || v.IsRootBarrier()
		p.Traits.Barriers = p.Traits.Barriers || v.Op == Collective || v.Gate() != Active
	}
	p.findOrders(f, used)
	return p.Traits.Barriers || slices.ContainsFunc(p.Variables, func(v *Value) bool { return v.Storage().shared() })
}

func (p *Plan) listVariables(f *Func) {
	listed := map[*Value]bool{}
	for v := range f.Values {
		for _, arg := range v.Args {
			if arg.Op != Variable || listed[arg] {
				continue
			}
			// A stack comes before its variables, even if no instruction names it any more.
			if place := arg.Storage().OnStack; place != nil && !listed[place.Stack] {
				listed[place.Stack], p.Variables = true, append(p.Variables, place.Stack)
			}
			listed[arg], p.Variables = true, append(p.Variables, arg)
		}
	}
}

// findOrders finds whether the checker must track releases, and within which scopes. It must if an
// atomic may acquire one, or if a barrier may pass on a fence of global memory.
func (p *Plan) findOrders(f *Func, used []bool) {
	observes, orders, fences := false, false, false
	for v := range f.Values {
		if v.Op != Atomic && v.Op != Fence && v.Op != Barrier {
			continue
		}
		observes = observes || v.Op == Atomic && used[v.ID]
		if semantics := v.Args[0]; v.Op == Fence {
			fences = fences || semantics.Op != Const || FenceOf(semantics.Imm)&check.GlobalFence != 0 && ScopeOf(semantics.Imm) <= check.ScopeWorkGroup
		}
		if scope, ordering := v.orderingScope(); ordering {
			orders, p.Traits.NarrowestOrder = true, max(p.Traits.NarrowestOrder, scope)
		}
	}
	p.Traits.Acquires = observes && orders || fences && p.Traits.Barriers
}

// findRoots finds the phis and selects whose pointers all come from one argument
// or variable.
func (p *Plan) findRoots(f *Func) {
	p.roots = make([]*Value, f.NumValues)
	for changed := true; changed; {
		changed = false
		for v := range f.Values {
			if v.Bits != 64 || v.Op != Phi && !v.Is(alu.Select) || p.roots[v.ID] == v {
				continue
			}
			if root := p.commonRoot(v); root != p.roots[v.ID] {
				p.roots[v.ID], changed = root, true
			}
		}
	}
}

// commonRoot returns the root that all pointers of a phi or select share. It returns nil if
// none is known yet, and v if they differ.
func (p *Plan) commonRoot(v *Value) *Value {
	common, choices := p.roots[v.ID], v.Args
	if v.Op != Phi {
		choices = choices[1:]
	}
	for _, choice := range choices {
		root := base(choice)
		if root.Op == Phi || root.Is(alu.Select) {
			root = p.roots[root.ID]
		}
		switch {
		case root == nil || root.Op == Undef:
		case root.Block != nil || common != nil && root != common:
			return v
		default:
			common = root
		}
	}
	return common
}

// users returns the phis and instructions, other than observers, that use each value, by ID.
func (f *Func) users() [][]*Value {
	users := make([][]*Value, f.NumValues)
	for v := range f.Values {
		if v.Observes() {
			continue
		}
		for _, arg := range v.Args {
			users[arg.ID] = append(users[arg.ID], v)
		}
	}
	return users
}

// findPolling marks the loops that contain both an atomic or volatile read and a branch that
// such a read may decide. It reports whether there are any.
func (p *Plan) findPolling(f *Func, used []bool) (polls bool) {
	var work []*Value
	reads := map[*Loop]bool{}
	for v := range f.Values {
		if (v.Op == Atomic || v.Op == Load && v.Access().Volatile) && used[v.ID] {
			work = append(work, v)
			for l := v.Block.Loop; l != nil; l = l.Parent {
				reads[l] = true
			}
		}
	}
	if len(work) == 0 {
		return false
	}
	atomics := slices.ContainsFunc(work, func(v *Value) bool { return v.Op == Atomic })
	depends := p.dependents(f, work)
	decides := false
	for _, b := range f.Blocks {
		if b.Cond == nil || !depends[b.Cond.ID] {
			continue
		}
		decides = true
		for l := b.Loop; l != nil; l = l.Parent {
			l.Polls = reads[l]
			polls = polls || l.Polls
		}
	}
	// In a language without memory orders, assume that an atomic which decides a branch is a
	// lock or a flag.
	p.Signals = atomics && decides
	f.AtomicsOrder = f.AtomicsOrder && p.Signals
	p.Traits.Acquires = p.Traits.Acquires || f.AtomicsOrder
	return polls
}

// dependents returns which values, by ID, may be computed from those in work, either directly
// or through a local or private variable.
func (p *Plan) dependents(f *Func, work []*Value) []bool {
	users, depends := f.users(), make([]bool, f.NumValues)
	loads := map[*Value][]*Value{}
	for v := range f.Values {
		if v.Op == Load && p.root(v.Args[0]).Op == Variable {
			loads[p.root(v.Args[0])] = append(loads[p.root(v.Args[0])], v)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		if depends[v.ID] {
			continue
		}
		depends[v.ID], work = true, append(work, users[v.ID]...)
		if v.Op == Store {
			root := p.root(v.Args[0])
			work = append(work, loads[root]...)
			delete(loads, root)
		}
	}
	return depends
}
