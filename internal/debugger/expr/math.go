package expr

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/debugger/debuginfo"
)

// MathFunctions returns the names that [Math] knows, which are those that conditions often need.
func MathFunctions() []string { return []string{"abs", "fabs", "isfinite", "isinf", "isnan"} }

// Math calls a function of one number, and reports whether it knows the name.
func Math(env Env, name string, arguments []Value) (_ Value, known bool, err error) {
	name = name[strings.LastIndexByte(name, ':')+1:]
	if !slices.Contains(MathFunctions(), name) {
		return Value{}, false, nil
	}
	if len(arguments) != 1 {
		return Value{}, true, fmt.Errorf("%s takes one number", name)
	}
	e := evaluator{env}
	wide, err := e.convert(arguments[0], debuginfo.Floating(8))
	if err != nil {
		return Value{}, true, err
	}
	bits, _ := wide.Word()
	switch x := clstd.ToFloat(bits, 64); name {
	case "isnan":
		return boolean(math.IsNaN(x)), true, nil
	case "isinf":
		return boolean(math.IsInf(x, 0)), true, nil
	case "isfinite":
		return boolean(!math.IsNaN(x) && !math.IsInf(x, 0)), true, nil
	default:
		sign := "+"
		if math.Signbit(x) {
			sign = "-"
		}
		result, err := e.unary(sign, arguments[0])
		return result, true, err
	}
}
