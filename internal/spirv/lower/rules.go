package lower

import (
	"slices"

	"github.com/urmock/urmock/internal/spirv"
	"github.com/urmock/urmock/internal/spirv/ir"
)

// Rules are the ways in which a kernel's language, or its compiler, orders work-items beyond
// what the instructions say. The zero value adds nothing to SPIR-V's own rules.
type Rules struct {
	// AtomicsOrder is set if atomics and fences cannot state a memory order.
	AtomicsOrder bool
	// SubGroupFunctionsOrder makes a collective or a block access order the work-items of a
	// sub-group that take part in it.
	SubGroupFunctionsOrder bool
	// FenceIsBarrierUpTo is the widest scope at which a sequentially consistent fence on
	// sub-group memory is a barrier for the work-items of a sub-group that reach it together.
	FenceIsBarrierUpTo FenceScope
	// BallotSplitsBarrier makes that fence two separate barriers, one for each outcome of the
	// last ballot.
	BallotSplitsBarrier bool
	// BarriersOrderGlobal makes a barrier order global memory, whatever memory it names.
	BarriersOrderGlobal bool
	// PerWorkItem holds variables in local memory of which each work-item gets its own copy.
	PerWorkItem map[*spirv.Value]bool
}

// FenceScope is a set of the scopes that a fence may have.
type FenceScope uint8

// The sets of scopes.
const (
	NoScope FenceScope = iota
	SubGroupScope
	AnyScope
)

// RulesOf returns the rules for a kernel. This file is the one place that knows the habits of compilers.
func RulesOf(k *spirv.Kernel, needs *spirv.Needs) Rules {
	if k.Language != spirv.SYCL {
		return Rules{AtomicsOrder: k.Language == spirv.OpenCLC1}
	}
	// SYCL 2020 makes every group function and algorithm a synchronization point.
	rules := Rules{SubGroupFunctionsOrder: true}

	// SPIR-V has no barrier for part of a sub-group, so DPC++ emits a fence and relies on
	// lockstep. But atomic_fence emits the same instruction, so a fence that is wider than a
	// sub-group counts as a barrier only if the kernel shows that it has a non-uniform group.
	rules.FenceIsBarrierUpTo = SubGroupScope
	if uses(needs, impliesNonUniformGroup) {
		rules.FenceIsBarrierUpTo = AnyScope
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

// Refine returns stricter rules if the optimised translation of a kernel shows that they
// apply.
//
// The barrier that DPC++ emits for a ballot group does not say who the members are. But if a
// kernel has exactly one ballot, never uses its result, and has no other operation on part of
// a sub-group, the ballot must have been made for that barrier.
func (r Rules) Refine(f *ir.Func) (_ Rules, stricter bool) {
	if r.FenceIsBarrierUpTo != AnyScope || r.BallotSplitsBarrier {
		return r, false
	}
	var collectives []*ir.Value
	for v := range f.Values {
		if slices.ContainsFunc(v.Args, isAmongActive) {
			return r, false
		}
		if isAmongActive(v) {
			collectives = append(collectives, v)
		}
	}
	r.BallotSplitsBarrier = len(collectives) == 2 && slices.ContainsFunc(collectives, isBallot) && slices.ContainsFunc(collectives, isMeeting)
	return r, r.BallotSplitsBarrier
}

func isAmongActive(v *ir.Value) bool { return v.Op == ir.Collective && v.Gate() == ir.Active }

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
		switch pointer.Op {
		case spirv.OpBitcast, spirv.OpPtrCastToGeneric, spirv.OpGenericCastToPtr, spirv.OpAccessChain,
			spirv.OpInBoundsAccessChain, spirv.OpPtrAccessChain, spirv.OpInBoundsPtrAccessChain:
			pointer = pointer.Args[0]
		default:
			return pointer
		}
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
