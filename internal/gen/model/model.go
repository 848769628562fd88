// Package model decides how the C API reads in Go: names, types, and which
// parameters become slices and results. Every generated file is a template over it.
package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/gen/spec"
)

// API is the Go view of a description.
type API struct {
	C         *spec.API
	Handles   []Named
	Aliases   []Named
	Strings   []Named
	Enums     []*Enum
	Structs   []*Struct
	Callbacks []*Function
	Functions []*Function
	Classes   []Class
	// Extensions are the entry points that UR lacks. They are not among Functions.
	Extensions []*Function
	// Revisions are what C may be, in the order of their dates.
	Revisions []*spec.Revision
}

// Named is a declaration that needs only a Go name, a C name and a type or value.
type Named struct{ Name, CName, Def string }

// Class is the entry points of one kind of object.
type Class struct {
	Name      string
	Functions []*Function
}

// Struct is a struct, or a union laid out as one.
type Struct struct {
	C    spec.Struct
	Name string
	// SType is the Go name of its structure type, if it has one.
	SType  string
	Fields []*Var
}

func newAPI(c *spec.API) (*API, error) {
	api := &API{C: c}
	api.addTypes()
	for _, f := range c.Functions {
		function, err := api.entryPoint(f)
		if err != nil {
			return nil, err
		}
		class := slices.IndexFunc(classes, func(prefix string) bool { return strings.HasPrefix(function.Name, prefix) })
		if class < 0 {
			return nil, fmt.Errorf("%s is of no known class", f.Name)
		}
		api.Classes[class].Functions = append(api.Classes[class].Functions, function)
		api.Functions = append(api.Functions, function)
		api.addAsker(function)
	}
	for _, e := range c.Extensions {
		function, err := api.entryPoint(e.Function)
		if err != nil {
			return nil, err
		}
		function.IsExtension, function.Doc = true, e.Doc
		api.Extensions = append(api.Extensions, function)
	}
	return api, nil
}

func (api *API) entryPoint(f spec.Function) (*Function, error) {
	function := &Function{C: f, Name: strings.TrimPrefix(f.Name, "ur"), Params: api.vars(f.Name, f.Params)}
	if err := api.addChecks(function); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	return function, nil
}

// AllFunctions returns UR's entry points, and then the extensions.
func (api *API) AllFunctions() []*Function { return slices.Concat(api.Functions, api.Extensions) }

func (api *API) addTypes() {
	for _, name := range classes {
		api.Classes = append(api.Classes, Class{Name: name})
	}
	for _, h := range slices.Concat(api.C.Handles, api.C.ExtensionHandles) {
		if !slices.Contains(omitted, h) {
			api.Handles = append(api.Handles, Named{Name: typeName(h), CName: h})
		}
	}
	for _, a := range api.C.Aliases {
		if a.Name != "ur_bool_t" && !strings.HasSuffix(a.Name, "_flags_t") {
			api.Aliases = append(api.Aliases, Named{typeName(a.Name), a.Name, primitives[a.Type]})
		}
	}
	for _, s := range api.C.Strings {
		api.Strings = append(api.Strings, Named{constantName(s.Name), s.Name, s.Value})
	}
	for _, e := range api.C.Enums {
		api.Enums = append(api.Enums, newEnum(e))
	}
	for _, s := range api.C.Structs {
		if !slices.Contains(omitted, s.Name) {
			api.Structs = append(api.Structs, &Struct{s, typeName(s.Name), constantName(s.SType), api.vars(s.Name, s.Fields)})
		}
	}
	for _, f := range api.C.Callbacks {
		if !slices.Contains(omitted, f.Name) {
			// The header's directions mean nothing for a callback.
			params := slices.Clone(f.Params)
			for i := range params {
				params[i].Marks = nil
			}
			api.Callbacks = append(api.Callbacks, &Function{C: f, Name: typeName(f.Name), Params: api.vars(f.Name, params)})
		}
	}
}

// addAsker notes that f answers, or sets, the properties of an enum.
func (api *API) addAsker(f *Function) {
	if name := find(f.Params, "propName"); name != nil {
		enum := api.Enum(name.Type)
		enum.IsProperty = true
		// A bindless image is no handle, so the typed keys are those of ordinary images.
		if f.IsQuery() && f.Param("hImageMem") == nil {
			enum.Askers = append(enum.Askers, f)
		}
	}
}

// Enum returns the enum with that Go name, or nil.
func (api *API) Enum(name string) *Enum {
	if i := slices.IndexFunc(api.Enums, func(e *Enum) bool { return e.Name == name }); i >= 0 {
		return api.Enums[i]
	}
	return nil
}

// Struct returns the struct with that Go name, or nil.
func (api *API) Struct(name string) *Struct {
	if i := slices.IndexFunc(api.Structs, func(s *Struct) bool { return s.Name == name }); i >= 0 {
		return api.Structs[i]
	}
	return nil
}
