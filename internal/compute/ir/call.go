package ir

import (
	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/texel"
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
// coordinates and then, for a write, four components. A sample at floating-point coordinates has a
// level there, or else two gradients of three components each.
type Image struct {
	Op ImageOp
	// Channels is what the kernel takes the image's channels for.
	Channels texel.Channels
	// Shape is what it takes the image's shape for.
	Shape texel.Shape
	// HasGradients says which of the two a sample has.
	HasGradients bool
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

// PackSampler returns the scalar that stands for a sampler.
func PackSampler(s texel.Sampler) uint64 {
	return uint64(s.Addressing) | uint64(s.Filter)<<8 | alu.Bool(s.Normalized)<<16
}

// UnpackSampler undoes [PackSampler].
func UnpackSampler(x uint64) texel.Sampler {
	return texel.Sampler{Addressing: texel.Addressing(x), Filter: texel.Filter(x >> 8), Normalized: x>>16&1 != 0}
}
