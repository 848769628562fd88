// Package lower translates a SPIR-V kernel into [ir]: it inlines every call and
// splits vectors and structs into scalars.
package lower

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/memory"
)

// Limits on a kernel once its calls are inlined.
const (
	maxSize    = 1 << 21 // instructions, and scalars made
	maxScalars = 1 << 16 // in one value
)

// Config is what a translation is specialised for.
type Config struct {
	LocalSize [3]uint64
	// Remainder is the size of the last work-group in each dimension, or 0 if that is LocalSize.
	Remainder    [3]uint64
	SubGroupSize uint64
	// Addresses gives the place of each variable in global or constant memory.
	Addresses map[*spirv.Value]uint64
	Rules     Rules
	// Probed places an [ir.Probe] for each instruction, access and way of a branch.
	Probed bool
	Debug  ir.Debug
}

// Error is something in a kernel that cannot be run.
type Error struct {
	Reason string
	Stack  []finding.Frame
}

func (e *Error) Error() string { return e.Reason }

// value is a SPIR-V value as its scalars.
type value struct {
	parts []*ir.Value
	// bounds are the array indexes used to compute a pointer. They must be in range when it is
	// dereferenced.
	bounds []bound
	// Unless within is nil, the pointer is known to be at this offset in a struct of that
	// type.
	within *spirv.Type
	offset int
	// padding is set if the value was loaded from between the members of a struct.
	padding bool
}

type bound struct {
	index *ir.Value
	limit uint64
}

type lowerer struct {
	ir.Builder
	Config
	entry   ir.Builder // for code that runs before the kernel's own
	globals map[*spirv.Value]value
	frame   *frame
	stack   callStack
	size    int

	neverSet *memory.Origin
	flusher  flusher
	voted    *ir.Value // nil until [lowerer.lastVote] makes it
	mirrors  map[*ir.Storage]*ir.Value
	unprobed map[int]bool // the IDs of the values that [lowerer.bookkeeping] has made
	// matrixWordsApart is the distance between the words of a matrix in a variable.
	matrixWordsApart uint64
}

// frame is one inlined call, or the one translation of a recursive function.
type frame struct {
	routine *routine // nil unless it is the latter
	values  []value
	heads   []*ir.Block
	from    map[*ir.Block]*spirv.Block // the SPIR-V block that each branch ends
	// returns holds the blocks that end in a return, and results what each returns.
	returns []*ir.Block
	results []value
}

func newLowerer(config Config) *lowerer {
	f := &ir.Func{Debug: config.Debug}
	l := &lowerer{Config: config, globals: map[*spirv.Value]value{}, unprobed: map[int]bool{}}
	l.entry = ir.Builder{Func: f, Block: f.NewBlock()}
	l.Builder = ir.Builder{Func: f, Block: f.NewBlock()}
	ir.Link(l.entry.Block, l.Block)
	return l
}

// Kernel translates a kernel for which [Reach] has succeeded.
func Kernel(k *spirv.Kernel, config Config) (_ *ir.Func, err error) {
	l := newLowerer(config)
	defer l.recover(&err)
	l.matrixWordsApart = uint64(k.Module().LargestWithMatrix())
	args := make([]value, len(k.Function.Params))
	for i, param := range k.Function.Params {
		args[i] = l.argument(i, k.ParamName(i), param)
	}
	l.flusher, l.stack.cycles = newFlusher(k), k.Cycles()
	l.inline(k.Function, args)
	l.AtomicsOrder = config.Rules.AtomicsOrder
	if config.Probed {
		l.ProbeAccesses(l.unprobed)
	}
	return l.Func, nil
}

// unsupported ends the translation with an [Error], by a panic that [lowerer.recover] catches.
func (l *lowerer) unsupported(format string, args ...any) {
	panic(&Error{fmt.Sprintf(format, args...), l.Place.Stack()})
}

// recover turns a panic during translation into an error. The reader checks operand types only
// for common instructions, so a rare one with bad operands shows up here, as a run-time error
// on a missing scalar.
func (l *lowerer) recover(err *error) {
	switch failure := recover().(type) {
	case nil:
	case *Error:
		*err = failure
	case runtime.Error:
		what := "a declaration"
		if l.Place != nil {
			what = l.Place.Value.Op.String()
		}
		*err = &Error{what + " has operands that do not suit it", l.Place.Stack()}
	default:
		panic(failure)
	}
}

func (l *lowerer) grow(n int) {
	l.size += n
	if l.size > maxSize || l.NumValues > maxSize {
		l.unsupported("the kernel is over the limit of %d instructions once its calls are inlined", maxSize)
	}
}

