package model

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
)

// This file is the view of package abi, in which a call's C arguments are a frame:
// one word for each, and three for a rectangle that is passed by value.

const rectWords = 3

// CField returns the name of v in its frame or C struct.
func (v *Var) CField() string { return cField(v.C.Name) }

func cField(name string) string {
	if token.IsKeyword(name) {
		return name + "_"
	}
	return name
}

// IsRect reports whether v is an offset or a region, by value.
func (v *Var) IsRect() bool { return isRect(v.C.Type) }

func isRect(c string) bool { return strings.HasPrefix(c, "ur_rect_") && !strings.Contains(c, "*") }

// IsRect reports whether s is an offset or a region, which Go lays out as C does.
func (s *Struct) IsRect() bool { return isRect(s.C.Name) }

// Words returns the size of the function's frame.
func (f *Function) Words() int {
	return len(f.Params) + (rectWords-1)*len(f.where((*Var).IsRect))
}

// RectMask has a bit set for each word of the frame that belongs to a rectangle.
func (f *Function) RectMask() (mask uint32) {
	for _, v := range slices.Backward(f.Params) {
		if mask <<= 1; v.IsRect() {
			mask = mask<<(rectWords-1) | (1<<rectWords - 1)
		}
	}
	return mask
}

// StubType returns a C type that is passed as v is, and needs no header.
func (api *API) StubType(v *Var) string {
	if v.IsRect() {
		return "rect"
	}
	size, _ := api.Layout(v.C.Type)
	if strings.HasPrefix(v.C.Name, "pfn") {
		size = 8
	}
	return fmt.Sprintf("uint%d_t", 8*size)
}

// FrameType returns the Go type of v in a frame.
func (api *API) FrameType(v *Var) string {
	if v.IsRect() || strings.Contains(v.C.Type, "*") {
		return api.MemoryType(v)
	}
	return "word"
}

// MemoryType returns the Go type that is laid out as v is in C memory.
func (api *API) MemoryType(v *Var) string {
	base, stars := splitType(v.C.Type)
	switch {
	case v.Shape == Chain:
		return "cabi.Ptr[cabi.Link]"
	case base == "void" && v.Shape == Slice:
		return "cabi.Ptr[byte]"
	case listed(indirect, "", v.C.Name):
		stars++
	case v.C.Len > 0:
		return fmt.Sprintf("[%d]%s", v.C.Len, api.memoryType(base, 0))
	}
	return api.memoryType(base, stars)
}

func (api *API) memoryType(base string, stars int) string {
	switch {
	case base == "void" && stars == 1, stars == 0 && slices.Contains(api.C.Handles, base):
		return "word"
	case stars > 0:
		return "cabi.Ptr[" + api.memoryType(base, stars-1) + "]"
	case base == "char" || primitives[base] == "bool":
		return "byte"
	case api.Struct(typeName(base)) != nil && !isRect(base):
		return "c" + typeName(base)
	}
	return cmp.Or(primitives[base], "ur."+typeName(base))
}

// UnionType returns a Go type with the size and alignment of a union.
func (api *API) UnionType(s *Struct) string {
	size, align := api.Layout(s.C.Name)
	return fmt.Sprintf("[%d]uint%d", size/align, 8*align)
}

// converter names the function that converts one of v's values.
func (api *API) converter(v *Var) string {
	base, _ := splitType(v.C.Type)
	switch {
	case v.Role == "new":
		return "cabi.NewHandle"
	case v.IsHandle:
		return "cabi.Handle"
	case base == "void":
		return "cabi.Address"
	case base == "char":
		return "cabi.Text"
	case primitives[base] == "bool":
		return "cabi.Boolean"
	case api.Struct(typeName(base)) != nil && !isRect(base):
		return "convert" + typeName(base)
	}
	return "cabi.Same"
}

