// Package ir is the intermediate representation in which kernels are analysed: one function in
// SSA form, with every call inlined and every value a scalar.
package ir

import (
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/memory"
)

// Op says what a value is. Each comment gives its Args, and its Detail.
type Op uint8

// The operations. Those from Load on have side effects, so they are kept even if their result
// is unused.
const (
	Const    Op = iota // Imm
	Input              // an [InputKind], with Imm for which one
	Variable           // the address of a *[Storage]
	Undef              // a *memory.Origin
	Phi                // one argument for each predecessor
	Calc               // Calc applied to up to three arguments
	Keep               // a value from a loop, as it was when each work-item left the loop
	Splat              // a uniform value, copied to every work-item
	result             // result Imm of the Call that is its argument; only [Builder.Call] makes one

	Load       // address; an *[Access]
	Store      // address, value, and more values if [Access.MustBeDefined]; an *[Access]
	Touch      // address, condition: counts as a read where the condition holds; an *[Access]
	Atomic     // address, memory semantics, value, comparator; an *[Access]
	Copy       // destination, source, size; [Alignments]
	Forget     // a Variable, which becomes uninitialised
	CheckIndex // an index, which must be below Imm
	Fence      // memory semantics
	Barrier    // memory semantics; a [Scope], and Imm may be [AcrossGroups]
	Collective // value and, for a Shuffle, the source lane; a *[CollectiveOp]
	Call       // any; a [Print], [Geometry], [Image], [Annotation], [Assertion], [Trap], [Joint] or [Pause]
)

// Value is a scalar, or an instruction with no result.
type Value struct {
	Op     Op
	Bits   uint8 // 0 if there is no result
	Args   []*Value
	Imm    uint64
	Calc   alu.Op
	Detail any
	Place  *Place
	// Block is nil for constants, inputs and variables.
	Block *Block
	// ID is below [Func.NumValues].
	ID int
	// Varying is set if the value may differ between work-items that run together. Otherwise
	// it is uniform.
	Varying bool

	replacement *Value
}

// Is reports whether v is a calculation with a code.
func (v *Value) Is(code alu.Code) bool { return v.Op == Calc && v.Calc.Code == code }

// Hazard returns the hazard of a calculation, or nil if its result is sure to be defined.
func (v *Value) Hazard() *alu.Hazard {
	h := v.Calc.Hazard
	if h == nil {
		return nil
	}
	operand := v.Args[h.Operand]
	if operand.Op == Const && !h.Suspects(operand.Imm) ||
		operand.Is(alu.And) && operand.Args[1].Op == Const && h.ClearsUpTo(operand.Args[1].Imm) {
		return nil
	}
	return h
}

// IsResult reports whether v is one of the results that directly follow a Call, which sets them.
func (v *Value) IsResult() bool { return v.Op == result }

// IsConst reports whether v is that constant.
func (v *Value) IsConst(x uint64) bool { return v.Op == Const && v.Imm == x }

// Access returns the detail of a Load, Store, Touch or Atomic, and nil otherwise.
func (v *Value) Access() *Access {
	a, _ := v.Detail.(*Access)
	return a
}

// Place is a SPIR-V instruction, and the calls that lead to it.
type Place struct {
	Value  *spirv.Value
	Caller *Place
}

// Stack returns the source lines of a place, innermost first.
func (p *Place) Stack() (stack []finding.Frame) {
	for ; p != nil; p = p.Caller {
		stack = append(stack, p.Value.Frames()...)
	}
	// An entry point's wrapper has no line, and adds nothing to the function it calls.
	if n := len(stack); n > 1 && stack[n-1].Line == 0 && (stack[n-1].Function == "" || stack[n-1].Function == stack[n-2].Function) {
		return stack[:n-1]
	}
	return stack
}

// InputKind is a kind of value that a launch supplies.
type InputKind uint8

