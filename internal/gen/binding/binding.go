// Package binding lays out the C side of an API, from its description alone: a frame
// and a C stub for each entry point, and a Go twin for each struct. Packages model and
// fronts add the statements that convert those with package cabi.
package binding

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/gen/spec"
)

// Binding is the C side of one API.
type Binding struct {
	C *spec.API
	// Name is the API's prefix in the library's C code, as in ur_call and ur.h.
	Name string
	// GoName returns the Go type for one of the API's own structs, enums and aliases.
	// If it returns none, the type is as wide an unsigned integer.
	GoName  func(c string) string
	Entries []*Entry
	Structs []*Struct
}

// Entry is an entry point. Its C stub puts the arguments in a frame, which has a word for
// each, or three for a rectangle that is passed by value.
type Entry struct {
	C spec.Function
	// Name is its name in Go, and Number is what the stub passes to say which it is.
	Name   string
	Number int
	Frame  []Field
	// Releases is set if it releases an object or frees memory.
	Releases bool
	// Checks are conditions on the frame c that are errors.
	Checks []Check
	// Inputs and Outputs are statements that convert between the frame c and the Go value
	// g. Those for outputs run both before the call and after it.
	Inputs, Outputs []string
}

// Check is a Go condition, and the error when it holds.
type Check struct{ When, Error string }

// Struct is a Go struct with the layout of a C one.
type Struct struct {
	Name   string
	Fields []Field
	// GoType is what the statements in Conversions convert it to and from, if anything.
	GoType      string
	Conversions []string
}

// Field is a member of a frame or a struct.
type Field struct {
	C spec.Var
	// Name and Type are Go's, and Size is that of the C type.
	Name, Type string
	Size       int
}

const wordSize = 8

// IsRect reports whether a parameter is a rectangle, the only struct that is passed by value.
func (f Field) IsRect() bool { return f.Size > wordSize }

// StubType returns a C type that is passed as the parameter is, and needs no header.
func (f Field) StubType() string {
	if f.IsRect() {
		return "rect"
	}
	return fmt.Sprintf("uint%d_t", 8*f.Size)
}

func (f Field) words() int { return (f.Size + wordSize - 1) / wordSize }

// Words returns the size of the frame.
func (e *Entry) Words() (words int) {
	for _, f := range e.Frame {
		words += f.words()
	}
	return words
}

// AddEntry lays out an entry point.
func (b *Binding) AddEntry(f spec.Function, name string, number int) (*Entry, error) {
	e := &Entry{C: f, Name: name, Number: number}
	for _, v := range f.Params {
		field := b.field(v)
		switch {
		case v.Type == "float" || v.Type == "double" || b.C.Struct(v.Type) != nil && field.Size != 3*wordSize:
			return nil, fmt.Errorf("%s: no stub can pass %s, as it is not passed like an integer", f.Name, v.Name)
		case !field.IsRect() && !strings.Contains(v.Type, "*"):
			field.Type = "word"
		}
		e.Frame = append(e.Frame, field)
	}
	b.Entries = append(b.Entries, e)
	return e, nil
}

// AddStruct lays out a struct.
func (b *Binding) AddStruct(name string, fields []spec.Var) *Struct {
	s := &Struct{Name: name}
	for _, v := range fields {
		s.Fields = append(s.Fields, b.field(v))
	}
	b.Structs = append(b.Structs, s)
	return s
}

// Stub returns the name of the stub for a C function, or "" if it has none.
func (b *Binding) Stub(function string) string {
	if i := slices.IndexFunc(b.Entries, func(e *Entry) bool { return e.C.Name == function }); i >= 0 {
		return b.Entries[i].Name
	}
	return ""
}

// FieldName returns the Go name of a parameter or field in its frame or struct.
func FieldName(c string) string {
	if token.IsKeyword(c) {
		return c + "_"
	}
	return c
}

// Call returns the statement that calls a converter.
func Call(converter string, args ...string) string {
	return converter + "(x, " + strings.Join(args, ", ") + ")"
}

func (b *Binding) field(v spec.Var) Field {
	size, _ := b.C.Layout(v.Type)
	f := Field{C: v, Name: FieldName(v.Name), Type: b.goType(spec.SplitType(v.Type)), Size: size}
	switch {
	case v.Name == "pNext":
		f.Type = "cabi.Ptr[cabi.Link]"
	case v.Len > 0:
		f.Type = fmt.Sprintf("[%d]%s", v.Len, f.Type)
	}
	return f
}

// numbers gives the Go type for each of C's own. A bool is a byte, as C may pass any.
var numbers = map[string]string{
	"bool": "byte", "char": "byte", "unsigned char": "byte", "uint8_t": "byte",
	"float": "float32", "double": "float64", "size_t": "int",
	"int": "int32", "int32_t": "int32", "int64_t": "int64", "uint32_t": "uint32", "uint64_t": "uint64",
}

// goType returns the Go type that is laid out as the C type with that base and stars.
func (b *Binding) goType(base string, stars int) string {
	switch {
	case base == "void" && stars == 1, stars == 0 && b.C.IsOpaque(base):
		return "word"
	case stars > 0:
		return "cabi.Ptr[" + b.goType(base, stars-1) + "]"
	case numbers[base] != "":
		return numbers[base]
	}
	size, _ := b.C.Layout(base)
	return cmp.Or(b.GoName(base), fmt.Sprintf("uint%d", 8*size))
}
