package lower

import (
	"slices"

	"github.com/urmock/urmock/internal/spirv"
)

// Rules are the ways in which a kernel's language, or its compiler, orders work-items
// beyond what the instructions say. The zero value takes SPIR-V at its word.
type Rules struct {
	// AtomicsOrder is set if atomics and fences cannot state a memory order.
	AtomicsOrder bool
	// SubGroupFunctionsOrder makes a collective or a block access order the work-items of a
	// sub-group that take part in it.
	SubGroupFunctionsOrder bool
	// FenceIsBarrierUpTo is the widest scope at which a sequentially consistent fence on
	// sub-group memory is a barrier for the work-items of a sub-group that reach it together.
	FenceIsBarrierUpTo FenceScope
	// BarriersOrderGlobal makes a barrier order global memory, whatever memory it names.
	BarriersOrderGlobal bool
	// CommonPrologue is as in [check.Traits].
	CommonPrologue bool
}

// FenceScope is a set of the scopes that a fence may have.
type FenceScope uint8

// The sets of scopes.
const (
	NoScope FenceScope = iota
	SubGroupScope
	AnyScope
)

// RulesOf returns the rules for a kernel. It is the one place that knows the habits of compilers.
func RulesOf(k *spirv.Kernel, needs *spirv.Needs) Rules {
	if k.Language != spirv.SYCL {
		return Rules{AtomicsOrder: k.Language == spirv.OpenCLC1}
	}
	// SYCL 2020 makes every group function and algorithm a synchronization point.
	rules := Rules{SubGroupFunctionsOrder: true}

	// SPIR-V has no barrier for part of a sub-group, so DPC++ emits a fence and relies on
	// lockstep. It is just what atomic_fence emits, and a wide one is most likely that,
	// unless the kernel takes a ballot, as it must to make most kinds of non-uniform group.
	rules.FenceIsBarrierUpTo = SubGroupScope
	if uses(needs, spirv.OpGroupNonUniformBallot) {
		rules.FenceIsBarrierUpTo = AnyScope
	}

	// Each work-item of a parallel_for_work_group builds the group's one copy of the function
	// object. And SYCL's implicit barriers order all memory, though DPC++ names only local.
	if isHierarchical(needs) {
		rules.CommonPrologue, rules.BarriersOrderGlobal = true, true
	}
	return rules
}

// isHierarchical reports whether a SYCL kernel is a parallel_for_work_group. DPC++ picks
// the leader of such a kernel by a built-in that its headers never use, and has it share
// values through variables in local memory.
func isHierarchical(needs *spirv.Needs) bool {
	picksLeader := slices.ContainsFunc(needs.Values, func(v *spirv.Value) bool {
		builtIn, ok := v.BuiltIn()
		return ok && builtIn == spirv.BuiltInLocalInvocationIndex
	})
	return picksLeader && slices.ContainsFunc(needs.Values, func(v *spirv.Value) bool {
		return v.Op == spirv.OpVariable && v.Type.Storage == spirv.StorageClassWorkgroup
	})
}

func uses(needs *spirv.Needs, op spirv.Op) bool {
	for _, f := range needs.Functions {
		for _, block := range f.Blocks {
			if slices.ContainsFunc(block.Instructions, func(v *spirv.Value) bool { return v.Op == op }) {
				return true
			}
		}
	}
	return false
}
