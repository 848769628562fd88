package lower

import (
	"strings"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/itt"
)

// Reach is [spirv.Kernel.Reach], leaving out the functions that the device itself implements.
func Reach(k *spirv.Kernel) (*spirv.Needs, error) {
	return k.Reach(func(f *spirv.Function) bool { return provider(f) != nil })
}

// provider returns how to translate a call of f if the device itself implements f, and
// otherwise nil.
func provider(f *spirv.Function) func(*lowerer, *spirv.Value) value {
	switch name := f.Name; {
	case name == "__devicelib_assert_fail", name == "__assert_fail":
		return (*lowerer).assertion
	case strings.HasPrefix(name, "__itt_offload_") && strings.HasSuffix(name, "_stub"):
		return (*lowerer).annotation
	case len(f.Blocks) == 0 && (strings.HasPrefix(name, "llvm.") || strings.Contains(name, "__spirv_")):
		return (*lowerer).intrinsic
	}
	return nil
}

func (l *lowerer) call(v *spirv.Value) value {
	if provide := provider(v.Callee); provide != nil {
		return provide(l, v)
	}
	return l.callFunction(v, v.Callee, v.Args)
}

// callIndirect translates a call through a pointer into a test for each function that it may lead to.
func (l *lowerer) callIndirect(v *spirv.Value) value {
	pointer, arms := l.scalar(v.Args[0]), new(frame)
	for _, f := range v.Callees() {
		matches, next := l.NewBlock(), l.NewBlock()
		l.branch(l.With(alu.Equal, pointer, v.AddressOf(f)), matches, next)
		l.Block = matches
		arms.results = append(arms.results, l.callFunction(v, f, v.Args[1:]))
		arms.returns, l.Block = append(arms.returns, l.Block), next
	}
	l.when(l.With(alu.Equal, pointer, 0), func() { l.Emit(ir.Call, 0, ir.Trap("a work-item called a null pointer")) })
	l.Emit(ir.Call, 0, ir.Trap("a work-item called through a pointer that leads to no function of its type in the program, "+
		"as one that the host has made does"))
	return l.joinReturns(arms, v.Type)
}

// callFunction translates the instruction v as a call of f.
func (l *lowerer) callFunction(v *spirv.Value, f *spirv.Function, operands []*spirv.Value) value {
	args := make([]value, len(operands))
	for i, operand := range operands {
		args[i] = l.value(operand)
	}
	if l.stack.cycles[f] != 0 {
		return l.callRecursive(f, args)
	}
	// An entry point that only forwards its arguments never uses them again, so they need no
	// copy.
	forwards := l.Place.Caller == nil && len(v.Block.Function.Blocks) == 1 && len(v.Block.Instructions) == 2
	for i, param := range f.Params {
		if !forwards && isByValue(param) {
			own := one(l.private(param, l.Place))
			l.copyWhole(own, args[i], param.Type.Elem)
			args[i] = own
		}
	}
	return l.inline(f, args)
}

// isByValue reports whether a parameter points to a copy of its argument.
func isByValue(param *spirv.Value) bool {
	return param.Type.Kind == spirv.KindPointer && param.Has(spirv.FunctionParameterAttributeByVal)
}

func (l *lowerer) copyWhole(dst, src value, t *spirv.Type) {
	if t.HasMatrix() {
		l.store(dst, t, l.load(src, t, ir.Access{}).parts, ir.Access{})
		return
	}
	l.copy(dst, src, l.Const(64, uint64(t.Size)), ir.Alignments{1, 1}, uint64(t.Align))
}

func (l *lowerer) assertion(v *spirv.Value) value {
	l.Emit(ir.Call, 0, ir.Assertion{}, l.scalar(v.Args[0]), l.scalar(v.Args[1]), l.scalar(v.Args[2]))
	return value{}
}

func (l *lowerer) annotation(v *spirv.Value) value {
	kind := strings.TrimSuffix(strings.TrimPrefix(v.Callee.Name, "__itt_offload_"), "_stub")
	args := []*ir.Value{l.Const(64, 0), l.Const(64, 0), l.Const(64, 0)}
	switch itt.Kind(kind) {
	case itt.Start, itt.Finish, itt.Barrier, itt.Resume: // they pass only the work-item's ids
	default:
		for i, arg := range v.Args {
			args[i] = l.scalar(arg)
		}
	}
	l.Emit(ir.Call, 0, ir.Annotation(kind), args...)
	return value{}
}
