package fronts

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/gen/binding"
	"github.com/urmock/urmock/internal/gen/spec"
)

// What Level Zero's headers leave unmarked, or what does not map to Go item by item.
var (
	// zeCounts names the parameter that holds the length of an array.
	zeCounts = map[string]string{
		"pattern": "pattern_size", "pModuleNativeBinary": "pSize", "pBuildLog": "pSize", "pName": "pSize",
	}
	// zeRequired lists the arrays that must not be null, even if they are empty.
	zeRequired = []string{"pRangeSizes", "pRanges"}
	// zeOptional lists the arrays that may be null although their count is not zero.
	zeOptional = []string{"pOffsets"}
	// zeCustom lists the entry points that package zeabi serves by hand.
	zeCustom = []string{
		"zeDeviceGetProperties", "zeKernelSetArgumentValue", "zeKernelGetSourceAttributes", "zeModuleCreate", "zeModuleDynamicLink",
		"zeCommandListAppendLaunchKernelWithParameters", "zeCommandListAppendLaunchKernelWithArguments", "zeCommandListAppendHostFunction",
	}
	// zeCustomStructs lists the structs that those reach only through pNext.
	zeCustomStructs = []string{"ze_module_program_exp_desc_t", "ze_command_list_append_launch_kernel_param_cooperative_desc_t"}
)

// LevelZero binds each method of package ze's API to the C function that it is named for.
// The method has that function's parameters in order, without the counts.
type LevelZero struct {
	*binding.Binding
	API   API
	Calls []ZeCall
	// ByCName has the structs that the entry points use.
	ByCName map[string]*binding.Struct
	Chains  []ZeChain

	source source
	// extensions has the fields of each struct's Go twin that stand for extension structs.
	extensions map[*binding.Struct][]Variable
}

// ZeCall is an entry point of Level Zero.
type ZeCall struct {
	*binding.Entry
	In, Out []Variable
	// Custom is set if package zeabi converts the frame by hand.
	Custom bool
}

// NewLevelZero binds package ze, which lies under the module's root.
func NewLevelZero(root string) (*LevelZero, error) {
	description, err := spec.Read("ze")
	if err != nil {
		return nil, err
	}
	z := &LevelZero{
		Binding: &binding.Binding{C: description, Name: "ze"},
		ByCName: map[string]*binding.Struct{}, extensions: map[*binding.Struct][]Variable{},
	}
	z.GoName = z.goName
	for _, name := range zeCustomStructs {
		z.goName(name)
	}
	z.source, err = readSource(root, "ze")
	if err != nil {
		return nil, err
	}
	z.API = z.source.api()
	for i := range z.API.Entries {
		method := &z.API.Entries[i]
		if err := z.add(method); err != nil {
			return nil, fmt.Errorf("%s: %w", method.CName, err)
		}
	}
	return z, nil
}

func (z *LevelZero) add(method *Method) error {
	i := slices.IndexFunc(z.C.Functions, func(f spec.Function) bool { return f.Name == method.CName })
	if i < 0 {
		return errors.New("the description has no such function")
	}
	f := z.C.Functions[i]
	if f.Returns != "" {
		// The stub's wrapper returns what is stored here.
		f.Params = append(slices.Clip(f.Params), spec.Var{Name: "returned", Type: f.Returns + " *"})
	}
	e, err := z.AddEntry(z.inWords(f), method.Name, len(z.Entries))
	if err != nil {
		return err
	}
	e.Releases = slices.ContainsFunc(e.C.Params, func(v spec.Var) bool { return v.Has("release") })
	method.Releases = e.Releases
	call := ZeCall{e, method.In, method.Out, slices.Contains(zeCustom, method.CName)}
	z.Calls = append(z.Calls, call)
	if call.Custom {
		return z.pairOutputs(method)
	}
	params := goParams(f)
	if len(params) != len(method.In)+len(method.Out) {
		return fmt.Errorf("the header has %d parameters besides the counts, and Go %d", len(params), len(method.In)+len(method.Out))
	}
	for i, g := range slices.Concat(method.In, method.Out) {
		add := z.addInput
		if i >= len(method.In) {
			add = z.addOutput
		}
		if err := add(e, params[i], g); err != nil {
			return fmt.Errorf("%s: %w", params[i].Name, err)
		}
	}
	return nil
}

// goParams returns the parameters that Go has too, in Go's order. Go has no counts, and
// returns a list that C may have before an input.
func goParams(f spec.Function) []spec.Var {
	var params, lists []spec.Var
	for i, v := range f.Params {
		isCount := slices.ContainsFunc(f.Params, func(array spec.Var) bool { return countOf(array) == v.Name })
		switch {
		case isCount:
		case i > 0 && f.Params[i-1].Has("out") && f.Params[i-1].Name == countOf(v):
			lists = append(lists, v)
		default:
			params = append(params, v)
		}
	}
	return append(params, lists...)
}

