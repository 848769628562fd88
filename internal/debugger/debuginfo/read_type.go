package debuginfo

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/urmock/urmock/internal/compute/spirv"
)

// The instructions of the debug sets that are read here.
const (
	opBasic          = 2
	opPointer        = 3
	opQualifier      = 4
	opArray          = 5
	opVector         = 6
	opTypedef        = 7
	opEnum           = 9
	opComposite      = 10
	opMember         = 11
	opInheritance    = 12
	opTemplate       = 14
	opGlobalVariable = 18
	opFunction       = 20
	opLexicalBlock   = 21
	opDiscriminator  = 22
	opInlinedAt      = 25
	opLocalVariable  = 26
	opDeclare        = 28
	opSubrange       = 201
)

// The flags of those instructions that matter here.
const (
	flagArtificial   = 1 << 5
	flagStaticMember = 1 << 9
	flagsReference   = 1<<11 | 1<<12
	flagOptimized    = 1 << 13
)

// maxDepth limits walks along the links between descriptions, which can be of any length, or form
// a cycle, in a damaged module.
const maxDepth = 256

// reader turns descriptions into types, scopes and variables, each once.
type reader struct {
	types     map[spirv.Description]*Type
	scopes    map[spirv.Description]*Scope
	variables map[spirv.Description]*Variable
	// indexed holds the descriptions of the binaries that have been gone through, and declared
	// their variables by scope. Those of a file or a namespace are under the zero key.
	indexed  map[spirv.Description]bool
	declared map[spirv.Description][]spirv.Description
	named    []spirv.Description // the types that have names
	depth    int
}

func newReader() reader {
	return reader{
		types: map[spirv.Description]*Type{}, scopes: map[spirv.Description]*Scope{}, variables: map[spirv.Description]*Variable{},
		indexed: map[spirv.Description]bool{}, declared: map[spirv.Description][]spirv.Description{},
	}
}

func (r *reader) typeOf(d spirv.Description) *Type {
	if r.types[d] == nil {
		r.types[d] = Void()
		r.depth++
		if r.depth < maxDepth {
			r.types[d] = r.readType(d)
		}
		r.depth--
	}
	return r.types[d]
}

// bytesOf returns an operand that counts bits.
func bytesOf(d spirv.Description, i int) uint64 {
	bits, _ := d.Constant(i)
	return (bits + 7) / 8
}

func renamed(t *Type, name string) *Type {
	alias := *t
	alias.Name = name
	return &alias
}

func (r *reader) readType(d spirv.Description) *Type {
	switch d.Op() {
	case opBasic:
		return basicType(d.Text(0), bytesOf(d, 1), d.Number(2))
	case opPointer:
		t := PointerTo(r.typeOf(d.Ref(0)))
		if d.Number(2)&flagsReference != 0 {
			t.Kind, t.Name = Reference, t.Elem.Name+" &"
		}
		t.Name = spaceOf(spirv.StorageClass(d.Number(1))) + t.Name
		return t
	case opQualifier:
		const isConst = 0
		t := r.typeOf(d.Ref(0))
		if d.Number(1) != isConst || t.Kind == Pointer {
			return t
		}
		return renamed(t, "const "+t.Name)
	case opArray:
		t := r.typeOf(d.Ref(0))
		for _, n := range slices.Backward(extents(d)) {
			t = ArrayOf(t, n)
		}
		return t
	case opVector:
		return VectorOf(r.typeOf(d.Ref(0)), uint64(d.Number(1)))
	case opTypedef:
		if owner := d.Ref(5).Op(); owner == opComposite || owner == opTemplate {
			return r.typeOf(d.Ref(1)) // A name such as value_type says nothing outside its class.
		}
		return renamed(r.typeOf(d.Ref(1)), d.Text(0))
	case opTemplate:
		return r.typeOf(d.Ref(0))
	case opEnum:
		return r.readEnum(d)
	case opComposite:
		t := &Type{Kind: Struct, Tag: d.Text(0), Size: bytesOf(d, 7), members: sync.OnceValue(func() []Member { return r.readMembers(d) })}
		t.Name = cmp.Or(t.Tag, "struct {...}")
		if t.IsClosure() {
			t.Name = "lambda"
		}
		return t
	}
	return Void()
}

