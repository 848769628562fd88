package model

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/gen/binding"
	"github.com/urmock/urmock/internal/gen/spec"
)

// This file binds UR to C. Package binding has what the other APIs share.

// CField returns the name of v in its frame or C struct.
func (v *Var) CField() string { return binding.FieldName(v.C.Name) }

// IsRect reports whether v is an offset or a region, by value.
func (v *Var) IsRect() bool { return isRect(v.C.Type) }

func isRect(c string) bool { return strings.HasPrefix(c, "ur_rect_") && !strings.Contains(c, "*") }

// IsRect reports whether s is an offset or a region, which Go lays out as C does.
func (s *Struct) IsRect() bool { return isRect(s.C.Name) }

// Binding is the C side of UR, in all of its revisions.
type Binding struct {
	*binding.Binding
	Forms   []*Form
	Tables  []*Table
	Layouts []*Layout

	api *API
	// forms has each form under its key.
	forms map[string]*Form
}

// Bind returns the C side of the API.
func (api *API) Bind() (*Binding, error) {
	b := &Binding{Binding: &binding.Binding{C: api.C, Name: "ur", GoName: api.nameInC}, api: api, forms: map[string]*Form{}}
	for _, s := range api.Structs {
		if !s.C.Union && !s.IsRect() {
			api.bindStruct(b.Binding, s)
		}
	}
	for _, f := range api.Functions {
		e, err := b.AddEntry(spec.Function{Name: f.C.Name, Params: asUsed(f.Params)}, f.Name, int(f.C.ID))
		if err != nil {
			return nil, err
		}
		api.convertParams(e, f, f.Params)
		form := &Form{Entry: e, CName: nameOfShorterForm(f.C.Name), Function: f}
		b.add(api.formKey(api.C, form.CName, f.C.Params), form)
	}
	for _, r := range api.Revisions {
		if err := b.addRevision(r); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (b *Binding) add(key string, form *Form) { b.forms[key], b.Forms = form, append(b.Forms, form) }

// nameOfShorterForm returns the name that C has for an entry point.
func nameOfShorterForm(name string) string {
	for _, longer := range longerForms {
		if longer.name == name {
			return longer.cName
		}
	}
	return name
}

func (api *API) bindStruct(b *binding.Binding, s *Struct) {
	bound := b.AddStruct(s.Name, asUsed(s.Fields))
	bound.GoType = "ur." + s.Name
	if s.SType != "" {
		bound.Conversions = []string{binding.Call("cabi.Stamp", "&c.stype", "ur."+s.SType)}
	}
	for _, v := range s.Fields {
		if v.InGo() {
			bound.Conversions = append(bound.Conversions, api.conversion(s.Fields, v))
		}
	}
}

// convertParams gives a frame the checks and conversions of those parameters of f that it has.
func (api *API) convertParams(e *binding.Entry, f *Function, params []*Var) {
	for _, check := range f.CChecks {
		if readsOnly(check.When, params) {
			e.Checks = append(e.Checks, binding.Check{When: check.When, Error: "ur." + check.Error})
		}
	}
	for _, v := range params {
		switch {
		case v.IsResult() || v.Shape == Output:
			e.Outputs = append(e.Outputs, api.conversion(f.Params, v))
		case v.InGo():
			e.Inputs = append(e.Inputs, api.conversion(f.Params, v))
		}
	}
	if f.IsQuery() {
		e.Outputs = append(e.Outputs, binding.Call("answer", "g.PropName", "g.PropValue", "g.PropSize"))
	}
}

// asUsed returns the C declarations, with each void pointer typed as what it points to.
func asUsed(vars []*Var) (declared []spec.Var) {
	for _, v := range vars {
		c := v.C
		switch base, _ := spec.SplitType(c.Type); {
		case base == "void" && v.Shape == Slice:
			c.Type = "uint8_t *"
		case listed(indirect, "", c.Name):
			c.Type += "*"
		}
		declared = append(declared, c)
	}
	return declared
}

// nameInC returns the Go type that is laid out as one of UR's types is in C memory.
func (api *API) nameInC(c string) string {
	switch {
	case primitives[c] == "bool":
		return "byte"
	case api.Struct(typeName(c)) != nil && !isRect(c):
		return "c" + typeName(c)
	}
	return "ur." + typeName(c)
}

// UnionType returns a Go type with the size and alignment of a union.
func (api *API) UnionType(s *Struct) string {
	size, align := api.C.Layout(s.C.Name)
	return fmt.Sprintf("[%d]uint%d", size/align, 8*align)
}

// converter names the function that converts one of v's values.
func (api *API) converter(v *Var) string {
	base, _ := spec.SplitType(v.C.Type)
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

// conversion returns the statement that converts v, one of siblings, between the
// C value c and the Go value g.
func (api *API) conversion(siblings []*Var, v *Var) string {
	at := func(v *Var) string { return "&c." + v.CField() }
	named := func(prefixes ...string) string {
		return at(siblings[slices.IndexFunc(siblings, func(v *Var) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(v.C.Name, prefix) })
		})])
	}
	call := binding.Call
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
	case v.Shape == Slice && uses[v.C.Name] != "":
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
		return "c." + binding.FieldName(name)
	}
}
