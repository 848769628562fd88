package lower

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/check"
	"github.com/urmock/urmock/internal/launch"
	"github.com/urmock/urmock/internal/memory"
	"github.com/urmock/urmock/internal/spirv"
	"github.com/urmock/urmock/internal/spirv/alu"
	"github.com/urmock/urmock/internal/spirv/ir"
)

// maxVariable is the size of the largest local or private variable.
const maxVariable = 16 << 20

// Owner names a variable or a parameter in reports.
type Owner struct {
	// What is its kind, such as "local variable".
	What     string
	Variable *spirv.Value
}

// Name returns the variable's kind and, if the module has it, its name.
func (o Owner) Name() string {
	if name := o.Variable.Name(); name != "" {
		return o.What + " " + name
	}
	return "a " + o.What
}

// Notes returns nothing: the name says which variable it is.
func (Owner) Notes() []finding.Note { return nil }

// InMemory reports whether a module-scope variable needs a block of its own.
func InMemory(v *spirv.Value) bool {
	_, builtIn := v.BuiltIn()
	return !builtIn && (v.Type.Storage == spirv.StorageClassCrossWorkgroup || v.Type.Storage == spirv.StorageClassUniformConstant)
}

// Param returns the kind and size of a kernel's parameter.
func Param(v *spirv.Value) launch.Param {
	p := launch.Param{Kind: launch.Value, Size: uint64(v.Type.Size)}
	switch t := v.Type; {
	case t.Kind == spirv.KindImage:
		p.Kind = launch.Image
	case t.Kind == spirv.KindSampler:
		p.Kind = launch.Sampler
	case t.Kind != spirv.KindPointer:
	case t.Storage == spirv.StorageClassFunction:
		p.Size = uint64(t.Elem.Size)
	case t.Storage == spirv.StorageClassWorkgroup:
		p.Kind = launch.Local
	default:
		p.Kind, p.Composite = launch.Pointer, !t.Elem.IsScalar()
	}
	return p
}

func (l *lowerer) argument(index int, name string, v *spirv.Value) (result value) {
	at := func(offset uint64, bits uint8) *ir.Value {
		return l.Extract(l.Input(ir.Argument, offset<<32|uint64(index)), 0, bits)
	}
	switch param := Param(v); {
	case param.Kind == launch.Local:
		owner := memory.Label("local argument " + cmp.Or(name, strconv.Itoa(index)))
		return one(l.variable(&ir.Storage{Space: check.Local, Param: index, Owner: owner}))
	case param.Kind == launch.Value && v.Type.Kind == spirv.KindPointer:
		own := l.private(v)
		for offset := uint64(0); offset < param.Size; offset += 8 {
			l.grow(1)
			size := min(8, param.Size-offset)
			l.Emit(ir.Store, 0, &ir.Access{Size: size}, l.Displace(own, offset), at(offset, uint8(8*size)))
		}
		return one(own)
	}
	l.scalars(v.Type, 0, func(t *spirv.Type, offset uint64) { result.parts = append(result.parts, at(offset, uint8(t.Bits))) })
	return result
}

func (l *lowerer) variable(s *ir.Storage) *ir.Value {
	if s.Size > maxVariable {
		l.unsupported("%s is over the limit of %d bytes", s.Owner.Name(), maxVariable)
	}
	v := l.NewValue(ir.Variable, 64)
	v.Detail = s
	return v
}

// private makes a variable for what a pointer points at.
func (l *lowerer) private(pointer *spirv.Value) *ir.Value {
	return l.variable(&ir.Storage{Space: check.Private, Size: uint64(pointer.Type.Elem.Size), Param: -1, Owner: Owner{"private variable", pointer}})
}

// global translates a value at module scope.
func (l *lowerer) global(v *spirv.Value) value {
	result, known := l.globals[v]
	if known {
		return result
	}
	switch bits, scalar := v.Uint(); {
	case scalar:
		result = one(l.Const(uint8(v.Type.Bits), bits))
	case v.Op == spirv.OpVariable:
		result = one(l.globalVariable(v))
	case v.Op == spirv.OpConstantNull:
		result = l.build(v.Type, func(_ int, bits uint8) *ir.Value { return l.Const(bits, 0) })
	default:
		result = l.checked(v, l.instruction(v))
	}
	if !slices.ContainsFunc(result.parts, func(part *ir.Value) bool { return part.Block != nil }) {
		l.globals[v] = result
	}
	return result
}

func (l *lowerer) globalVariable(v *spirv.Value) *ir.Value {
	l.fencesGlobal = l.fencesGlobal || isHierarchical(v.Name())
	if address, ok := l.Addresses[v]; ok {
		return l.Const(64, address)
	}
	if builtIn, ok := v.BuiltIn(); ok {
		return l.builtInVariable(v, builtIn)
	}
	if v.Type.Storage != spirv.StorageClassWorkgroup {
		l.unsupported("variable %s: storage class %s is not supported", v.Name(), v.Type.Storage)
	}
	variable := l.variable(&ir.Storage{Space: check.Local, Size: uint64(v.Type.Elem.Size), Param: -1, Owner: Owner{"local variable", v}})
	if len(v.Args) > 0 && v.Args[0].Op != spirv.OpUndef {
		l.first(func() {
			l.store(one(variable), v.Args[0].Type, l.parts(v.Args[0]), ir.Access{})
			l.barrier(ir.WorkGroup, l.Const(32, uint64(spirv.MemorySemanticsWorkgroupMemory)))
		})
	}
	return variable
}

// first runs emit with the builder at the start of the kernel.
func (l *lowerer) first(emit func()) {
	block := l.Block
	l.Block = l.entry.Block
	emit()
	l.Block = block
}

