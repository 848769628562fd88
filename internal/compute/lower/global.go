package lower

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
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
		p.Size, p.Pointee = uint64(t.Elem.Size), uint64(t.Elem.Size)
	case t.Storage == spirv.StorageClassWorkgroup:
		p.Kind = launch.Local
	default:
		p.Kind, p.Composite, p.Pointee = launch.Pointer, !t.Elem.IsScalar(), uint64(t.Elem.Size)
	}
	return p
}

func (l *lowerer) argument(index int, name string, v *spirv.Value) (result value) {
	l.refuseMatrix(v.Type, "as a kernel's argument")
	at := func(offset uint64, bits uint8) *ir.Value {
		return l.Extract(l.Input(ir.Argument, offset<<32|uint64(index)), 0, bits)
	}
	switch param := Param(v); {
	case param.Kind == launch.Local:
		owner := memory.Label("local argument " + cmp.Or(name, strconv.Itoa(index)))
		return one(l.variable(&ir.Storage{Space: check.Local, Param: index, Owner: owner}))
	case param.Kind == launch.Value && v.Type.Kind == spirv.KindPointer:
		own := l.private(v, nil)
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

// private makes a private variable of the type that a pointer points to. It lives as long as
// call, or as the kernel if that is nil.
func (l *lowerer) private(pointer *spirv.Value, call *ir.Place) *ir.Value {
	return l.variable(&ir.Storage{
		Space: check.Private, Size: l.variableSize(pointer.Type.Elem), Param: -1, Owner: Owner{"private variable", pointer}, Call: call,
	})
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
	l.refuseMatrix(v.Type.Elem, "outside private memory")
	if address, ok := l.Addresses[v]; ok {
		return l.Const(64, address)
	}
	if builtIn, ok := v.BuiltIn(); ok {
		return l.builtInVariable(v, builtIn)
	}
	if v.Type.Storage != spirv.StorageClassWorkgroup {
		l.unsupported("variable %s: storage class %s is not supported", v.Name(), v.Type.Storage)
	}
	var variable *ir.Value
	if l.Rules.PerWorkItem[v] {
		variable = l.private(v, nil)
	} else {
		variable = l.variable(&ir.Storage{Space: check.Local, Size: uint64(v.Type.Elem.Size), Param: -1, Owner: Owner{"local variable", v}})
	}
	if len(v.Args) > 0 && v.Args[0].Op != spirv.OpUndef {
		l.atEntry(func() {
			l.store(one(variable), v.Args[0].Type, l.parts(v.Args[0]), ir.Access{})
			l.barrier(ir.WorkGroup, l.Const(32, uint64(spirv.ScopeWorkgroup)), l.Const(32, uint64(spirv.MemorySemanticsWorkgroupMemory)))
		})
	}
	return variable
}

// atEntry runs emit with the builder at the start of the kernel.
func (l *lowerer) atEntry(emit func()) {
	block := l.Block
	l.Block = l.entry.Block
	emit()
	l.Block = block
}
