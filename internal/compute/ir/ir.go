// Package ir is the intermediate representation in which kernels are analysed: one function in
// SSA form, with every call inlined and every value a scalar.
package ir

import (
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/texel"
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
	// Stack is nil, except for a variable of a recursive function. It is then the variable that
	// holds each call's copy, as [check.CallDistance] describes.
	Stack *Value
	// Mirror is set for a private variable that the kernel writes only for a debugger to read.
	Mirror bool
}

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

// Print is a call of printf, with one element for each value to print. The call's arguments
// are the format's address and then the components of those values. The elements' Components
// give only their number.
type Print []clstd.Arg

// Geometry is a function of whole vectors. The arguments are the components of one or two.
type Geometry struct {
	Op                  spirv.Std
	Func                clstd.VectorFunc
	Components, Results int
	Used                int // how many of the components affect the result
}

// Image is an operation on an image. The arguments are the image, a sampler, three
// coordinates and, for a write, four components.
type Image struct {
	Op ImageOp
	// Channels is what the kernel takes the image's channels for.
	Channels texel.Channels
	// Shape is what it takes the image's shape for.
	Shape texel.Shape
	// Components and ComponentSize, in bytes, describe the colour of a write as the kernel gave it.
	Components, ComponentSize int
}

// OwnSampler is the sampler of an [Image] that uses the one in a bindless handle.
const OwnSampler = 1 << 24

// ImageOp says what an [Image] does.
type ImageOp uint8

// The operations on images.
const (
	ImageRead ImageOp = iota
	ImageSampleInt
	ImageSampleFloat
	ImageWrite
	ImageQuery // results: three extents, the channel order and the channel type
	// These read or write four raw bytes of a 2D image. Their first coordinate is in bytes.
	ImageReadWord
	ImageWriteWord
)

// Results returns how many results the operation has.
func (op ImageOp) Results() int {
	switch op {
	case ImageWrite, ImageWriteWord:
		return 0
	case ImageReadWord:
		return 1
	case ImageQuery:
		return 5
	}
	return 4
}

// Writes reports whether the operation changes the image.
func (op ImageOp) Writes() bool { return op == ImageWrite || op == ImageWriteWord }

// Joint is a call that all work-items of a scope make with the same arguments.
type Joint struct {
	Scope Scope
	Op    JointOp
	Size  uint64 // of an element that is copied
}

// JointOp says what a Joint is. Each comment gives its arguments.
type JointOp uint8

// The joint calls.
const (
	// CopyStarted follows the accesses of an asynchronous copy: destination, source,
	// the stride of each, the number of elements, an event. Its result is the copy's event.
	CopyStarted     JointOp = iota
	WaitForCopy             // an event
	BroadcastFrom           // the source work-item
	SameIteration           // the loop iteration in which the preceding gate was reached
	MatrixOperation         // those operands of an instruction on a matrix that must be the same
)

// Annotation is a call of the ITT stub for a kind of event, with its arguments.
type Annotation string

// Assertion is a failed assert. The arguments are the addresses of the expression
// and of the file's name, and the line.
type Assertion struct{}

// Trap is an instruction that must not be reached, with the message for when it is.
type Trap string

// Block is a basic block.
type Block struct {
	Phis, Code []*Value
	// Succs has no element if work-items end here, one for a jump, and two, for true
	// and false, if there is a Cond. No block is in it twice.
	Preds, Succs []*Block
	Cond         *Value
	Place        *Place // of the branch
	// Probes are passed by each work-item that runs the block, and Ways by those that go to each
	// of two successors. There are none unless the kernel is being counted.
	Probes []Probe
	Ways   [2]Probe
	// Index is the block's place in [Func.Blocks].
	Index int
	// Loop is the innermost loop around the block. [Func.Prepare] sets it.
	Loop *Loop
}

// Func is a kernel.
type Func struct {
	Blocks    []*Block // the entry comes first
	NumValues int
	// AtomicsOrder is set if atomics have no memory order of their own, as in OpenCL C 1.2.
	AtomicsOrder bool
	Debug

	stage  stage
	leaves map[leaf]*Value
}

