package spirv

import (
	"errors"
	"fmt"
	"math/bits"
)

// Kind is a class of type.
type Kind uint8

// The kinds of type.
const (
	KindVoid Kind = iota
	KindBool
	KindInt
	KindFloat
	KindPointer
	KindVector
	KindArray
	KindStruct
	KindImage
	KindSampler
	KindSampledImage
	KindEvent
	// KindMatrix is a cooperative matrix. It has the size of a pointer, as in LLVM, and its
	// scalars are the most elements that one work-item can hold.
	KindMatrix
	// KindOpaque is a type that can only be pointed at: a function, an incomplete
	// struct, or one that is unsupported.
	KindOpaque
)

const pointerSize = 8

// Type is a type with its layout in OpenCL C. Equal types need not be the same pointer.
type Type struct {
	Kind Kind
	// Bits is the width of a scalar: 1 for a bool, 64 for a pointer or a handle such as an
	// image, 16, 32 or 64 for a float, and anything up to 64 for an integer.
	Bits int
	// Size and Align are in bytes. A vector of three is laid out as one of four.
	Size, Align int
	// Scalars counts the scalars, pointers and handles in a value of the type.
	Scalars int
	// Len counts the elements of a vector or an array, the members of a struct, or the scalars
	// of a matrix.
	Len int
	// Elem is the element of a vector, an array or a matrix, what a pointer points at, or the
	// image of a sampled image.
	Elem    *Type
	Members []Member
	// Storage is where a pointer points.
	Storage StorageClass
	Image   Image
	Matrix  Matrix
	// MatrixBytes is the size of all elements of the largest matrix in the type, or 0.
	MatrixBytes int

	shape uint64 // a hash of the structure, in which all pointers are equal
	depth int
	err   error // why no value can have this type
}

// Member is a member of a struct.
type Member struct {
	Type   *Type
	Offset int
}

// Image is what a type of [KindImage] says of its images.
type Image struct {
	Dim                          Dim
	Depth, Arrayed, Multisampled bool
	Access                       AccessQualifier
}

// IsScalar reports whether t is a bool, a number or a pointer.
func (t *Type) IsScalar() bool { return t.Kind >= KindBool && t.Kind <= KindPointer }

// Scalar returns the element of a vector or a matrix, and any other type itself.
func (t *Type) Scalar() *Type {
	if t.Kind == KindVector || t.Kind == KindMatrix {
		return t.Elem
	}
	return t
}

// Components returns the scalars in a vector or a matrix, and 1 for any other type.
func (t *Type) Components() int {
	if t.Kind == KindVector || t.Kind == KindMatrix {
		return t.Len
	}
	return 1
}

// At returns element i of a vector or an array, or member i of a struct.
func (t *Type) At(i int) Member {
	if t.Kind == KindStruct {
		return t.Members[i]
	}
	return Member{t.Elem, i * t.Elem.Size}
}

// like reports whether two types have the same structure, ignoring what their pointers point
// to.
func (t *Type) like(other *Type) bool {
	return t.shape == other.shape && t.Kind == other.Kind && t.Size == other.Size && t.Scalars == other.Scalars
}

// String returns a short description, such as "<4 x float32>".
func (t *Type) String() string {
	switch t.Kind {
	case KindInt:
		return fmt.Sprintf("int%d", t.Bits)
	case KindFloat:
		return fmt.Sprintf("float%d", t.Bits)
	case KindPointer:
		return fmt.Sprintf("%s pointer", t.Storage)
	case KindVector:
		return fmt.Sprintf("<%d x %s>", t.Len, t.Elem)
	case KindArray:
		return fmt.Sprintf("[%d x %s]", t.Len, t.Elem)
	case KindStruct:
		return fmt.Sprintf("struct of %d bytes", t.Size)
	case KindMatrix:
		return fmt.Sprintf("%d×%d matrix of %s", t.Matrix.Rows, t.Matrix.Columns, t.Elem)
	}
	return [...]string{
		KindVoid: "void", KindBool: "bool", KindImage: "image", KindSampler: "sampler",
		KindSampledImage: "sampled image", KindEvent: "event", KindOpaque: "opaque type",
	}[t.Kind]
}

func (t *Type) truncate(x uint64) uint64 { return x & (1<<t.Bits - 1) }

func (t *Type) mix(x uint64) { t.shape = bits.RotateLeft64((t.shape^x)*0x9e3779b97f4a7c15, 29) }

func scalarType(kind Kind, width int) Type {
	size := ceilPowerOfTwo((width + 7) / 8)
	t := Type{Kind: kind, Bits: width, Size: size, Align: size, Scalars: 1}
	t.mix(uint64(width)<<8 | uint64(kind))
	return t
}

func unusableType(err error) Type { return Type{Kind: KindOpaque, Align: 1, err: err} }

func ceilPowerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }

func alignUp(n, align int) int { return (n + align - 1) &^ (align - 1) }

var errTypeTooLarge = fmt.Errorf("a type is over the limit of %d bytes or %d levels", maxTypeSize, maxTypeDepth)