// Conversion returns the statement that converts v, one of siblings, between the
// C value c and the Go value g.
func (api *API) Conversion(siblings []*Var, v *Var) string {
	at := func(v *Var) string { return "&c." + v.CField() }
	named := func(prefixes ...string) string {
		return at(siblings[slices.IndexFunc(siblings, func(v *Var) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(v.C.Name, prefix) })
		})])
	}
	call := func(name string, args ...string) string { return name + "(x, " + strings.Join(args, ", ") + ")" }
	c, g, each := at(v), "&g."+v.Field, api.converter(v)
	switch {
	case v.C.MarkArgs("tagged_by") != nil:
		return call("select"+v.Type, "c", "g")
	case listed(indirect, "", v.C.Name):
		return call("cabi.Indirect", c, g, each)
	case v.Shape == Chain:
		return call("cabi.Chain", c, g, "convertExtension")
	case v.Shape == Callback:
		return call(strings.ToLower(v.Type[:1])+v.Type[1:], c, named("pUserData", "pData", "data"), g)
	case v.Shape == List:
		return call("list", c, at(v.Count), named("pNum"), g, "&g.CountOnly", each)
	case v.Shape == Result && v.Count != nil:
		return call("cabi.Results", c, at(v.Count), g)
	case v.Shape == Result:
		return call("cabi.Result", c, g, each)
	case v.Shape == Output:
		return call("cabi.Output", c, g, each)
	case v.Shape == Pointer:
		return call("cabi.Reference", c, g, each)
	case v.Shape == Slice && v.Count == nil:
		return call("unsized", c, g, "g.PropName")
	case v.Type == "[][]byte":
		return call("binaries", c, named("pLengths"), at(v.Count), g)
	case v.Shape == Slice && (v.Local == "dst" || v.Local == "src"):
		return call("cabi.Transfer", c, at(v.Count), g)
	case v.C.Name == "pNewValueArg":
		return call("valueOrLocal", c, at(v.Count), g)
	case v.Shape == Slice && (each == "cabi.Same" || each == "cabi.Address"):
		return call("cabi.View", c, at(v.Count), g)
	case v.Shape == Slice:
		return call("cabi.Array", c, at(v.Count), g, each)
	case each == "cabi.Same" && v.C.Len == 0 && !v.IsRect() && v.Type != "float32":
		return call("cabi.Number", c, g)
	}
	return call(each, c, g)
}

// HandleKind returns the kind of the handles in the answer to v, if it has any.
func (api *API) HandleKind(v Value) string {
	if element, _ := splitAnswer(v.C.Type); slices.Contains(api.C.Handles, element) {
		return typeName(element)
	}
	return ""
}

// Table is one of the tables of entry points that the loader asks an adapter for.
type Table struct {
	Name      string
	Functions []*Function
}

// Tables returns the tables in the order in which the loader lays them out.
func (api *API) Tables() []Table {
	var tables []Table
	for i, f := range api.Functions {
		name := api.Classes[slices.IndexFunc(api.Classes, func(c Class) bool { return slices.Contains(c.Functions, f) })].Name
		if strings.HasSuffix(f.Name, "Exp") {
			name += "Exp"
		}
		if i == 0 || tables[len(tables)-1].Name != name {
			tables = append(tables, Table{Name: name})
		}
		last := &tables[len(tables)-1]
		last.Functions = append(last.Functions, f)
	}
	return tables
}

// outputChecks refuse a null pointer for each required output whose check the header leaves out.
func outputChecks(f *Function) []Check {
	var checks []Check
	for _, v := range f.where(func(v *Var) bool { return v.Shape == Result && !v.C.Has("optional") }) {
		if check := (Check{"c." + v.CField() + " == 0", "ErrInvalidNullPointer"}); !slices.Contains(f.CChecks, check) {
			checks = append(checks, check)
		}
	}
	return checks
}

// onFrame turns a C condition into Go that reads the frame c.
func onFrame(condition string) (string, error) {
	expr, err := parser.ParseExpr(cOnlySyntax.Replace(condition))
	if err != nil {
		return "", err
	}
	return frameTruth(expr), nil
}

func frameTruth(e ast.Expr) string {
	if _, isComparison := ast.Unparen(e).(*ast.BinaryExpr); isComparison {
		return frameValue(e)
	}
	return frameValue(e) + " != 0"
}

func frameValue(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return "(" + frameValue(e.X) + ")"
	case *ast.SelectorExpr:
		return frameValue(e.X) + ".At()." + e.Sel.Name
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return fmt.Sprintf("%s %v %s", frameTruth(e.X), e.Op, frameTruth(e.Y))
		}
		if left := frameValue(e.X); left == "0" && e.Op == token.EQL {
			return frameValue(e.Y) + " == 0"
		}
		return fmt.Sprintf("%s %v %s", frameValue(e.X), e.Op, frameValue(e.Y))
	case *ast.BasicLit:
		return e.Value
	}
	switch name := fmt.Sprint(e); {
	case name == "NULL":
		return "0"
	case strings.HasPrefix(name, "UR_"):
		return "ur." + constantName(name)
	default:
		return "c." + cField(name)
	}
}
