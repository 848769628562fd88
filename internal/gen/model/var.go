package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/gen/spec"
)

// Shape is how a C parameter or field appears in Go.
type Shape string

// The shapes.
const (
	Scalar   Shape = "scalar"   // a number, handle, array or struct, by value
	Pointer  Shape = "pointer"  // a pointer to one struct
	String   Shape = "string"   // a C string; null and empty are the same
	Slice    Shape = "slice"    // a pointer and, unless Count is nil, its count
	Address  Shape = "address"  // a void pointer, as ur.Ptr
	Callback Shape = "callback" // a function; its user data is Implied
	Chain    Shape = "chain"    // pNext, as a slice of extensions
	Output   Shape = "output"   // a pointer to an output that the caller may decline
	Result   Shape = "result"   // an output that Go returns
	List     Shape = "list"     // an array that C enumerates in two calls and Go returns
	Count    Shape = "count"    // the length of a Slice or List; absent in Go
	Implied  Shape = "implied"  // absent in Go for another reason
)

// Var is a parameter or a field.
type Var struct {
	C     spec.Var
	Shape Shape
	// Field and Local are its Go names, Type its Go type as written inside package ur.
	Field, Local, Type string
	// Count holds the length of a Slice, a List or a Result that is a slice.
	Count *Var
	// IsHandle is set if it is a handle, or a pointer to or slice of handles.
	IsHandle bool
	// Role is "retain", "release", "new" (an output with a reference), "out" or empty.
	Role string
}

// InGo reports whether Go has the parameter or field at all.
func (v *Var) InGo() bool { return v.Shape != Count && v.Shape != Implied }

// IsResult reports whether Go returns the parameter.
func (v *Var) IsResult() bool { return v.Shape == Result || v.Shape == List }

// Zero returns the Go expression for the zero value of a result.
func (v *Var) Zero() string {
	if strings.HasPrefix(v.Type, "[]") {
		return "nil"
	}
	if v.C.Has("struct") {
		return v.Type + "{}"
	}
	return cmp.Or(map[string]string{"string": `""`, "bool": "false", "Ptr": "Ptr{}"}[v.Type], "0")
}

var primitives = map[string]string{
	"bool": "bool", "ur_bool_t": "bool", "float": "float32", "int": "int32", "size_t": "int",
	"int32_t": "int32", "uint8_t": "byte", "uint32_t": "uint32", "uint64_t": "uint64", "uintptr_t": "uintptr",
}

// goType returns the Go type of a value with that C base type and stars.
func goType(base string, stars int) string {
	switch {
	case base == "void":
		return []string{"byte", "Ptr"}[stars]
	case base == "char":
		return "string"
	case stars > 0:
		return "[]" + goType(base, stars-1)
	}
	return cmp.Or(primitives[base], typeName(base))
}

// vars models the parameters or fields of owner.
func (api *API) vars(owner string, list []spec.Var) []*Var {
	vars := make([]*Var, len(list))
	for i, c := range list {
		name, _ := override(renames, owner, c.Name)
		vars[i] = &Var{C: c}
		vars[i].Field, vars[i].Local = varNames(cmp.Or(name, c.Name))
	}
	for _, v := range vars {
		count, _ := override(counts, owner, v.C.Name)
		if bounds := v.C.MarkArgs("range"); bounds != nil {
			count = bounds[1]
		}
		v.Count = find(vars, count)
		if v.Count != nil {
			v.Count.Shape = Count
		}
	}
	for _, v := range vars {
		shape, _ := override(shapes, owner, v.C.Name)
		v.Shape = cmp.Or(shape, v.Shape, shapeOf(v))
		base, _ := spec.SplitType(v.C.Type)
		v.IsHandle = slices.Contains(api.C.Handles, base) || slices.Contains(api.C.ExtensionHandles, base)
		v.Type, v.Role = typeOf(owner, v), roleOf(owner, v)
	}
	return vars
}

func find(vars []*Var, cName string) *Var {
	if i := slices.IndexFunc(vars, func(v *Var) bool { return v.C.Name == cName }); i >= 0 {
		return vars[i]
	}
	return nil
}

func shapeOf(v *Var) Shape {
	base, stars := spec.SplitType(v.C.Type)
	isOut := v.C.Has("out") && !v.C.Has("in")
	switch {
	case strings.HasPrefix(v.C.Name, "pfn"):
		return Callback
	case stars == 0:
		return Scalar
	case v.C.Name == "pPropValue":
		return Slice
	case v.Count != nil && isOut:
		return List
	case v.Count != nil:
		return Slice
	case isOut && v.C.Has("optional"):
		return Output
	case isOut:
		return Result
	case base == "char":
		return String
	case base == "void":
		return Address
	}
	return Pointer
}

func typeOf(owner string, v *Var) string {
	base, stars := spec.SplitType(v.C.Type)
	switch {
	case !v.InGo():
		return ""
	case v.Shape == Chain:
		return "[]Extension"
	case strings.HasPrefix(owner, "ur_rect_"):
		// These are uint64_t, but are used as, and are as wide as, every other size.
		return "int"
	case v.C.Len > 0:
		return fmt.Sprintf("[%d]%s", v.C.Len, goType(base, 0))
	case v.Shape == Slice || v.Count != nil:
		return "[]" + goType(base, stars-1)
	case v.Shape == Pointer || v.Shape == Output:
		return "*" + goType(base, stars-1)
	case v.Shape == Result:
		return goType(base, stars-1)
	}
	return goType(base, stars)
}

func roleOf(owner string, v *Var) string {
	isOut := v.IsResult() || v.Shape == Output
	switch {
	case v.C.Has("retain"):
		return "retain"
	case v.C.Has("release") || listed(released, owner, v.C.Name):
		return "release"
	case isOut && v.IsHandle && !listed(unowned, owner, v.C.Name):
		return "new"
	case isOut || v.C.Name == "pPropValue" && v.C.Has("out"):
		return "out"
	}
	return ""
}