// readType defines a type from the operands after its id.
func (r *reader) readType(op Op, id uint32, operands []uint32) {
	t, err := r.makeType(op, id, operands)
	if err == nil && (t.Size > maxTypeSize || t.depth > maxTypeDepth) {
		err = errTypeTooLarge
	}
	if err != nil {
		t = unusableType(err)
	}
	if t.HasMatrix() {
		r.hasMatrices = true
		r.module.largestWithMatrix = max(r.module.largestWithMatrix, alignUp(t.Size, pointerSize))
	}
	*r.types[r.ids[id].slot] = t
}

func (r *reader) makeType(op Op, id uint32, operands []uint32) (Type, error) {
	switch op {
	case OpTypeVoid:
		return Type{Align: 1}, nil
	case OpTypeBool:
		return scalarType(KindBool, 1), nil
	case OpTypeInt:
		if width := int(operands[0]); width >= 1 && width <= 64 {
			return scalarType(KindInt, width), nil
		}
		return Type{}, fmt.Errorf("integers of %d bits are not supported", operands[0])
	case OpTypeFloat:
		if width := int(operands[0]); len(operands) == 1 && (width == 16 || width == 32 || width == 64) {
			return scalarType(KindFloat, width), nil
		}
		return Type{}, errors.New("floats other than half, float and double are not supported")
	case OpTypePointer:
		t := scalarType(KindPointer, 8*pointerSize)
		t.Storage, t.Elem = StorageClass(operands[0]), r.typeOf(operands[1])
		return t, nil
	case OpTypeVector:
		return vectorType(r.typeOf(operands[0]), int(operands[1]))
	case OpTypeArray:
		return r.arrayType(r.typeOf(operands[0]), operands[1])
	case OpTypeStruct:
		return r.structType(id, operands)
	case OpTypeCooperativeMatrixKHR:
		return r.matrixType(operands)
	case OpTypeImage:
		t := scalarType(KindImage, 8*pointerSize)
		t.Image = Image{Dim: Dim(operands[1]), Depth: operands[2] == 1, Arrayed: operands[3] != 0, Multisampled: operands[4] != 0}
		if len(operands) > 7 {
			t.Image.Access = AccessQualifier(operands[7])
		}
		return t, nil
	case OpTypeSampledImage:
		t := scalarType(KindSampledImage, 8*pointerSize)
		t.Elem = r.typeOf(operands[0])
		if t.Elem.Kind != KindImage {
			return Type{}, fmt.Errorf("%s of a %s", op, t.Elem)
		}
		return t, nil
	case OpTypeSampler:
		return scalarType(KindSampler, 8*pointerSize), nil
	case OpTypeEvent:
		return scalarType(KindEvent, 8*pointerSize), nil
	}
	return Type{}, fmt.Errorf("values of %s are not supported", op)
}

func vectorType(elem *Type, n int) (Type, error) {
	const maxComponents = 1024
	if elem.err == nil && (!elem.IsScalar() || n < 1 || n > maxComponents) {
		return Type{}, fmt.Errorf("a vector cannot be %d of %s", n, elem)
	}
	t, err := sequenceType(KindVector, elem, uint64(n))
	if err == nil {
		t.Size = ceilPowerOfTwo(t.Size)
		t.Align = t.Size
	}
	return t, err
}

func (r *reader) arrayType(elem *Type, lengthID uint32) (Type, error) {
	length, err := r.valueOf(lengthID)
	if err != nil {
		return Type{}, err
	}
	n, ok := r.constant(length)
	if !ok {
		return Type{}, errors.New("an array's length is not a plain constant")
	}
	return sequenceType(KindArray, elem, n)
}

func sequenceType(kind Kind, elem *Type, n uint64) (Type, error) {
	if err := elem.storable(); err != nil {
		return Type{}, err
	}
	if n > maxTypeSize/uint64(max(elem.Size, 1)) {
		return Type{}, errTypeTooLarge
	}
	t := Type{
		Kind: kind, Elem: elem, Len: int(n), Size: int(n) * elem.Size, Align: elem.Align,
		Scalars: int(n) * elem.Scalars, MatrixBytes: elem.MatrixBytes, shape: elem.shape, depth: elem.depth + 1,
	}
	t.mix(n<<8 | uint64(kind))
	return t, nil
}

func (r *reader) structType(id uint32, memberIDs []uint32) (Type, error) {
	_, packed := r.decoration(id, DecorationCPacked)
	t := Type{Kind: KindStruct, Align: 1, Len: len(memberIDs), Members: make([]Member, len(memberIDs))}
	for i, memberID := range memberIDs {
		member := r.typeOf(memberID)
		if err := member.storable(); err != nil {
			return Type{}, err
		}
		if !packed {
			t.Size, t.Align = alignUp(t.Size, member.Align), max(t.Align, member.Align)
		}
		t.Members[i] = Member{member, t.Size}
		t.mix(member.shape + uint64(t.Size))
		t.Scalars += member.Scalars
		t.MatrixBytes = max(t.MatrixBytes, member.MatrixBytes)
		t.depth = max(t.depth, member.depth+1)
		t.Size += member.Size
		if t.Size > maxTypeSize {
			return Type{}, errTypeTooLarge
		}
	}
	t.Size = alignUp(t.Size, t.Align)
	t.mix(uint64(KindStruct))
	return t, nil
}

// storable returns an error if t cannot be the type of an operand or a member.
func (t *Type) storable() error {
	if t.Kind == KindVoid {
		return errors.New("void is used as a value")
	}
	return t.err
}
