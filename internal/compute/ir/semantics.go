package ir

import (
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// The memory semantics of an atomic, a fence or a barrier are SPIR-V's, with more in their unused bits.

// ScopeShift is where a [check.MemoryScope] is added to memory semantics.
const ScopeShift = 26

// ScopeOf returns the memory scope in some memory semantics.
func ScopeOf(semantics uint64) check.MemoryScope {
	return check.MemoryScope(semantics >> ScopeShift & 3)
}

// FailsRelaxed is added to the memory semantics of a compare-exchange that acquires nothing if
// it fails.
const FailsRelaxed = 1 << 30

// SystemWide is added to the memory semantics of an atomic whose scope includes the host.
const SystemWide = 1 << 29

// OrderOf returns the memory order in some memory semantics.
func OrderOf(semantics uint64) (order check.Order) {
	const both = spirv.MemorySemanticsAcquireRelease | spirv.MemorySemanticsSequentiallyConsistent
	if spirv.MemorySemantics(semantics)&(spirv.MemorySemanticsAcquire|both) != 0 {
		order |= check.Acquire
	}
	if spirv.MemorySemantics(semantics)&(spirv.MemorySemanticsRelease|both) != 0 {
		order |= check.Release
	}
	return order
}

// FenceOf returns the memory spaces in some memory semantics.
func FenceOf(semantics uint64) (fence check.Fence) {
	if spirv.MemorySemantics(semantics)&(spirv.MemorySemanticsCrossWorkgroupMemory|spirv.MemorySemanticsImageMemory) != 0 {
		fence |= check.GlobalFence
	}
	if spirv.MemorySemantics(semantics)&spirv.MemorySemanticsWorkgroupMemory != 0 {
		fence |= check.LocalFence
	}
	return fence
}

// ReachOf returns the scope within which a fence or a barrier orders. Local memory is the only
// kind that does not reach beyond the work-group.
func ReachOf(semantics uint64) check.MemoryScope {
	if FenceOf(semantics)&check.GlobalFence == 0 {
		return max(ScopeOf(semantics), check.ScopeWorkGroup)
	}
	return ScopeOf(semantics)
}

// orderingScope returns the narrowest scope with which an atomic, a fence or a barrier may acquire
// or release, and whether it may at all. A barrier orders its own members without doing either.
func (v *Value) orderingScope() (scope check.MemoryScope, orders bool) {
	semantics := v.Args[0]
	if v.Op == Atomic {
		semantics = v.Args[1]
	}
	switch {
	case semantics.Op != Const:
		return check.ScopeSubGroup, true
	case v.Op == Atomic:
		return ScopeOf(semantics.Imm), OrderOf(semantics.Imm) != check.Relaxed
	}
	members := check.ScopeWorkItem
	switch v.Gate() {
	case WorkGroup:
		members = check.ScopeWorkGroup
	case SubGroup:
		members = check.ScopeSubGroup
	}
	return ReachOf(semantics.Imm), ReachOf(semantics.Imm) < members
}