func (l *lowerer) value(v *spirv.Value) value {
	if flushed, ok := l.flusher.operands[v]; ok {
		return flushed
	}
	if v.Block == nil {
		return l.global(v)
	}
	if l.frame.routine.keeps(v) {
		return l.recorded(v)
	}
	found := l.frame.values[v.Index]
	if len(found.parts) != v.Type.Scalars {
		l.unsupported("a value is used before it is computed")
	}
	return found
}

func (l *lowerer) parts(v *spirv.Value) []*ir.Value { return l.value(v).parts }

func (l *lowerer) scalar(v *spirv.Value) *ir.Value { return l.parts(v)[0] }

// scalars visits the scalars in a type, with their offsets. Those of a matrix may be [nowhere].
func (l *lowerer) scalars(t *spirv.Type, offset uint64, visit func(t *spirv.Type, offset uint64)) {
	l.grow(1)
	switch {
	case t.Scalars > maxScalars:
		l.unsupported("a value is over the limit of %d scalars", maxScalars)
	case t.Bits > 0:
		visit(t, offset)
	case t.Kind == spirv.KindMatrix:
		for i := range t.Len {
			l.scalars(t.Elem, l.elementOffset(t, offset, i), visit)
		}
	case t.Scalars > 0:
		for i := range t.Len {
			l.scalars(t.At(i).Type, offset+uint64(t.At(i).Offset), visit)
		}
	}
}

// build makes a value of a type, one scalar at a time.
func (l *lowerer) build(t *spirv.Type, scalar func(i int, bits uint8) *ir.Value) (v value) {
	l.scalars(t, 0, func(t *spirv.Type, _ uint64) { v.parts = append(v.parts, scalar(len(v.parts), uint8(t.Bits))) })
	return v
}

func one(v *ir.Value) value { return value{parts: []*ir.Value{v}} }

// inline translates a function into the current block, and leaves the builder
// where it returns.
func (l *lowerer) inline(f *spirv.Function, args []value) value { return l.body(f, args, nil) }

// body is [lowerer.inline], or finds the arguments on the stack if the function is a routine.
func (l *lowerer) body(f *spirv.Function, args []value, r *routine) value {
	outer, call := l.frame, l.Place
	l.grow(f.NumValues)
	fr := &frame{routine: r, values: make([]value, f.NumValues), heads: []*ir.Block{l.Block}}
	l.frame = fr
	copy(fr.values, args)
	for range f.Blocks[1:] {
		fr.heads = append(fr.heads, l.NewBlock())
	}
	for i, block := range f.Blocks {
		l.Block = fr.heads[i]
		for _, v := range block.Instructions {
			l.Place = &ir.Place{Value: v, Caller: call}
			l.grow(extraSize(v))
			if l.Instrumenter != nil {
				l.observe()
			}
			l.probe(ir.Probe{Kind: ir.Executes, Place: l.Place})
			if v == block.Terminator() {
				l.terminator(v)
			} else {
				fr.values[v.Index] = l.checked(v, l.flushing(v))
				l.record(v, fr.values[v.Index])
			}
		}
	}
	for i, block := range f.Blocks {
		l.completePhis(block, fr.heads[i])
	}
	l.frame, l.Place = outer, call
	return l.joinReturns(fr, f.Result)
}

// extraSize is how much an instruction counts towards maxSize besides its result. It is 0
// unless the instruction has many operands or a large one.
func extraSize(v *spirv.Value) int {
	n := (len(v.Args)+len(v.Literals))/8 + len(v.Targets)/2
	for _, arg := range v.Args {
		n += arg.Type.Scalars / 64
	}
	return n
}

// checked makes sure that a result has the shape of its type.
func (l *lowerer) checked(v *spirv.Value, result value) value {
	if t := v.Type.Scalar(); len(result.parts) != v.Type.Scalars ||
		t.Bits > 0 && slices.ContainsFunc(result.parts, func(part *ir.Value) bool { return int(part.Bits) != t.Bits }) {
		l.unsupported("%s has operands that do not suit its result, %s", v.Op, v.Type)
	}
	return result
}

func (l *lowerer) completePhis(block *spirv.Block, head *ir.Block) {
	for _, v := range block.Instructions {
		if v.Op != spirv.OpPhi {
			return
		}
		for _, pred := range head.Preds {
			l.Block = pred
			l.grow(v.Type.Scalars)
			i, _ := slices.BinarySearchFunc(block.Preds, l.frame.from[pred], func(a, b *spirv.Block) int { return a.Index - b.Index })
			for j, part := range l.parts(v.Args[i]) {
				phi := l.frame.values[v.Index].parts[j]
				phi.Args = append(phi.Args, part)
			}
		}
	}
}