// Debug lets tests and debuggers look into a compilation. The zero value changes nothing.
type Debug struct {
	// Unoptimized turns off everything that only makes a kernel faster: algebraic folding,
	// promotion of variables, uniform values and batches of work-groups.
	Unoptimized bool
	MachineCode Tiering
	// ImagesByLane makes each work-item read and write images on its own, by the plain path.
	ImagesByLane bool
	// AfterPass, unless nil, is called with the name of each pass that has run.
	AfterPass func(pass string, f *Func)
	// Instrumenter, unless nil, adds observers (observe.go).
	Instrumenter Instrumenter
}

// Tiering says when a kernel's calculations are compiled to machine code, where that is possible.
type Tiering uint8

// The times to compile.
const (
	WhenHot Tiering = iota
	AtOnce
	Never
)

// stage says which passes have run on a function. Each stage adds to the rules that
// [Func.Verify] checks.
type stage uint8

const (
	built stage = iota
	ordered
	prepared
	legalized
)

// finished marks the end of a pass.
func (f *Func) finished(pass string) {
	if f.AfterPass != nil {
		f.AfterPass(pass, f)
	}
}

// leaf identifies a constant or an input.
type leaf struct {
	op   Op
	kind InputKind
	bits uint8
	imm  uint64
}

// NewBlock adds an empty block.
func (f *Func) NewBlock() *Block {
	b := &Block{Index: len(f.Blocks)}
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewValue returns a value that is in no block yet.
func (f *Func) NewValue(op Op, bits uint8, args ...*Value) *Value {
	f.NumValues++
	return &Value{Op: op, Bits: bits, Args: args, ID: f.NumValues - 1}
}

// Const returns a constant.
func (f *Func) Const(bits uint8, x uint64) *Value {
	return f.leaf(leaf{op: Const, bits: bits, imm: x & alu.Mask(bits)})
}

// Input returns a 64-bit value that the launch supplies.
func (f *Func) Input(kind InputKind, which uint64) *Value {
	return f.leaf(leaf{Input, kind, 64, which})
}

func (f *Func) leaf(key leaf) *Value {
	v := f.leaves[key]
	if v == nil {
		if f.leaves == nil {
			f.leaves = map[leaf]*Value{}
		}
		v = f.NewValue(key.op, key.bits)
		v.Imm, v.Detail, f.leaves[key] = key.imm, key.kind, v
	}
	return v
}

// NewPhi adds a phi with no arguments to a block.
func (f *Func) NewPhi(b *Block, bits uint8) *Value {
	phi := f.NewValue(Phi, bits)
	phi.Block, b.Phis = b, append(b.Phis, phi)
	return phi
}

// Link adds an edge between two blocks.
func Link(from, to *Block) {
	from.Succs, to.Preds = append(from.Succs, to), append(to.Preds, from)
}

// dropPred removes a predecessor, and its phi arguments, from b. It leaves the predecessor's
// Succs alone.
func (b *Block) dropPred(pred *Block) {
	i := slices.Index(b.Preds, pred)
	b.Preds = slices.Delete(b.Preds, i, i+1)
	for _, phi := range b.Phis {
		phi.Args = slices.Delete(phi.Args, i, i+1)
	}
}

func replaceBlock(blocks []*Block, old, with *Block) { blocks[slices.Index(blocks, old)] = with }

// Values visits every phi and instruction, in order.
func (f *Func) Values(yield func(*Value) bool) {
	for _, b := range f.Blocks {
		for _, list := range [...][]*Value{b.Phis, b.Code} {
			for _, v := range list {
				if !yield(v) {
					return
				}
			}
		}
	}
}

// current returns the value that has replaced v, or v itself.
func (v *Value) current() *Value {
	last := v
	for last.replacement != nil {
		last = last.replacement
	}
	for v.replacement != nil {
		v, v.replacement = v.replacement, last
	}
	return last
}

func (v *Value) refresh() {
	for i, arg := range v.Args {
		v.Args[i] = arg.current()
	}
}

func (s *Storage) shared() bool { return s.Space == check.Local }

// PackSampler returns the scalar that stands for a sampler.
func PackSampler(s texel.Sampler) uint64 {
	return uint64(s.Addressing) | uint64(s.Filter)<<8 | alu.Bool(s.Normalized)<<16
}

// UnpackSampler undoes [PackSampler].
func UnpackSampler(x uint64) texel.Sampler {
	return texel.Sampler{Addressing: texel.Addressing(x), Filter: texel.Filter(x >> 8), Normalized: x>>16&1 != 0}
}
