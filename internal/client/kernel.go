package client

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/lower"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// KernelRules returns the rules that a kernel's language and its compiler add to those of
// SPIR-V. It is a [lower.RuleSource].
func KernelRules(k *spirv.Kernel, needs *spirv.Needs) lower.Rules {
	if k.Language != spirv.SYCL {
		// The translator gives atomic_inc and its kin the scope of a work-group, though they
		// are atomic for the whole device.
		return lower.Rules{AtomicsOrder: k.Language == spirv.OpenCLC1, GroupScopeIsDefault: true}
	}
	// SYCL 2020 makes every group function and algorithm a synchronization point, which all
	// members must reach. DPC++ uses Intel's shuffles only where the group is a whole sub-group.
	// It asks for the length of a matrix only in joint_matrix_apply and joint_matrix_copy.
	rules := lower.Rules{SubGroupFunctionsOrder: true, IntelShufflesNeedAll: true, MatrixLengthNeedsAll: true}
	// The type of a pointer is whatever the translator has guessed from its other uses.
	rules.MatrixStrideCountsElements = true

	// SPIR-V has no barrier for part of a sub-group, so DPC++ emits a fence and relies on
	// lockstep. But atomic_fence emits the same instruction, so a fence that is wider than a
	// sub-group counts as a barrier only if the kernel shows that it has a non-uniform group.
	rules.FenceIsBarrierUpTo = lower.SubGroupScope
	if uses(needs, impliesNonUniformGroup) {
		rules.FenceIsBarrierUpTo = lower.AnyScope
		// The barrier for a ballot group does not say who the members are. But a ballot that has
		// no other use must have been made for it.
		rules.LoneBallotSplitsBarrier = true
	}

	// In a parallel_for_work_group, SYCL's implicit barriers order all memory, though DPC++
	// names only local memory. Also, every work-item constructs the function object, with its
	// own state such as its position in a stream, though DPC++ allocates only one for the
	// group.
	if isHierarchical(needs) {
		rules.BarriersOrderGlobal, rules.PerWorkItem = true, prologueVariables(k.Function)
	}
	return rules
}

// isHierarchical reports whether a SYCL kernel is a parallel_for_work_group. DPC++ picks
// the leader of such a kernel by a built-in that its headers never use, and has it share
// values through variables in local memory.
func isHierarchical(needs *spirv.Needs) bool {
	return slices.ContainsFunc(needs.Values, picksLeader) && slices.ContainsFunc(needs.Values, isLocalVariable)
}

func picksLeader(v *spirv.Value) bool {
	if v.Op != spirv.OpVariable {
		return false
	}
	builtIn, ok := v.BuiltIn()
	return ok && builtIn == spirv.BuiltInLocalInvocationIndex
}

func isLocalVariable(v *spirv.Value) bool {
	return v.Op == spirv.OpVariable && v.Type.Storage == spirv.StorageClassWorkgroup
}

// prologueVariables returns the local variables that all work-items of a hierarchical kernel
// write to, or pass to a function, before its first barrier and before the branch that only
// the leader takes.
func prologueVariables(kernel *spirv.Function) map[*spirv.Value]bool {
	built, visited, leaderPicked := map[*spirv.Value]bool{}, map[*spirv.Function]bool{}, false
	note := func(pointers []*spirv.Value) {
		for _, pointer := range pointers {
			if root := rootOf(pointer); isLocalVariable(root) {
				built[root] = true
			}
		}
	}
	var ends func(f *spirv.Function) bool // reports whether the prologue ends in f
	ends = func(f *spirv.Function) bool {
		visited[f] = true
		for _, block := range f.Blocks {
			for _, v := range block.Instructions {
				leaderPicked = leaderPicked || slices.ContainsFunc(v.Args, picksLeader)
				switch {
				case v.Op == spirv.OpControlBarrier, leaderPicked && len(v.Targets) > 1:
					return true
				case v.Op == spirv.OpStore, v.Op == spirv.OpCopyMemory, v.Op == spirv.OpCopyMemorySized:
					note(v.Args[:1])
				case v.Op == spirv.OpFunctionCall:
					note(v.Args)
					if !visited[v.Callee] && ends(v.Callee) {
						return true
					}
				}
			}
		}
		return false
	}
	ends(kernel)
	return built
}

// rootOf returns what a pointer was made from by casts and offsets.
func rootOf(pointer *spirv.Value) *spirv.Value {
	for range maxDerivation {
		if !pointer.Op.DerivesPointer() {
			break
		}
		pointer = pointer.Args[0]
	}
	return pointer
}

// maxDerivation is more steps than a compiler takes from a variable to a member. It ends
// the walk in a damaged module, where a pointer may be made from itself.
const maxDerivation = 64

// impliesNonUniformGroup reports whether an instruction is a ballot, which creates most kinds
// of non-uniform group, or a reduction over a fixed-size group. Creating a fixed-size group
// emits no instruction.
func impliesNonUniformGroup(v *spirv.Value) bool {
	reduces := v.Op >= spirv.OpGroupNonUniformIAdd && v.Op <= spirv.OpGroupNonUniformLogicalXor
	return v.Op == spirv.OpGroupNonUniformBallot || reduces && spirv.GroupOperation(v.Literals[0]) == spirv.GroupOperationClusteredReduce
}

// uses reports whether a kernel can reach an instruction that matches.
func uses(needs *spirv.Needs, matches func(*spirv.Value) bool) bool {
	for _, f := range needs.Functions {
		for _, block := range f.Blocks {
			if slices.ContainsFunc(block.Instructions, matches) {
				return true
			}
		}
	}
	return false
}