// builtInVariable makes a built-in a private variable, since DPC++ reads it
// through casts and offsets.
func (l *lowerer) builtInVariable(v *spirv.Value, builtIn spirv.BuiltIn) *ir.Value {
	variable, t := l.private(v), v.Type.Elem
	l.first(func() {
		parts := l.build(t, func(i int, bits uint8) *ir.Value { return l.Resize(l.builtIn(builtIn, i), bits, false) }).parts
		l.store(one(variable), t, parts, ir.Access{})
	})
	return variable
}

func (l *lowerer) groupSize() uint64 { return l.LocalSize[0] * l.LocalSize[1] * l.LocalSize[2] }

// builtIn returns component i of a built-in, in 64 bits.
func (l *lowerer) builtIn(builtIn spirv.BuiltIn, i int) *ir.Value {
	dim := uint64(i)
	switch builtIn {
	case spirv.BuiltInNumWorkgroups:
		return l.Input(ir.NumGroups, dim%3)
	case spirv.BuiltInWorkgroupSize, spirv.BuiltInEnqueuedWorkgroupSize:
		return l.Const(64, l.LocalSize[i])
	case spirv.BuiltInWorkgroupId:
		return l.Input(ir.GroupID, dim%3)
	case spirv.BuiltInLocalInvocationId:
		if l.LocalSize[i] == 1 {
			return l.Const(64, 0)
		}
		return l.Input(ir.LocalID, dim)
	case spirv.BuiltInLocalInvocationIndex:
		return l.Input(ir.LocalIndex, 0)
	case spirv.BuiltInGlobalOffset:
		return l.Input(ir.GlobalOffset, dim%3)
	case spirv.BuiltInGlobalSize:
		return l.With(alu.Mul, l.Input(ir.NumGroups, dim), l.LocalSize[i])
	case spirv.BuiltInGlobalInvocationId:
		return l.place(i, l.Input(ir.GlobalOffset, dim))
	case spirv.BuiltInGlobalLinearId:
		id := l.Const(64, 0)
		for d := 2; d >= 0; d-- {
			id = l.place(d, l.Binary(alu.Mul, id, l.builtIn(spirv.BuiltInGlobalSize, d)))
		}
		return id
	case spirv.BuiltInWorkDim:
		return l.Input(ir.WorkDims, 0)
	}
	return l.subGroupBuiltIn(builtIn, i)
}

// place returns a work-item's position in a dimension, counted from start.
func (l *lowerer) place(dim int, start *ir.Value) *ir.Value {
	corner := l.Binary(alu.Add, l.With(alu.Mul, l.Input(ir.GroupID, uint64(dim)), l.LocalSize[dim]), start)
	return l.Binary(alu.Add, l.builtIn(spirv.BuiltInLocalInvocationId, dim), corner)
}

// member returns a work-item's id in its sub-group.
func (l *lowerer) member() *ir.Value {
	return l.With(alu.URem, l.Input(ir.LocalIndex, 0), l.SubGroupSize)
}

func (l *lowerer) subGroupSize() *ir.Value {
	if l.groupSize()%l.SubGroupSize == 0 {
		return l.Const(64, l.SubGroupSize)
	}
	first := l.Binary(alu.Sub, l.Input(ir.LocalIndex, 0), l.member())
	return l.With(alu.UMin, l.Binary(alu.Sub, l.Const(64, l.groupSize()), first), l.SubGroupSize)
}

func (l *lowerer) subGroupBuiltIn(builtIn spirv.BuiltIn, i int) *ir.Value {
	switch builtIn {
	case spirv.BuiltInSubgroupSize:
		return l.subGroupSize()
	case spirv.BuiltInSubgroupMaxSize:
		return l.Const(64, l.SubGroupSize)
	case spirv.BuiltInNumSubgroups, spirv.BuiltInNumEnqueuedSubgroups:
		return l.Const(64, (l.groupSize()+l.SubGroupSize-1)/l.SubGroupSize)
	case spirv.BuiltInSubgroupId:
		return l.With(alu.UDiv, l.Input(ir.LocalIndex, 0), l.SubGroupSize)
	case spirv.BuiltInSubgroupLocalInvocationId:
		return l.member()
	}
	return l.Resize(l.ballotWord(l.memberMask(builtIn), i), 64, false)
}

// Initialize writes the initial value of a variable that is [InMemory] to its block.
func Initialize(v *spirv.Value, block *memory.Block, addresses map[*spirv.Value]uint64) (err error) {
	if err := block.View().Fill([]byte{0}); err != nil || len(v.Args) == 0 {
		return err
	}
	l := newLowerer(Config{Addresses: addresses})
	defer l.recover(&err)
	l.initialize(v.Args[0], block.View(), 0)
	return nil
}

func (l *lowerer) initialize(v *spirv.Value, view memory.View, offset uint64) {
	switch v.Op {
	case spirv.OpConstantNull, spirv.OpUndef:
	case spirv.OpConstantComposite:
		for i, arg := range v.Args {
			l.initialize(arg, view, offset+uint64(v.Type.At(i).Offset))
		}
	default:
		parts := l.parts(v)
		l.scalars(v.Type, offset, func(t *spirv.Type, offset uint64) {
			base, bytes := ir.Displaced(parts[0])
			at, inside := view.Sub(offset, uint64(t.Size))
			if parts = parts[1:]; base.Op != ir.Const || !inside || at.Write(binary.LittleEndian.AppendUint64(nil, base.Imm+bytes)) != nil {
				l.unsupported("an initial value is not a constant that fits")
			}
		})
		l.size = 0 // a table may be longer than any kernel
	}
}
