package lower

import "github.com/urmock/urmock/internal/compute/spirv"

// escapingVariables returns the variables of a function, and its parameters that are passed by
// value, to which a pointer may outlive the call.
func escapingVariables(f *spirv.Function) map[*spirv.Value]bool {
	escaping, derived := map[*spirv.Value]bool{}, map[*spirv.Value]*spirv.Value{}
	// Only a phi can use a value of a later block, and a phi counts as an escape. So the second
	// round sees every pointer that the first has traced to its variable.
	for range 2 {
		for _, b := range f.Blocks {
			for _, v := range b.Instructions {
				for i, arg := range v.Args {
					variable := derived[arg]
					if isInRecord(arg) && arg.Block != nil {
						variable = arg
					}
					switch {
					case variable == nil:
					case i == 0 && v.Op.DerivesPointer():
						derived[v] = variable
					case mayKeep(v, i):
						escaping[variable] = true
					}
				}
			}
		}
	}
	return escaping
}

// mayKeep reports whether an instruction may pass on a pointer that is its operand i.
func mayKeep(v *spirv.Value, i int) bool {
	switch v.Op {
	case spirv.OpLoad, spirv.OpCopyMemory, spirv.OpCopyMemorySized, spirv.OpLifetimeStart, spirv.OpLifetimeStop:
		return false
	case spirv.OpStore:
		return i != 0
	case spirv.OpFunctionCall:
		params := v.Callee.Params
		return i >= len(params) || !isByValue(params[i]) && !params[i].Has(spirv.FunctionParameterAttributeNoCapture)
	}
	return true
}
