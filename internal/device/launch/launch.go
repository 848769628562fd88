// Package launch is the contract between the simulated device and a kernel of
// any kind: Go, SPIR-V, or one with no body.
package launch

import (
	"bytes"
	"io"
	"math/rand/v2"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/texel"
	"github.com/urmock/urmock/itt"
)

// The limits on the work-items of a launch that runs, and of one of its work-groups. A larger launch
// would seem to hang.
const (
	MaxItems     = 1 << 33
	MaxGroupSize = 1 << 16
)

// Kernel is something that can be launched. It is safe for concurrent use.
type Kernel interface {
	// Info describes the kernel. The caller must not change the answer.
	Info() *Info
	// Run runs a launch on the calling goroutine and adds what happened to out.
	// The caller has checked the launch against Info, and may reuse both
	// arguments afterwards.
	//
	// Run does not return if a Go kernel or a subscriber calls runtime.Goexit, as
	// t.Fatal does. It still completes out, as failed, so the caller should finish
	// the command and release its locks in a deferred call.
	Run(l *Launch, out *Outcome)
}

// Predictable is a [Kernel] that can tell what a launch would do, other than compute.
type Predictable interface {
	// Conduct needs only the sizes, the arguments and the space of the launch.
	Conduct(l *Launch) Conduct
}

// Conduct holds the ways in which it can matter when a launch runs.
type Conduct struct {
	// Observable is set if it has effects outside of memory, such as output.
	Observable bool
	// TalksToHost is set if it may wait for the host, or signal to it, through memory.
	TalksToHost bool
	// Atomics is set if its results may depend on the order of its atomics and another launch's.
	Atomics bool
}

// Info is what a kernel needs from its launches.
type Info struct {
	Name   string
	Params []Param
	// AnyArgs means that Params is unknown, so any arguments will do.
	AnyArgs bool
	// GroupSize and SubGroupSize are the sizes it requires, or zero.
	GroupSize    [3]uint64
	SubGroupSize uint64
	// MaxGroupSize is the largest size that it allows in each dimension, or zero.
	MaxGroupSize [3]uint64
	// Matrices means that it uses cooperative matrices, which only some sub-group sizes can.
	Matrices bool
	// NonUniform means that the work-group size need not divide the global size.
	NonUniform bool
	// LocalMemory is the bytes per work-group, not counting Local arguments, and
	// PrivateMemory the bytes per work-item.
	LocalMemory, PrivateMemory uint64
	// Globals are a Go kernel's device globals. Each program that holds the kernel
	// makes one zeroed block per name, and passes them in [Launch.Globals].
	Globals []Global
}

// Global is a device global that a Go kernel declares.
type Global struct {
	Name string
	Size uint64
}

// Kind is the kind of a parameter or an argument.
type Kind uint8

// The kinds of parameter. The zero Kind is an argument that was never set.
const (
	Value   Kind = iota + 1 // bytes
	Pointer                 // an address or a view of global memory
	Local                   // a size of local memory
	Image
	Sampler
)

// String returns the kind in words.
func (k Kind) String() string {
	return [...]string{"unset", "value", "pointer", "local memory", "image", "sampler"}[k]
}

// Param is one parameter. Size is 8 unless it is a Value.
type Param struct {
	Kind Kind
	Size uint64
	Name string // empty if unknown
	// Type and Qualifiers are as OpenCL C spells them, or empty if unknown.
	Type, Qualifiers string
	// Composite is set for a compiled kernel's pointer to other than scalars.
	Composite bool
	// Pointee is the size of what a compiled kernel's Pointer points at, or of a Value that is a struct.
	Pointee uint64
}

// Arg is one argument, with the fields of its Kind set. The kind is that of the
// parameter, but a Pointer parameter also takes a Value that holds an address.
type Arg struct {
	Kind  Kind
	Bytes []byte // Value
	// Address is a Pointer whose View has no block. It may be null or invalid.
	Address uint64
	// View is a Pointer to a buffer or sub-buffer, or the texels of an Image.
	View memory.View
	// Owner names View in reports, if its block's owner should not: a sub-buffer.
	Owner memory.Owner
	// ReadOnly and WriteOnly restrict the use of View. The caller checks the footprint against
	// them.
	ReadOnly, WriteOnly bool

	Size    uint64 // Local, in bytes
	Image   *texel.Image
	Sampler texel.Sampler
}

// DefaultStepBudget lets a work-group run for some seconds.
const DefaultStepBudget = 1 << 31

// Launch is one run of a kernel.
type Launch struct {
	// Dims is 1, 2 or 3. In the dimensions beyond it, Offset is 0 and the sizes
	// are 1. Each LocalSize is at least 1. It divides its GlobalSize unless
	// [Info.NonUniform] is set, which lets the last work-groups be smaller.
	Dims                          int
	Offset, GlobalSize, LocalSize [3]uint64
	// SubGroupSize is at least 1. Sub-groups are runs of local linear ids.
	SubGroupSize uint64
	Args         []Arg
	Space        *memory.Space
	// Images is nil if there are no bindless images.
	Images Images

	// Constants holds the specialization constants that were set, and Globals the
	// blocks for [Info.Globals]. Only Go kernels need them: SPIR-V gets both when
	// it is built.
	Constants map[uint32][]byte
	Globals   map[string]memory.View

	// SeesParts is set if a pointer must stay in the [memory.Part] that it points into.
	SeesParts bool
	// Resident is how many work-groups the device holds at once. Zero means any number.
	Resident uint64
	// Cooperative is set if the work-groups may wait for each other at a barrier.
	Cooperative bool
	// WhyNoAtomics, if not nil, says why the device cannot access a block atomically, or returns
	// "" if it can.
	WhyNoAtomics func(*memory.Block) string
	// GroupOrder and Seed are set by [Launch.Shuffle].
	GroupOrder []int
	Seed       uint64

	// StepBudget is the number of steps after which a work-group counts as hung.
	// A step is about one instruction. Zero means [DefaultStepBudget].
	StepBudget uint64
	// HostCanAct, if not nil, reports whether the host may still write to memory that the
	// kernel polls. As long as it may, a polling kernel has no limit on its steps.
	HostCanAct func() bool
	// Output receives what the kernel prints. Nil discards it.
	Output io.Writer
	// ITT, if not nil, receives events if the program's constant [itt.SpecConstantID] is set.
	// The kernel checks that constant itself.
	ITT itt.Subscriber
	// Ended is where the kernel counts its work-groups as they end. It may be nil.
	Ended *Tally
	// Debugger, if not nil, is given the launch of a SPIR-V kernel just before it runs.
	Debugger Debugger
}

