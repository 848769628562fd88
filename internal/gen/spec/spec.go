// Package spec has the checked-in descriptions of UR, Level Zero and OpenCL: the names,
// values, types, directions and checks of their headers, and none of their prose.
package spec

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

//go:embed *.jsonl
var descriptions embed.FS

// API is everything that an adapter and its callers share. Names are C's.
type API struct {
	Handles   []string
	Aliases   []Var
	Strings   []String
	Enums     []Enum
	Structs   []Struct
	Callbacks []Function
	// Tables are the dispatch tables. UR's are in the order in which they lie in the loader's struct.
	Tables []Table
	// Functions are the adapter's entry points, in the order of its tables.
	Functions []Function
	// Extensions are no part of UR. They come from extensions.yaml, which is written by hand.
	Extensions       []Extension
	ExtensionHandles []string
}

// Table is a dispatch table, named for the function that fills it or else for its struct.
type Table struct {
	Name string `json:"name"`
	// Slots are the names of its entry points, in order. A slot that no header lists has none.
	Slots []string `json:"slots"`
}

// String is a string constant.
type String struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Enum is an enumeration, or the bits of a flag set.
type Enum struct {
	Name   string  `json:"name"`
	Flags  bool    `json:"flags,omitempty"`
	Values []Value `json:"values"`
}

// Value is an enumerator.
type Value struct {
	Name  string `json:"name"`
	Value uint32 `json:"value"`
	// Type is the C type of the answer, if the enumerator names a query.
	Type string `json:"type,omitempty"`
	// Optional queries may be answered with UNSUPPORTED_ENUMERATION.
	Optional bool `json:"optional,omitempty"`
}

// Struct is a struct or a union. Its layout follows from its fields by C's rules.
type Struct struct {
	Name  string `json:"name"`
	Union bool   `json:"union,omitempty"`
	// SType is the enumerator that the stype field must hold, if there is one.
	SType  string `json:"stype,omitempty"`
	Fields []Var  `json:"fields"`
}

// Var is a parameter, a field or a typedef.
type Var struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Len is the length of a field that is an array.
	Len int `json:"len,omitempty"`
	// Marks are the bracketed annotations, such as "out" and "range(0,count)".
	Marks []string `json:"marks,omitempty"`
}

// Has reports whether v carries the mark.
func (v Var) Has(mark string) bool { return slices.Contains(v.Marks, mark) }

// MarkArgs returns the arguments of a mark such as "range(0,count)", or nil.
func (v Var) MarkArgs(name string) []string {
	for _, mark := range v.Marks {
		if args, ok := strings.CutPrefix(mark, name+"("); ok {
			return strings.Split(strings.TrimSuffix(args, ")"), ",")
		}
	}
	return nil
}

// Function is an entry point or a callback type.
type Function struct {
	Name string `json:"name"`
	// ID is an entry point's value in ur_function_t.
	ID uint32 `json:"id,omitempty"`
	// Since is the version of Level Zero from which a table has the entry point's slot.
	Since uint32 `json:"since,omitempty"`
	// Returns is the type of its result, unless that is the API's status.
	Returns string  `json:"returns,omitempty"`
	Params  []Var   `json:"params"`
	Errors  []Error `json:"errors,omitempty"`
}

// Error is a result that an entry point may give.
type Error struct {
	Name string `json:"name"`
	// When holds those of its conditions that are C expressions.
	When []string `json:"when,omitempty"`
}

// line is one line of the description. Exactly one field is set.
type line struct {
	Handle   *string   `json:"handle,omitempty"`
	Alias    *Var      `json:"alias,omitempty"`
	String   *String   `json:"string,omitempty"`
	Enum     *Enum     `json:"enum,omitempty"`
	Struct   *Struct   `json:"struct,omitempty"`
	Callback *Function `json:"callback,omitempty"`
	Function *Function `json:"function,omitempty"`
	Table    *Table    `json:"table,omitempty"`
	Revision *heading  `json:"revision,omitempty"`
}

// Read returns a checked-in description: "ze" or "opencl". UR has several: see [Revisions].
func Read(name string) (*API, error) {
	description, err := descriptions.ReadFile(name + ".jsonl")
	if err != nil {
		return nil, err
	}
	all, err := decode(description)
	if err != nil {
		return nil, fmt.Errorf("%s.jsonl: %w", name, err)
	}
	api := &API{}
	for _, l := range all {
		api.add(l)
	}
	return api, nil
}

func decode(description []byte) (all []line, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(description)); decoder.More(); {
		var l line
		if err := decoder.Decode(&l); err != nil {
			return nil, err
		}
		all = append(all, l)
	}
	return all, nil
}

func (api *API) add(l line) {
	collect(&api.Handles, l.Handle)
	collect(&api.Aliases, l.Alias)
	collect(&api.Strings, l.String)
	collect(&api.Enums, l.Enum)
	collect(&api.Structs, l.Struct)
	collect(&api.Callbacks, l.Callback)
	collect(&api.Functions, l.Function)
	collect(&api.Tables, l.Table)
}

func collect[T any](all *[]T, one *T) {
	if one != nil {
		*all = append(*all, *one)
	}
}

// Encode returns the description as Read reads it, one declaration to a line.
func (api *API) Encode() ([]byte, error) { return encode(api.lines()) }

func encode(all []line) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for _, l := range all {
		if err := encoder.Encode(l); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}

func (api *API) lines() []line {
	return slices.Concat(
		lines(api.Handles, func(v *string) line { return line{Handle: v} }),
		lines(api.Aliases, func(v *Var) line { return line{Alias: v} }),
		lines(api.Strings, func(v *String) line { return line{String: v} }),
		lines(api.Enums, func(v *Enum) line { return line{Enum: v} }),
		lines(api.Structs, func(v *Struct) line { return line{Struct: v} }),
		lines(api.Callbacks, func(v *Function) line { return line{Callback: v} }),
		lines(api.Functions, func(v *Function) line { return line{Function: v} }),
		lines(api.Tables, func(v *Table) line { return line{Table: v} }),
	)
}

func lines[T any](all []T, wrap func(*T) line) []line {
	wrapped := make([]line, len(all))
	for i := range all {
		wrapped[i] = wrap(&all[i])
	}
	return wrapped
}
