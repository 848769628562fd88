package lower

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// Rules are the ways in which a kernel's language, or its compiler, orders work-items beyond
// what the instructions say. The zero value adds nothing to SPIR-V's own rules.
type Rules struct {
	// AtomicsOrder is set if atomics and fences cannot state a memory order or a scope.
	AtomicsOrder bool
	// GroupScopeIsDefault is set if a relaxed update with the scope of a work-group may stand
	// for one that states no scope, and so holds for the whole device.
	GroupScopeIsDefault bool
	// IntelShufflesNeedAll makes it a fault for part of a sub-group to execute a shuffle of
	// SPV_INTEL_subgroups.
	IntelShufflesNeedAll bool
	// MatrixLengthNeedsAll makes it a fault for part of a sub-group to ask how many elements of a
	// matrix each has.
	MatrixLengthNeedsAll bool
	// MatrixStrideCountsElements is set if the stride of a matrix in memory counts its elements, and not
	// what the pointer's type points at.
	MatrixStrideCountsElements bool
	// SubGroupFunctionsOrder makes a collective, a block access or an operation on a matrix order
	// the work-items of a sub-group that take part in it.
	SubGroupFunctionsOrder bool
	// FenceIsBarrierUpTo is the widest scope at which a sequentially consistent fence on
	// sub-group memory is a barrier for the work-items of a sub-group that reach it together.
	FenceIsBarrierUpTo FenceScope
	// BallotSplitsBarrier makes that fence two separate barriers, one for each outcome of the
	// last ballot.
	BallotSplitsBarrier bool
	// LoneBallotSplitsBarrier has [Rules.Refine] set BallotSplitsBarrier if the kernel has exactly
	// one ballot, never uses its result, and has no other operation on part of a sub-group.
	LoneBallotSplitsBarrier bool
	// BarriersOrderGlobal makes a barrier order global memory, whatever memory it names.
	BarriersOrderGlobal bool
	// PerWorkItem holds variables in local memory of which each work-item gets its own copy.
	PerWorkItem map[*spirv.Value]bool
}

// RuleSource picks the rules for a kernel, given what it can reach.
type RuleSource func(*spirv.Kernel, *spirv.Needs) Rules

// FenceScope is a set of the scopes that a fence may have.
type FenceScope uint8

// The sets of scopes.
const (
	NoScope FenceScope = iota
	SubGroupScope
	AnyScope
)

// Refine returns stricter rules if the optimised translation of a kernel shows that they
// apply.
func (r Rules) Refine(f *ir.Func) (_ Rules, stricter bool) {
	if !r.LoneBallotSplitsBarrier || r.BallotSplitsBarrier {
		return r, false
	}
	var collectives []*ir.Value
	for v := range f.Values {
		if slices.ContainsFunc(v.Args, isAmongActive) && !v.Observes() {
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