// Debugger lets a user look into launches. It changes neither them nor their memory.
type Debugger interface {
	Debug(Kernel, *Launch)
}

// Items returns the number of work-items.
func (l *Launch) Items() uint64 { return l.GlobalSize[0] * l.GlobalSize[1] * l.GlobalSize[2] }

// GroupSize returns the number of work-items in a whole work-group.
func (l *Launch) GroupSize() uint64 { return l.LocalSize[0] * l.LocalSize[1] * l.LocalSize[2] }

// Groups returns the number of work-groups in each dimension.
func (l *Launch) Groups() (groups [3]uint64) {
	for d, size := range l.LocalSize {
		groups[d] = l.GlobalSize[d]
		if size > 1 {
			groups[d] = (groups[d] + size - 1) / size
		}
	}
	return groups
}

// GroupCount returns the number of work-groups.
func (l *Launch) GroupCount() uint64 {
	groups := l.Groups()
	return groups[0] * groups[1] * groups[2]
}

// Remainder returns, for each dimension in which the last work-group is smaller
// than the others, its size. It is 0 elsewhere.
func (l *Launch) Remainder() [3]uint64 {
	return [3]uint64{l.GlobalSize[0] % l.LocalSize[0], l.GlobalSize[1] % l.LocalSize[1], l.GlobalSize[2] % l.LocalSize[2]}
}

// SizeOf returns the size of the work-group with an id.
func (l *Launch) SizeOf(group [3]uint64) (size [3]uint64) {
	for d, whole := range l.LocalSize {
		size[d] = min(whole, l.GlobalSize[d]-group[d]*whole)
	}
	return size
}

// maxShuffled is how many work-groups [Launch.Shuffle] reorders. Any others follow in order.
const maxShuffled = 1 << 16

// Shuffle makes the work-groups begin, and the work-items of each run, in an order that depends
// only on the seed. Otherwise both go by their linear ids.
func (l *Launch) Shuffle(seed uint64) {
	l.Seed, l.GroupOrder = seed, rand.New(rand.NewPCG(seed, maxShuffled)).Perm(int(min(l.GroupCount(), maxShuffled)))
}

// GroupID returns the id of the work-group that begins after so many others.
func (l *Launch) GroupID(place uint64) [3]uint64 {
	if place < uint64(len(l.GroupOrder)) {
		place = uint64(l.GroupOrder[place])
	}
	return split(place, l.Groups())
}

// LocalID returns the local id of a work-group's work-item with a local linear id.
func (l *Launch) LocalID(group [3]uint64, linear uint64) [3]uint64 {
	return split(linear, l.SizeOf(group))
}

// GlobalID returns the global id of a work-item, offset included.
func (l *Launch) GlobalID(group, local [3]uint64) (id [3]uint64) {
	for d := range id {
		id[d] = l.Offset[d] + group[d]*l.LocalSize[d] + local[d]
	}
	return id
}

// GlobalLinearID returns a work-item's place in the whole range, from 0.
func (l *Launch) GlobalLinearID(id [3]uint64) uint64 {
	return ((id[2]-l.Offset[2])*l.GlobalSize[1]+id[1]-l.Offset[1])*l.GlobalSize[0] + id[0] - l.Offset[0]
}

func split(linear uint64, size [3]uint64) [3]uint64 {
	if linear < size[0] {
		return [3]uint64{linear}
	}
	rest := linear / size[0]
	return [3]uint64{linear % size[0], rest % size[1], rest / size[1]}
}

// Outcome is what a launch did.
type Outcome struct {
	// Findings are in the order in which they first happened, with repeats of a fault merged.
	Findings []finding.Finding
	// Failed means that the kernel was cut short: it panicked, hung or needed
	// something unsupported. Other findings let it run to its end.
	Failed bool
	// Work is the modelled work of all work-items together, in instructions.
	Work uint64
	// Footprint has one entry for each device or host block that was touched,
	// in a repeatable order. Views and mappings are resolved to those blocks.
	Footprint []Footprint
}

// Footprint is the bytes of one block that a launch touched.
type Footprint struct {
	Block         *memory.Block
	Read, Written memory.Set
	// Atomic holds the bytes of atomic accesses, and AtomicWritten those among
	// them that were stored to or updated. Neither implies Read or Written.
	Atomic, AtomicWritten memory.Set
}

// Equal reports whether a kernel would see no difference between two arguments.
func (a *Arg) Equal(b *Arg) bool {
	return a.Kind == b.Kind && a.Address == b.Address && bytes.Equal(a.Bytes, b.Bytes) &&
		a.View == b.View && a.Owner == b.Owner && a.ReadOnly == b.ReadOnly && a.WriteOnly == b.WriteOnly &&
		a.Size == b.Size && a.Image == b.Image && a.Sampler == b.Sampler
}