// The kinds of input. The first six are per dimension.
const (
	GroupID InputKind = iota
	LocalID
	NumGroups
	GlobalOffset
	LocalIndex
	WorkDims
	GroupInBatch // how many work-groups of the batch come before the work-item's own
	Argument     // 8 bytes at offset Imm>>32 of the argument with the index uint32(Imm)
)

// Storage is a local or private variable.
type Storage struct {
	Space check.Space
	// Size is in bytes, unless Param is the index of the Local argument that gives it.
	Size  uint64
	Param int // -1 if none
	Owner memory.Owner
	// Call is the call that bounds a private variable's lifetime, or nil if it belongs to the
	// kernel itself.
	Call *Place
	// OnStack is nil, except for a variable of a recursive function.
	OnStack *StackPlace
	// Mirror is set for a private variable that the kernel writes only for a debugger to read.
	Mirror bool
}

// StackPlace is a [check.StackPlace] whose stack has no address yet.
type StackPlace struct {
	Stack          *Value
	Offset         uint64
	HasGenerations bool
}

func (s *Storage) shared() bool { return s.Space == check.Local }

// OutOfScopeAt reports whether the variable's function has returned when a place is reached.
func (s *Storage) OutOfScopeAt(p *Place) bool {
	for s.Call != nil && p != nil && p != s.Call {
		p = p.Caller
	}
	return s.Call != nil && p == nil
}

// Access describes a Load, Store, Touch or Atomic.
type Access struct {
	Size, Align uint64
	// Space is the memory that the pointer's type names, if NamesSpace is set.
	Space      check.Space
	NamesSpace bool
	// MustBeDefined marks a store that must not put a wholly undefined value in global memory.
	// If it stores the first component of a vector, the others follow as extra arguments.
	MustBeDefined bool
	// Partial marks a load of one component of a vector.
	Partial  bool
	Volatile bool
	// MaybeUnused marks a load that does not count as a read, since its value may go unused.
	MaybeUnused bool
	// Update is what an atomic does, with Combine for a [Modify].
	Update  Update
	Combine alu.Op
	// Awaited marks an atomic whose result may decide whether its object is accessed
	// non-atomically. [Func.Prepare] sets it.
	Awaited bool

	// After [Plan.Legalize], the address is three arguments: the root pointer, a uniform base
	// and an index. The address is base + Displacement + index*Scale. Sign is the index's sign
	// bit, or 0 if the index needs no sign extension.
	Displacement, Scale, Sign uint64
}

// Update is a kind of atomic access.
type Update uint8

// The kinds of atomic access.
const (
	Observe Update = iota
	Exchange
	CompareExchange
	Modify
)

// Alignments are those of a Copy's destination and source.
type Alignments [2]uint64

// Scope is the set of work-items that take part in a barrier or a collective.
type Scope uint8

// The scopes.
const (
	WorkGroup Scope = iota
	SubGroup
	// Active is whichever work-items of a sub-group execute the instruction together.
	Active
)

// AcrossGroups marks a barrier of the work-group as a root barrier, which also waits for all other
// work-groups of the launch.
const AcrossGroups = 1

// IsRootBarrier reports whether v is a barrier across all work-groups.
func (v *Value) IsRootBarrier() bool { return v.Op == Barrier && v.Imm == AcrossGroups }

// CollectiveOp describes a Collective.
type CollectiveOp struct {
	Scope    Scope
	Pattern  Pattern
	Combine  alu.Op
	Identity uint64
	// Cluster, if not 0, splits a sub-group into parts of that size.
	Cluster int
	// Orders is set if the collective synchronises its members: what each did before it
	// happens before what any does after it.
	Orders bool
	// NeedsAll makes it a fault if part of the sub-group is absent from an [Active] scope.
	NeedsAll bool
}

// Pattern says which members' values go into each member's result.
type Pattern uint8

// The patterns.
const (
	Reduce Pattern = iota
	InclusiveScan
	ExclusiveScan
	Shuffle
	First
)
