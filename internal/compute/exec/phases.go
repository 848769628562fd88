package exec

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
)

// A phase is all that a work-group may do between two barriers that fence local memory. A local
// variable that a phase only reads cannot race there, so those reads need no record.

// variableSet has a bit for each of a kernel's variables. The last stands for all from there on.
type variableSet uint64

func variableOf(plan *ir.Plan, v *ir.Value) variableSet {
	return 1 << min(slices.Index(plan.Variables, v), 63)
}

// raceFreeReads returns the loads of local variables that no phase which has them may write.
func raceFreeReads(plan *ir.Plan, f *ir.Func) map[*ir.Value]bool {
	if !plan.Lockstep || !plan.Traits.Barriers {
		return nil
	}
	written, free := writtenInPhase(plan, f), map[*ir.Value]bool{}
	for v := range f.Values {
		if joint, ok := v.Detail.(ir.Joint); ok && joint.Op == ir.CopyStarted {
			return nil // An asynchronous copy goes on past barriers.
		}
		if v.Op != ir.Load {
			continue
		}
		if root := v.Args[0]; root.Op == ir.Variable && root.Storage().Space == check.Local && written[v.Block.Index]&variableOf(plan, root) == 0 {
			free[v] = true
		}
	}
	return free
}

// writtenInPhase returns, for each block, the variables that a phase which has it may write.
func writtenInPhase(plan *ir.Plan, f *ir.Func) []variableSet {
	written := make([]variableSet, len(f.Blocks))
	for _, b := range f.Blocks {
		for _, v := range b.Code {
			written[b.Index] |= writtenBy(plan, v)
		}
	}
	// The writes first flow back to the barriers that their phases begin with, and then forward to
	// the other blocks of those phases.
	for _, backward := range [...]bool{true, false} {
		for changed := true; changed; {
			changed = false
			for i := range f.Blocks {
				if backward {
					i = len(f.Blocks) - 1 - i
				}
				changed = flow(f.Blocks[i], written, backward) || changed
			}
		}
	}
	return written
}

// flow passes sets along the edges into a block, and reports whether that changed one.
func flow(b *ir.Block, written []variableSet, backward bool) (changed bool) {
	if beginsPhase(b) {
		return false
	}
	for _, before := range b.Preds {
		from, to := &written[before.Index], &written[b.Index]
		if backward {
			from, to = to, from
		}
		changed = changed || *from&^*to != 0
		*to |= *from
	}
	return changed
}

func beginsPhase(b *ir.Block) bool {
	if len(b.Code) == 0 || b.Code[0].Op != ir.Barrier || b.Code[0].Gate() != ir.WorkGroup {
		return false
	}
	semantics := b.Code[0].Args[0]
	return semantics.Op == ir.Const && ir.FenceOf(semantics.Imm)&check.LocalFence != 0
}

func writtenBy(plan *ir.Plan, v *ir.Value) variableSet {
	var root *ir.Value
	switch v.Op {
	case ir.Store, ir.Atomic:
		root = v.Args[0]
	case ir.Copy:
		root = v.Args[3]
	default:
		return 0
	}
	switch root.Op {
	case ir.Variable:
		return variableOf(plan, root)
	case ir.Input: // An argument points to global memory.
		return 0
	}
	return ^variableSet(0)
}