func (l *lowerer) joinReturns(fr *frame, t *spirv.Type) value {
	if len(fr.returns) == 1 {
		l.Block = fr.returns[0]
		return fr.results[0]
	}
	l.Block = l.NewBlock()
	for _, b := range fr.returns {
		ir.Link(b, l.Block)
	}
	return l.build(t, func(i int, bits uint8) *ir.Value {
		l.grow(len(fr.results))
		phi := l.NewPhi(l.Block, bits)
		for _, result := range fr.results {
			phi.Args = append(phi.Args, result.parts[i])
		}
		return phi
	})
}

func (l *lowerer) terminator(v *spirv.Value) {
	fr := l.frame
	head := func(i int) *ir.Block { return fr.heads[v.Targets[i].Index] }
	leave := func(cond *ir.Value, yes, no *ir.Block) {
		if fr.from == nil {
			fr.from = map[*ir.Block]*spirv.Block{}
		}
		fr.from[l.Block] = v.Block
		l.branch(cond, yes, no)
	}
	switch v.Op {
	case spirv.OpBranch:
		leave(nil, head(0), head(0))
	case spirv.OpBranchConditional:
		leave(l.scalar(v.Args[0]), head(0), head(1))
		l.Block.Ways = [2]ir.Probe{l.way(0), l.way(1)}
	case spirv.OpSwitch:
		for i := range len(v.Targets) - 1 {
			next := l.NewBlock()
			leave(l.With(alu.Equal, l.scalar(v.Args[0]), v.Case(i)), head(i+1), next)
			l.Block.Ways[0] = l.way(i + 1)
			l.Block = next
		}
		l.probe(l.way(0))
		leave(nil, head(0), head(0))
	case spirv.OpReturn:
		fr.returns, fr.results = append(fr.returns, l.Block), append(fr.results, value{})
	case spirv.OpReturnValue:
		fr.results = append(fr.results, l.value(v.Args[0]))
		fr.returns = append(fr.returns, l.Block)
	default:
		l.Emit(ir.Call, 0, ir.Trap("a work-item reached code that the compiler took to be unreachable"))
	}
}

func (l *lowerer) probe(p ir.Probe) {
	if l.Probed {
		l.Block.Probes = append(l.Block.Probes, p)
	}
}

// bookkeeping calls emit, and keeps the accesses that it makes out of the counts. They are the
// translation's own, and the module has none of them.
func (l *lowerer) bookkeeping(emit func()) {
	first := l.NumValues
	emit()
	for id := first; l.Probed && id < l.NumValues; id++ {
		l.unprobed[id] = true
	}
}

// way returns the probe for one target of the current instruction.
func (l *lowerer) way(target int) ir.Probe {
	if !l.Probed {
		return ir.Probe{}
	}
	return ir.Probe{Kind: ir.GoesWay, Place: l.Place, Way: target}
}

// branch ends the current block.
func (l *lowerer) branch(cond *ir.Value, yes, no *ir.Block) {
	l.Block.Place = l.Place
	ir.Link(l.Block, yes)
	if yes != no {
		ir.Link(l.Block, no)
		l.Block.Cond = cond
	}
}

func (l *lowerer) instruction(v *spirv.Value) value {
	switch v.Op {
	case spirv.OpPhi:
		return l.build(v.Type, func(_ int, bits uint8) *ir.Value { return l.NewPhi(l.Block, bits) })
	case spirv.OpFunctionCall:
		return l.call(v)
	case spirv.OpFunctionPointerCallINTEL:
		return l.callIndirect(v)
	case spirv.OpConstantFunctionPointerINTEL:
		return one(l.Const(64, v.AddressOf(v.Callee)))
	case spirv.OpExtInst:
		return l.standard(v)
	case spirv.OpAssumeTrueKHR, spirv.OpSubgroupBlockPrefetchINTEL:
		return value{}
	}
	for _, family := range [...]func(*lowerer, *spirv.Value) (value, bool){
		(*lowerer).memory, (*lowerer).matrix, (*lowerer).composite, (*lowerer).arithmetic, (*lowerer).atomic, (*lowerer).group, (*lowerer).image,
	} {
		if result, ok := family(l, v); ok {
			return result
		}
	}
	l.unsupported("%s is not supported", v.Op)
	return value{}
}
