package model

import (
	"slices"

	"github.com/urmock/urmock/internal/gen/spec"
)

// Function is an entry point or a callback type.
type Function struct {
	C      spec.Function
	Name   string
	Params []*Var
	// Checks are the specification's parameter checks, in the order to make them.
	Checks []Check
	// CChecks are those that only a C caller can fail, as conditions on its frame.
	CChecks []Check
	// IsExtension is set for an entry point that UR lacks. Only such a one has a Doc.
	IsExtension bool
	Doc         string
}

// Args returns the parameters of the Go method.
func (f *Function) Args() []*Var {
	return f.where(func(v *Var) bool { return v.InGo() && !v.IsResult() })
}

// Results returns the results of the Go method, without the error.
func (f *Function) Results() []*Var { return f.where((*Var).IsResult) }

// Outputs returns the arguments through which the caller may ask for a result.
func (f *Function) Outputs() []*Var {
	return f.where(func(v *Var) bool { return v.Shape == Output })
}

// Optional returns the arguments that may be nil or null.
func (f *Function) Optional() []*Var {
	return f.where(func(v *Var) bool { return v.InGo() && !v.IsResult() && v.Shape != String && v.C.Has("optional") })
}

// WithRole returns the parameters that have the role.
func (f *Function) WithRole(role string) []*Var {
	return f.where(func(v *Var) bool { return v.Role == role })
}

// Param returns the parameter with that C name, or nil.
func (f *Function) Param(cName string) *Var { return find(f.Params, cName) }

// IsQuery reports whether the entry point follows the size protocol.
func (f *Function) IsQuery() bool { return f.Param("pPropSizeRet") != nil }

// Enumerates reports whether C callers first ask how many handles there are, and then for those.
func (f *Function) Enumerates() bool {
	return slices.ContainsFunc(f.Params, func(v *Var) bool { return v.Shape == List })
}

// Subject returns the parameter that a query asks about.
func (f *Function) Subject() *Var { return f.Params[0] }

// Errors returns the Go names of the errors that the entry point may give.
func (f *Function) Errors() []string {
	var names []string
	for _, e := range f.C.Errors {
		if name := constantName(e.Name); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// QueryArg is a further argument of a query, and the field of ur.Query that holds it.
type QueryArg struct {
	*Var
	QueryField string
}

// QueryArgs returns the arguments of a query other than its subject, property and buffer.
func (f *Function) QueryArgs() []QueryArg {
	var args []QueryArg
	for _, v := range f.Args()[1:] {
		if field, ok := map[string]string{"Device": "Device", "Ptr": "Ptr", "int": "Size", "ImageMemNativeHandle": "Image"}[v.Type]; ok {
			args = append(args, QueryArg{v, field})
		}
	}
	return args
}

func (f *Function) where(keep func(*Var) bool) []*Var {
	return slices.DeleteFunc(slices.Clone(f.Params), func(v *Var) bool { return !keep(v) })
}

// Makes reports whether the entry point hands out a reference or a pointer.
func (f *Function) Makes() bool {
	return slices.ContainsFunc(f.Params, func(v *Var) bool { return v.Role == "new" || v.IsResult() && v.Type == "Ptr" })
}
