package debuginfo

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/urmock/urmock/internal/compute/spirv"
)

// Argument is an argument of the kernel, as it was at the launch.
type Argument struct {
	*Variable
	// home is nil if the optimiser has dropped the parameter.
	home *home
}

// Dropped reports whether the kernel is not given the argument.
func (a Argument) Dropped() bool { return a.home == nil }

// Locate returns where the argument is for one work-item.
func (a Argument) Locate(mem Memory) Location {
	if a.home != nil {
		if at, bound := a.home.locate(a.home.read(mem), mem, a.Type); bound {
			return at
		}
	}
	return Location{Missing: OptimizedOut}
}

func isByValue(param *spirv.Value) bool {
	return param.Type.Kind == spirv.KindPointer && param.Type.Storage == spirv.StorageClassFunction
}

// Arguments returns those that the kernel's source declares or, if the module does not describe
// them, those of the entry point.
func (m *Map) Arguments() (arguments []Argument) {
	body := m.Kernel.Function
	if first := body.Blocks[0].Instructions[0]; first.Op == spirv.OpFunctionCall && slices.Equal(first.Args, body.Params) &&
		m.function(body).madeUp && len(first.Callee.Blocks) > 0 {
		body = first.Callee // The entry point only passes its arguments on.
	}
	for _, v := range m.function(body).scope.Variables {
		if v.IsParam {
			arguments = append(arguments, Argument{Variable: v})
		}
	}
	switch {
	case len(arguments) == len(body.Params):
		for i := range arguments {
			arguments[i].home = m.params[i]
		}
	case len(arguments) > len(body.Params):
		m.matchArguments(arguments, body)
	default:
		arguments = nil
		for i, param := range m.Kernel.Function.Params {
			t := machineType(param.Type, 2)
			if isByValue(param) {
				t = t.Elem
			}
			name := cmp.Or(m.Kernel.ParamName(i), fmt.Sprint("arg", i))
			arguments = append(arguments, Argument{&Variable{Name: name, Type: t, IsParam: true}, m.params[i]})
		}
	}
	return arguments
}

// matchArguments finds the parameters that are left of some arguments. The module binds the scalars
// among them to their variables. Between those it binds nothing, so structs go by order and size.
func (m *Map) matchArguments(arguments []Argument, body *spirv.Function) {
	bound := map[*spirv.Value]*Variable{}
	for _, v := range body.Blocks[0].Instructions {
		for _, b := range m.function(body).bindings[v] {
			variable := m.variableOf(b.Ref(0))
			if bound[b.Value] == nil && slices.ContainsFunc(arguments, func(a Argument) bool { return a.Variable == variable }) {
				bound[b.Value] = variable
			}
		}
	}
	fits := func(a Argument, param *spirv.Value) bool {
		if bound[param] != nil {
			return bound[param] == a.Variable
		}
		return isByValue(param) && a.Type.Kind == Struct && a.Type.Size == uint64(param.Type.Elem.Size)
	}
	end := len(arguments)
	for i, param := range slices.Backward(body.Params) {
		j := end - 1
		for j >= 0 && !fits(arguments[j], param) {
			j--
		}
		if j >= 0 {
			arguments[j].home, end = m.params[i], j
		}
	}
	forgetDoubtful(arguments)
}

// forgetDoubtful drops each struct that follows a dropped one of its size, since the parameter may
// be that one's. Arguments that share a name are pieces of one object, and the later are those that
// a kernel needs.
func forgetDoubtful(arguments []Argument) {
	count := map[string]int{}
	for _, a := range arguments {
		count[a.Name]++
	}
	dropped := map[uint64]bool{}
	for i, a := range arguments {
		switch {
		case a.Type.Kind != Struct:
			if !a.Dropped() {
				clear(dropped)
			}
		case dropped[a.Type.Size]:
			arguments[i].home = nil
		case a.Dropped() && count[a.Name] == 1:
			dropped[a.Type.Size] = true
		}
	}
}
