package lower

import (
	"strings"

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
	// An entry point that only forwards its arguments never uses them again, so they need no
	// copy.
	forwards := l.Place.Caller == nil && len(v.Block.Function.Blocks) == 1 && len(v.Block.Instructions) == 2
	args := make([]value, len(v.Args))
	for i, param := range v.Callee.Params {
		args[i] = l.value(v.Args[i])
		if !forwards && param.Type.Kind == spirv.KindPointer && param.Has(spirv.FunctionParameterAttributeByVal) {
			own, t := one(l.private(param, l.Place)), param.Type.Elem
			l.copy(own, args[i], l.Const(64, uint64(t.Size)), ir.Alignments{1, 1}, uint64(t.Align))
			args[i] = own
		}
	}
	return l.inline(v.Callee, args)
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
