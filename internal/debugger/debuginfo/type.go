package debuginfo

import (
	"fmt"
	"strings"

	"github.com/urmock/urmock/internal/compute/spirv"
)

// Kind is a class of type.
type Kind uint8

// The kinds of type. Those from Bool to Pointer are scalars.
const (
	// Opaque is void, or a type whose values mean nothing to a reader, such as an image.
	Opaque Kind = iota
	Bool
	Char
	Int
	Enum
	Float
	Pointer
	Reference
	Array
	Vector
	Struct // or a class or a union
)

// Type is a type of the source language.
type Type struct {
	Kind Kind
	// Name is how the source spells the type, and Tag is a struct's own name, whatever typedef or
	// qualifier it is seen through.
	Name, Tag string
	// Size is in bytes.
	Size   uint64
	Signed bool
	// Elem is what a pointer or a reference leads to, or an element. An array or a vector has Len
	// of those, which are Stride bytes apart.
	Elem        *Type
	Len, Stride uint64
	Enumerators []Enumerator

	// members are read on demand, since they may lead back to the struct.
	members func() []Member
}

// Member is a data member of a struct. A base class and an anonymous union have no name.
type Member struct {
	Name   string
	Type   *Type
	Offset uint64
	// Bits is 0 unless it is a bit-field, which starts Shift bits after Offset.
	Bits, Shift uint64
}

// Enumerator is a named value of an enum.
type Enumerator struct {
	Name  string
	Value uint64
}

// Members returns those of a struct, in order.
func (t *Type) Members() []Member {
	if t.members == nil {
		return nil
	}
	return t.members()
}

// IsScalar reports whether the type is a number or a pointer.
func (t *Type) IsScalar() bool { return t.Kind >= Bool && t.Kind <= Pointer }

// Template returns the tag without its template arguments.
func (t *Type) Template() string {
	name, _, _ := strings.Cut(t.Tag, "<")
	return name
}

// IsClosure reports whether the type is that of a lambda. Having no name, it is given its symbol.
func (t *Type) IsClosure() bool { return strings.HasPrefix(t.Tag, "_Z") }

// Void returns the type that has no values.
func Void() *Type { return &Type{Name: "void"} }

// Integer returns the type that OpenCL C has for integers of 1, 2, 4 or 8 bytes.
func Integer(size uint64, signed bool) *Type {
	t := &Type{Kind: Int, Name: "long", Size: size, Signed: signed}
	switch size {
	case 1:
		t.Kind, t.Name = Char, "char"
	case 2:
		t.Name = "short"
	case 4:
		t.Name = "int"
	}
	if !signed {
		t.Name = "u" + t.Name
	}
	return t
}

// Floating returns the type of floats of 2, 4 or 8 bytes.
func Floating(size uint64) *Type {
	return &Type{Kind: Float, Name: [...]string{"half", "float", "double"}[size/4], Size: size, Signed: true}
}

// Boolean returns the type bool.
func Boolean() *Type { return &Type{Kind: Bool, Name: "bool", Size: 1} }

const pointerSize = 8

// PointerTo returns the type of a pointer to elem.
func PointerTo(elem *Type) *Type {
	return &Type{Kind: Pointer, Name: strings.Replace(elem.Name+" *", "* *", "**", 1), Size: pointerSize, Elem: elem}
}

// ArrayOf returns the type of an array with no gaps.
func ArrayOf(elem *Type, n uint64) *Type {
	name := fmt.Sprintf("%s[%d]", elem.Name, n)
	if i := strings.IndexByte(elem.Name, '['); i >= 0 && elem.Kind == Array {
		name = fmt.Sprintf("%s[%d]%s", elem.Name[:i], n, elem.Name[i:])
	}
	return &Type{Kind: Array, Name: name, Size: n * elem.Size, Elem: elem, Len: n, Stride: elem.Size}
}

// VectorOf returns the type of a vector. One of three components takes the room of four.
func VectorOf(elem *Type, n uint64) *Type {
	t := &Type{Kind: Vector, Name: fmt.Sprint(elem.Name, n), Size: n * elem.Size, Elem: elem, Len: n, Stride: elem.Size}
	if n == 3 {
		t.Size += elem.Size
	}
	return t
}

// StructOf returns the type of a struct.
func StructOf(name string, size uint64, members ...Member) *Type {
	return &Type{Kind: Struct, Name: name, Tag: name, Size: size, members: func() []Member { return members }}
}

// spaceOf returns the word, with a space after it, for the memory that a pointer leads into.
func spaceOf(class spirv.StorageClass) string {
	switch class {
	case spirv.StorageClassCrossWorkgroup:
		return "global "
	case spirv.StorageClassWorkgroup:
		return "local "
	case spirv.StorageClassUniformConstant:
		return "constant "
	}
	return ""
}

// machineType stands in for the source's type where a module does not describe that. SPIR-V does
// not tell the sign of an integer or the names of members. Pointers are followed so many times.
func machineType(t *spirv.Type, pointers int) *Type {
	switch t.Kind {
	case spirv.KindBool:
		return Boolean()
	case spirv.KindInt:
		return Integer(uint64(t.Size), true)
	case spirv.KindFloat:
		return Floating(uint64(t.Size))
	case spirv.KindPointer:
		elem := Void()
		if pointers > 0 && t.Elem != nil {
			elem = machineType(t.Elem, pointers-1)
		}
		pointer := PointerTo(elem)
		pointer.Name = spaceOf(t.Storage) + pointer.Name
		return pointer
	case spirv.KindVector:
		return VectorOf(machineType(t.Elem, pointers), uint64(t.Len))
	case spirv.KindArray:
		return ArrayOf(machineType(t.Elem, pointers), uint64(t.Len))
	case spirv.KindStruct:
		return &Type{Kind: Struct, Name: "struct", Size: uint64(t.Size), members: func() (members []Member) {
			for i, m := range t.Members {
				members = append(members, Member{Name: fmt.Sprint("m", i), Type: machineType(m.Type, pointers), Offset: uint64(m.Offset)})
			}
			return members
		}}
	}
	return &Type{Name: t.String(), Size: uint64(t.Size)}
}
