package fronts

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/gen/binding"
	"github.com/urmock/urmock/internal/gen/model"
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
	// zeCustom lists the entry points that package zeabi serves by hand.
	zeCustom = []string{"zeDeviceGetProperties", "zeKernelSetArgumentValue", "zeModuleCreate"}
)

// LevelZero binds each method of package ze's API to the C function that it is named for.
// The method has that function's parameters in order, without the counts.
type LevelZero struct {
	*binding.Binding
	API   API
	Calls []ZeCall
	// ByCName has the structs that the entry points use.
	ByCName map[string]*binding.Struct

	source source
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
	z := &LevelZero{Binding: &binding.Binding{C: description, Name: "ze"}, ByCName: map[string]*binding.Struct{}}
	z.GoName = z.goName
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

// StructureTypes returns the values that stype may have, with Go's names.
func (z *LevelZero) StructureTypes() (values []spec.Value) {
	for _, enum := range z.C.Enums {
		if strings.HasSuffix(enum.Name, "_structure_type_t") {
			for _, v := range enum.Values {
				values = append(values, spec.Value{Name: model.GoName(v.Name), Value: v.Value})
			}
		}
	}
	return values
}

// goName lays out each struct when it is first named.
func (z *LevelZero) goName(c string) string {
	s := z.C.Struct(c)
	if s == nil {
		return ""
	}
	if z.ByCName[c] == nil {
		z.ByCName[c] = z.AddStruct(model.GoName(strings.TrimSuffix(c, "_t")), s.Fields)
	}
	return "c" + z.ByCName[c].Name
}

func (z *LevelZero) add(method *Method) error {
	i := slices.IndexFunc(z.C.Functions, func(f spec.Function) bool { return f.Name == method.CName })
	if i < 0 {
		return errors.New("the description has no such function")
	}
	e, err := z.AddEntry(z.C.Functions[i], method.Name, len(z.Entries))
	if err != nil {
		return err
	}
	e.Releases = slices.ContainsFunc(e.C.Params, func(v spec.Var) bool { return v.Has("release") })
	method.Releases = e.Releases
	call := ZeCall{e, method.In, method.Out, slices.Contains(zeCustom, method.CName)}
	z.Calls = append(z.Calls, call)
	if call.Custom {
		return nil
	}
	params := slices.DeleteFunc(slices.Clone(e.C.Params), func(v spec.Var) bool {
		return slices.ContainsFunc(e.C.Params, func(array spec.Var) bool { return countOf(array) == v.Name })
	})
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
	each, err := z.converter(v, strings.TrimLeft(goVar.Type, "*[]"))
	statement := binding.Call(each, c, g)
	switch {
	case goVar.Type == "[]byte":
		statement = binding.Call("cabi.Transfer", "cabi.As[cabi.Ptr[byte]]("+c+")", "&c."+count, g)
	case strings.HasPrefix(goVar.Type, "[]"):
		if slices.Contains(zeRequired, v.Name) {
			requirePointer(e, name)
		} else {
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
	each, err := z.converter(v, strings.TrimPrefix(goVar.Type, "[]"))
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

// pair gives a C struct the conversions to a Go one, which has the same fields in order.
// It lacks stype and pNext: those are the caller's, and are left alone.
func (z *LevelZero) pair(s *binding.Struct, goType string) error {
	if s.GoType != "" {
		return nil
	}
	s.GoType = "ze." + goType
	fields := slices.DeleteFunc(slices.Clone(s.Fields), func(f binding.Field) bool { return f.C.Name == "stype" || f.C.Name == "pNext" })
	goFields := z.source.structs[goType]
	sameName := func(c binding.Field, g Variable) bool {
		return strings.EqualFold(c.C.Name, g.Name) || c.C.Name == "p"+g.Name
	}
	if !slices.EqualFunc(fields, goFields, sameName) {
		return fmt.Errorf("%s does not have the fields of its C struct", goType)
	}
	for i, field := range fields {
		statement, err := z.conversion(field, goFields[i])
		if err != nil {
			return err
		}
		s.Conversions = append(s.Conversions, statement)
	}
	return nil
}

func (z *LevelZero) conversion(field binding.Field, goVar Variable) (string, error) {
	c, g := "&c."+field.Name, "&g."+goVar.Name
	switch {
	case goVar.Type == "string" && field.C.Len > 0:
		return binding.Call("characters", "c."+field.Name+"[:]", g), nil
	case z.ByCName[field.C.Type] != nil && goVar.Type == fmt.Sprintf("[%d]byte", field.Size):
		// C wraps the bytes of a UUID in a struct.
		return binding.Call("cabi.Same", "cabi.As["+goVar.Type+"]("+c+")", g), nil
	}
	each, err := z.converter(field.C, goVar.Type)
	return binding.Call(each, c, g), err
}
