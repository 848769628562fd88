package spirv

import (
	"errors"
	"fmt"
	"slices"
)

const (
	// MinMatrixSubGroup is the size of the smallest sub-group that can share a matrix.
	MinMatrixSubGroup = 8
	// maxMatrixSide is twice the most rows or columns that any hardware has.
	maxMatrixSide = 128
)

// Matrix is the shape of a type of [KindMatrix].
type Matrix struct {
	Rows, Columns int
	Use           MatrixUse
}

// Elements counts the elements of the whole matrix.
func (m Matrix) Elements() int { return m.Rows * m.Columns }

// MatrixUse is the part that a matrix takes in A × B + C.
type MatrixUse uint32

// The uses. C and the result are both accumulators.
const (
	MatrixA MatrixUse = iota
	MatrixB
	MatrixAccumulator
)

func (u MatrixUse) String() string { return [...]string{"A", "B", "accumulator"}[u] }

// The layouts of a matrix in memory.
const (
	MatrixRowMajor = iota
	MatrixColumnMajor
	// MatrixPacked is Intel's VNNI layout. It is row-major in words of 32 bits, each of which
	// has the elements of one column in consecutive rows.
	MatrixPacked
)

// MatrixOperands says how a multiply-add treats integers.
type MatrixOperands uint32

// The flags of SPV_KHR_cooperative_matrix. Intel's further flags mark bfloat16 and tf32, which
// DPC++ does not always set, and which the element types imply: no hardware multiplies 16-bit
// integers or whole floats.
const (
	MatrixASigned MatrixOperands = 1 << iota
	MatrixBSigned
	MatrixCSigned
	MatrixResultSigned
	MatrixSaturating
)

// MatrixOperands returns the flags of an OpCooperativeMatrixMulAddKHR.
func (v *Value) MatrixOperands() MatrixOperands {
	if len(v.Literals) == 0 {
		return 0
	}
	return MatrixOperands(v.Literals[0])
}

// ChecksMatrixBounds reports whether op is one of Intel's forms that take a height and a width.
func (op Op) ChecksMatrixBounds() bool {
	return op == OpCooperativeMatrixLoadCheckedINTEL || op == OpCooperativeMatrixStoreCheckedINTEL || op == OpCooperativeMatrixConstructCheckedINTEL
}

// HasMatrix reports whether a type is a matrix, or an array or a struct with one inside.
func (t *Type) HasMatrix() bool { return t.MatrixBytes > 0 }

// LargestWithMatrix returns the size of the module's largest type that [Type.HasMatrix], or 0.
func (m *Module) LargestWithMatrix() int { return m.largestWithMatrix }

// Module returns the module that has the kernel.
func (k *Kernel) Module() *Module { return k.module }

// matrixType takes an element type, a scope, the rows, the columns and a use.
func (r *reader) matrixType(operands []uint32) (Type, error) {
	var numbers [4]uint64
	for i := range numbers {
		v, err := r.valueOf(operands[1+i])
		if err != nil {
			return Type{}, err
		}
		n, ok := r.constant(v)
		if !ok {
			return Type{}, errors.New("a cooperative matrix's scope, size or use is not a plain constant")
		}
		numbers[i] = n
	}
	elem, scope, rows, columns, use := r.typeOf(operands[0]), numbers[0], numbers[1], numbers[2], numbers[3]
	switch {
	case elem.err != nil:
		return Type{}, elem.err
	case !(ints | floats).has(elem) || elem.Bits != 8*elem.Size:
		return Type{}, fmt.Errorf("a cooperative matrix cannot have elements of %s", elem)
	case scope != uint64(ScopeSubgroup):
		return Type{}, errors.New("a cooperative matrix is supported only with the scope Subgroup")
	case min(rows, columns) == 0 || max(rows, columns) > maxMatrixSide:
		return Type{}, fmt.Errorf("a cooperative matrix is %d×%d, and the limit is from 1 to %d each way", rows, columns, maxMatrixSide)
	case use > uint64(MatrixAccumulator):
		return Type{}, fmt.Errorf("%d is not a use of a cooperative matrix", use)
	}
	shape := Matrix{int(rows), int(columns), MatrixUse(use)}
	share := (shape.Elements() + MinMatrixSubGroup - 1) / MinMatrixSubGroup
	t := Type{
		Kind: KindMatrix, Matrix: shape, Elem: elem, Len: share, Scalars: share, Size: pointerSize, Align: pointerSize,
		MatrixBytes: shape.Elements() * elem.Size, shape: elem.shape,
	}
	t.mix(rows<<32 | columns<<16 | use<<8 | uint64(KindMatrix))
	return t, nil
}

