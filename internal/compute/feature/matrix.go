package feature

import (
	"fmt"
	"slices"

	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Element is the type of a matrix's elements, as far as SPIR-V tells: it has no signs, and holds a
// bfloat16 in an integer and a tf32 in a float.
type Element string

// The elements that hardware has.
const (
	Int8     Element = "int8"
	Int32    Element = "int32"
	Half     Element = "half"
	BFloat16 Element = "bfloat16"
	TF32     Element = "tf32"
	Float    Element = "float"
)

func elementOf(matrix *spirv.Type) Element {
	switch elem := matrix.Elem; {
	case elem.Bits == 16 && elem.Kind == spirv.KindFloat:
		return Half
	case elem.Bits == 16:
		return BFloat16
	case elem.Bits != 32 || elem.Kind != spirv.KindFloat:
		return Element(elem.String())
	case matrix.Matrix.Use == spirv.MatrixAccumulator:
		return Float
	}
	return TF32
}

// Side is the least and the most that one dimension of a product may be.
type Side struct{ Min, Max int }

func exactly(n int) Side { return Side{n, n} }
func upTo(n int) Side    { return Side{1, n} }

func (s Side) has(n int) bool { return n >= s.Min && n <= s.Max }

// Product is a kind of multiply-add, of an M×K and a K×N matrix.
type Product struct {
	M, N, K Side
	Factors Element
	// Sums are the elements that C and the result may each have.
	Sums []Element
}

func (p Product) takes(matrix *spirv.Type) bool {
	switch shape, element := matrix.Matrix, elementOf(matrix); shape.Use {
	case spirv.MatrixA:
		return element == p.Factors && p.M.has(shape.Rows) && p.K.has(shape.Columns)
	case spirv.MatrixB:
		return element == p.Factors && p.K.has(shape.Rows) && p.N.has(shape.Columns)
	default:
		return slices.Contains(p.Sums, element) && p.M.has(shape.Rows) && p.N.has(shape.Columns)
	}
}

// MatrixEngine is a device's hardware for matrices. The zero value is none.
type MatrixEngine struct {
	Products []Product
	// SubGroupSizes are those that can drive it. The one that a compiler prefers comes first.
	SubGroupSizes []uint32
	// ChecksBounds is set if it has the loads, stores and fills that leave out what is past an edge.
	ChecksBounds bool
}

// MatrixEngineOf returns a device's engine. No query describes that, so the SYCL runtime goes by the
// architecture in IP_VERSION, and the device must do the same to agree with it.
func MatrixEngineOf(d *profile.Device) MatrixEngine {
	const revisionBits = 14
	var engine MatrixEngine
	switch version := profile.Get(d, info.DeviceIPVersion); d.Type() {
	case ur.DeviceTypeCPU:
		engine = amx(version)
	case ur.DeviceTypeGPU:
		engine = xmx(version>>22, version>>revisionBits&0xff)
	}
	has := profile.Get(d, info.DeviceSubGroupSizesIntel)
	engine.SubGroupSizes = slices.DeleteFunc(engine.SubGroupSizes, func(size uint32) bool { return !slices.Contains(has, size) })
	return engine
}

func xmx(architecture, release uint32) MatrixEngine {
	integers, floats := []Element{Int32}, []Element{Float}
	switch [2]uint32{architecture, release} {
	case [2]uint32{12, 55}, [2]uint32{12, 56}, [2]uint32{12, 57}, [2]uint32{12, 74}: // Alchemist and Arrow Lake H
		return MatrixEngine{SubGroupSizes: []uint32{8}, Products: []Product{
			{upTo(8), exactly(8), exactly(32), Int8, integers},
			{upTo(8), exactly(8), exactly(16), Half, floats},
			{upTo(8), exactly(8), exactly(16), BFloat16, floats},
			{exactly(32), exactly(32), exactly(16), BFloat16, floats},
		}}
	case [2]uint32{12, 60}, [2]uint32{20, 1}, [2]uint32{20, 2}, [2]uint32{20, 4}, [2]uint32{30, 0}, [2]uint32{30, 1}: // Ponte Vecchio, Xe2 and Xe3
		products := []Product{{upTo(8), exactly(16), exactly(32), Int8, integers}, {upTo(8), exactly(16), exactly(8), TF32, floats}}
		for _, element := range []Element{Half, BFloat16} {
			sums := []Element{Float, element}
			products = append(products, Product{upTo(8), exactly(16), exactly(16), element, sums}, Product{exactly(16), exactly(16), exactly(16), element, sums})
			for _, mk := range [][2]int{{1, 16}, {1, 32}, {32, 16}, {32, 32}} {
				products = append(products, Product{exactly(mk[0]), exactly(64), exactly(mk[1]), element, sums})
			}
		}
		return MatrixEngine{Products: products, SubGroupSizes: []uint32{16, 32}, ChecksBounds: true}
	}
	return MatrixEngine{}
}

func amx(version uint32) MatrixEngine {
	const sapphireRapids, diamondRapids = 8, 10
	if version < sapphireRapids || version > diamondRapids {
		return MatrixEngine{}
	}
	// The first generation has two of these, and each later one adds the next.
	products := []Product{
		{upTo(16), upTo(16), upTo(64), Int8, []Element{Int32}},
		{upTo(16), upTo(16), upTo(32), BFloat16, []Element{Float}},
		{upTo(16), upTo(16), upTo(32), Half, []Element{Float}},
		{upTo(16), upTo(16), upTo(16), TF32, []Element{Float}},
	}
	return MatrixEngine{Products: products[:2+version-sapphireRapids], SubGroupSizes: []uint32{16, 8, 32, 64}}
}

// Misfits returns a use for each kernel of a module that asks for more than the engine has.
func (e MatrixEngine) Misfits(module *spirv.Module) []Use {
	if module.LargestWithMatrix() == 0 {
		return nil
	}
	uses := find(module, e.lackedBy)
	for _, k := range module.Kernels {
		if k.SubgroupSize == 0 || slices.Contains(e.SubGroupSizes, uint32(k.SubgroupSize)) || len(e.SubGroupSizes) == 0 {
			continue
		}
		lacked := Feature(fmt.Sprintf("cooperative matrices in sub-groups of %d instead of %v", k.SubgroupSize, e.SubGroupSizes))
		s := newSearch(func(v *spirv.Value) Feature { return when(spirv.MatrixOf(v) != nil, lacked) })
		uses = append(uses, s.kernel(k)...)
	}
	return uses
}

// lackedBy returns what an instruction needs and the engine lacks, or "".
func (e MatrixEngine) lackedBy(v *spirv.Value) Feature {
	matrix := spirv.MatrixOf(v)
	switch {
	case matrix == nil:
		return ""
	case len(e.SubGroupSizes) == 0:
		return "hardware for cooperative matrices"
	case v.Op.ChecksMatrixBounds() && !e.ChecksBounds:
		return "the checked forms of a matrix's load, store and fill"
	case v.Op != spirv.OpCooperativeMatrixMulAddKHR:
		if e.takes(matrix) {
			return ""
		}
		return Feature(fmt.Sprintf("a %d×%d matrix of %s as %s", matrix.Matrix.Rows, matrix.Matrix.Columns, elementOf(matrix), matrix.Matrix.Use))
	}
	a, b, c := v.Args[0].Type, v.Args[1].Type, v.Args[2].Type
	if e.takes(a, b, c, matrix) {
		return ""
	}
	return Feature(fmt.Sprintf("a multiply-add of %d×%d %s by %d×%d %s from %s to %s",
		a.Matrix.Rows, a.Matrix.Columns, elementOf(a), b.Matrix.Rows, b.Matrix.Columns, elementOf(b), elementOf(c), elementOf(matrix)))
}

// takes reports whether one product has all of the matrices.
func (e MatrixEngine) takes(matrices ...*spirv.Type) bool {
	return slices.ContainsFunc(e.Products, func(p Product) bool {
		return !slices.ContainsFunc(matrices, func(matrix *spirv.Type) bool { return !p.takes(matrix) })
	})
}