// inWords returns f with two words in place of each struct that it takes by value. Level
// Zero's are integers of 9 to 16 bytes among the first parameters, so two registers pass each.
func (z *LevelZero) inWords(f spec.Function) spec.Function {
	const wordSize, registers = 8, 6
	params := f.Params
	f.Params = nil
	for _, v := range params {
		size, _ := z.C.Layout(v.Type)
		if size > wordSize && size <= 2*wordSize && len(f.Params)+2 <= registers {
			f.Params = append(f.Params, spec.Var{Name: v.Name, Type: "uint64_t"}, spec.Var{Name: v.Name + "Rest", Type: "uint64_t"})
		} else {
			f.Params = append(f.Params, v)
		}
	}
	return f
}

// pairOutputs generates the conversions of the structs that a custom entry point returns.
func (z *LevelZero) pairOutputs(method *Method) error {
	for _, output := range method.Out {
		if c := z.namesake(output.Type); c != nil {
			if _, err := z.parameterConverter(spec.Var{Type: c.Name}, output.Type, false); err != nil {
				return err
			}
		}
	}
	return nil
}

// countOf returns the parameter that holds, or points to, the length of an array.
func countOf(array spec.Var) string {
	if bounds := array.MarkArgs("range"); bounds != nil {
		return strings.TrimPrefix(bounds[1], "*")
	}
	return zeCounts[array.Name]
}

func requirePointer(e *binding.Entry, name string) {
	e.Checks = append(e.Checks, binding.Check{When: "c." + name + " == 0", Error: "ze.ErrInvalidNullPointer"})
}

func (z *LevelZero) addInput(e *binding.Entry, v spec.Var, goVar Variable) error {
	name, count := binding.FieldName(v.Name), countOf(v)
	c, g := "&c."+name, "&g."+goVar.Field()
	if z.isUUID(v, goVar.Type) {
		e.Inputs = append(e.Inputs, binding.Call("cabi.Same", "cabi.As["+goVar.Type+"]("+c+")", g))
		return nil
	}
	each, err := z.parameterConverter(v, strings.TrimLeft(goVar.Type, "*[]"), true)
	statement := binding.Call(each, c, g)
	switch {
	case goVar.Type == "ur.Ptr" && v.Type != "void *" && v.Type != "const void *":
		statement = binding.Call(each, "cabi.As[word]("+c+")", g)
	case goVar.Type == "[]byte":
		statement = binding.Call("cabi.Transfer", "cabi.As[cabi.Ptr[byte]]("+c+")", "&c."+count, g)
	case strings.HasPrefix(goVar.Type, "[]"):
		if slices.Contains(zeRequired, v.Name) {
			requirePointer(e, name)
		} else if !slices.Contains(zeOptional, v.Name) {
			e.Checks = append(e.Checks, binding.Check{When: fmt.Sprintf("c.%s > 0 && c.%s == 0", count, name), Error: "ze.ErrInvalidSize"})
		}
		statement = binding.Call("cabi.Array", c, "&c."+count, g, each)
	case strings.HasPrefix(goVar.Type, "*"):
		statement = binding.Call("cabi.Reference", c, g, each)
	}
	e.Inputs = append(e.Inputs, statement)
	return err
}

func (z *LevelZero) addOutput(e *binding.Entry, v spec.Var, goVar Variable) error {
	name, count := binding.FieldName(v.Name), countOf(v)
	c, g := "&c."+name, "&g."+goVar.Field()
	if count != "" {
		requirePointer(e, count)
	} else if !v.Has("optional") {
		requirePointer(e, name)
	}
	each, err := z.parameterConverter(v, strings.TrimPrefix(goVar.Type, "[]"), false)
	statement := binding.Call("cabi.Result", c, g, each)
	switch {
	case goVar.Type == "string":
		statement = binding.Call("sizedText", c, "&c."+count, g)
	case goVar.Type == "[]byte":
		statement = binding.Call("sizedBytes", c, "&c."+count, g)
	case count != "":
		statement = binding.Call("list", c, "&c."+count, g, each)
	}
	e.Outputs = append(e.Outputs, statement)
	return err
}

// parameterConverter is converter for a parameter, whose struct may have extensions. A struct
// inside another has none: programs leave its pNext unset.
func (z *LevelZero) parameterConverter(v spec.Var, goType string, isInput bool) (string, error) {
	each, err := z.converter(v, goType)
	if base, _ := spec.SplitType(v.Type); err == nil && z.ByCName[base] != nil {
		return z.chain(z.ByCName[base], isInput)
	}
	return each, err
}

// converter names the function that converts one of v's values to that Go type. A handle
// is a number, since the loader never looks inside one.
func (z *LevelZero) converter(v spec.Var, goType string) (string, error) {
	base, _ := spec.SplitType(v.Type)
	switch {
	case goType == "ur.Ptr":
		return "cabi.Address", nil
	case goType == "string" && v.Has("optional"):
		return "cabi.Text", nil
	case goType == "string":
		return "cabi.RequiredText", nil
	case goType == "bool":
		return "cabi.Boolean", nil
	case goType == "float64" || v.Len > 0:
		return "cabi.Same", nil
	case z.ByCName[base] != nil:
		return "convert" + z.ByCName[base].Name, z.pair(z.ByCName[base], goType)
	}
	return "cabi.Number", nil
}
