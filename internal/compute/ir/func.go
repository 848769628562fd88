package ir

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
)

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