// standIn returns an undefined value of the type with that id, for an instruction whose operand
// is a type.
func (r *reader) standIn(id uint32) *Value {
	v := r.newValue(OpUndef, 0, true)
	v.Type = r.typeOf(id)
	return v
}

// MatrixOf returns the matrix that an instruction gives or else takes, or nil.
func MatrixOf(v *Value) *Type {
	if v.Type.Kind == KindMatrix {
		return v.Type
	}
	for _, arg := range v.Args {
		if arg.Type.Kind == KindMatrix {
			return arg.Type
		}
	}
	return nil
}

// IndexesMatrix reports whether an OpAccessChain picks an element of a matrix, though its types say
// otherwise. DPC++ gives the base the type of whatever an optimiser has derived it from, such as a
// struct that starts with the matrix, or a byte.
func (v *Value) IndexesMatrix() bool {
	if v.Op != OpAccessChain || !v.unit.hasMatrices || len(v.Args) != 2 ||
		!pointers.has(v.Type) || !pointers.has(v.Args[0].Type) || !ints.has(v.Args[1].Type) {
		return false
	}
	element, named := v.Type.Elem, v.Args[0].Type.Elem.partAt(v.Args[1])
	isElement := element.Scalars == 1 && !element.HasMatrix() && pointerSize%element.Size == 0
	return isElement && (named == nil || named.HasMatrix())
}

// UsesMatrices reports whether any of a function's own instructions gives or takes a matrix.
func (f *Function) UsesMatrices() bool {
	return slices.ContainsFunc(f.Blocks, func(b *Block) bool {
		return slices.ContainsFunc(b.Instructions, func(v *Value) bool { return MatrixOf(v) != nil })
	})
}

func matrixWellTyped(v *Value) bool {
	switch v.Op {
	case OpCooperativeMatrixLoadKHR, OpCooperativeMatrixLoadCheckedINTEL, OpCooperativeMatrixLoadOffsetINTEL:
		return matrices.has(v.Type) && pointers.has(v.Args[0].Type) && all(v.Args[1:], ints.has)
	case OpCooperativeMatrixStoreKHR:
		return pointers.has(v.Args[0].Type) && matrices.has(v.Args[1].Type) && all(v.Args[2:], ints.has)
	case OpCooperativeMatrixStoreCheckedINTEL, OpCooperativeMatrixStoreOffsetINTEL:
		return pointers.has(v.Args[0].Type) && all(v.Args[1:3], ints.has) && matrices.has(v.Args[3].Type) && all(v.Args[4:], ints.has)
	case OpCooperativeMatrixConstructCheckedINTEL:
		return matrices.has(v.Type) && all(v.Args[:4], ints.has) && v.Type.isFilledBy(v.Args[4].Type)
	case OpCooperativeMatrixLengthKHR:
		return ints.has(v.Type) && matrices.has(v.Args[0].Type)
	case OpCooperativeMatrixGetElementCoordINTEL:
		return v.Type.Kind == KindVector && v.Type.Len == 2 && matrices.has(v.Args[0].Type) && ints.has(v.Args[1].Type)
	case OpCooperativeMatrixMulAddKHR:
		if !matrices.has(v.Type) || !all(v.Args, matrices.has) {
			return false
		}
		m, n, k := v.Type.Matrix.Rows, v.Type.Matrix.Columns, v.Args[0].Type.Matrix.Columns
		return v.Args[0].Type.Matrix == Matrix{m, k, MatrixA} && v.Args[1].Type.Matrix == Matrix{k, n, MatrixB} &&
			v.Args[2].Type.Matrix == Matrix{m, n, MatrixAccumulator} && v.Type.Matrix.Use == MatrixAccumulator
	}
	return true
}

// isFilledBy reports whether a value can be every element of a matrix. DPC++ passes a half or a
// bfloat16 as the class that wraps it, or as a pointer to that.
func (t *Type) isFilledBy(value *Type) bool {
	return value.Kind == KindPointer || value.Scalars == 1 && value.Size == t.Elem.Size
}