func basicType(name string, size uint64, encoding int) *Type {
	const boolean, float, signed, signedChar, unsigned, unsignedChar = 2, 3, 4, 5, 6, 7
	t := &Type{Name: name, Size: size, Signed: encoding >= float && encoding <= signedChar}
	switch {
	case size == 0 || size > 8:
	case encoding == boolean:
		t.Kind = Bool
	case encoding == float && (size == 2 || size == 4 || size == 8):
		t.Kind = Float
	case encoding == signedChar || encoding == unsignedChar:
		t.Kind = Char
	case encoding == signed || encoding == unsigned:
		t.Kind = Int
	}
	return t
}

// extents returns the lengths of an array's dimensions, the outermost first.
func extents(d spirv.Description) (lengths []uint64) {
	for i := 1; i < min(d.Len(), maxDepth); i++ {
		n, _ := d.Constant(i)
		if subrange := d.Ref(i); subrange.Op() == opSubrange {
			// The count was the first operand in a draft of the set, and is now the third.
			counted, isCounted := subrange.Constant(2)
			n, _ = subrange.Constant(0)
			if isCounted {
				n = counted
			}
		}
		// Some translators put the lower bounds, which are 0, after the lengths.
		if n > 0 || i == 1 {
			lengths = append(lengths, n)
		}
	}
	return lengths
}

func (r *reader) readEnum(d spirv.Description) *Type {
	const firstEnumerator = 8
	underlying := r.typeOf(d.Ref(1))
	t := &Type{Kind: Enum, Name: cmp.Or(d.Text(0), "enum {...}"), Size: bytesOf(d, 6), Signed: underlying.Signed || underlying.Kind == Opaque}
	if t.Size == 0 || t.Size > 8 {
		t.Kind = Opaque
	}
	for i := firstEnumerator; i+1 < d.Len(); i += 2 {
		value, _ := d.Constant(i)
		t.Enumerators = append(t.Enumerators, Enumerator{d.Text(i + 1), value})
	}
	return t
}

func (r *reader) readMembers(composite spirv.Description) (members []Member) {
	const firstMember = 9
	for i := firstMember; i < composite.Len(); i++ {
		d, link := composite.Ref(i), 1 // the operands that name the struct itself
		if d.NonSemantic() {
			link = 0
		}
		switch {
		case d.Op() == opInheritance:
			members = append(members, Member{Type: r.typeOf(d.Ref(link)), Offset: bytesOf(d, link+1)})
		case d.Op() == opMember && d.Number(link+7)&flagStaticMember == 0:
			offset, _ := d.Constant(link + 5)
			bits, _ := d.Constant(link + 6)
			m := Member{Name: d.Text(0), Type: r.typeOf(d.Ref(1)), Offset: offset / 8}
			if m.Type.IsScalar() && bits < 8*m.Type.Size {
				m.Bits, m.Shift = bits, offset%8
			}
			members = append(members, m)
		}
	}
	return members
}

// Type returns the type that has a name, or nil.
func (r *reader) Type(name string) *Type {
	for _, d := range r.named {
		if d.Text(0) == name && r.typeOf(d).Size > 0 {
			return r.typeOf(d)
		}
	}
	return nil
}

// Enumerator returns the value and the type of an enumerator, whose name may be qualified by its
// enum's. The type is nil if there is none.
func (r *reader) Enumerator(name string) (uint64, *Type) {
	for _, d := range r.named {
		if d.Op() != opEnum {
			continue
		}
		t := r.typeOf(d)
		for _, e := range t.Enumerators {
			if t.Kind == Enum && (e.Name == name || strings.HasSuffix("::"+name, "::"+t.Name+"::"+e.Name)) {
				return e.Value, t
			}
		}
	}
	return 0, nil
}
