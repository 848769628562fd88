package spirv_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client"
	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/compute/spirvtest"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

// matrices builds a kernel that works on cooperative matrices in the bytes at data.
type matrices struct {
	builder
	subGroup uint64
}

// element is a type of element, with the bits that stand for a small whole number.
type element struct {
	op     spirv.Op
	size   int
	encode func(int) uint64
}

var (
	byteElement  = element{spirv.OpTypeInt, 1, func(x int) uint64 { return uint64(x) }}
	intElement   = element{spirv.OpTypeInt, 4, byteElement.encode}
	halfElement  = element{spirv.OpTypeFloat, 2, func(x int) uint64 { return clstd.FromFloat(float64(x), 16) }}
	floatElement = element{spirv.OpTypeFloat, 4, func(x int) uint64 { return uint64(math.Float32bits(float32(x))) }}
	brainElement = element{spirv.OpTypeInt, 2, func(x int) uint64 { return floatElement.encode(x) >> 16 }}
)

func (e element) put(bytes []byte, index, x int) {
	copy(bytes[index*e.size:], binary.LittleEndian.AppendUint64(nil, e.encode(x))[:e.size])
}

func (m *matrices) number(x int) uint32 { return m.global(spirv.OpConstant, u32, uint32(x)) }

func (m *matrices) scalar(e element) uint32 {
	operands := words{uint32(8 * e.size)}
	if e.op == spirv.OpTypeInt {
		operands = append(operands, 0)
	}
	return m.typ(e.op, operands...)
}

func (m *matrices) matrix(e element, rows, columns int, use spirv.MatrixUse) uint32 {
	return m.typ(spirv.OpTypeCooperativeMatrixKHR, m.scalar(e), m.number(int(spirv.ScopeSubgroup)), m.number(rows), m.number(columns), m.number(int(use)))
}

// at returns a pointer to a byte of the data, which is a multiple of 4.
func (m *matrices) at(offset int) uint32 {
	return m.emit(spirv.OpPtrAccessChain, pointer, data, m.number(offset/4))
}

// elementsAt is at with the type of some elements, so that a stride counts those.
func (m *matrices) elementsAt(e element, offset int) uint32 {
	return m.emit(spirv.OpBitcast, m.pointerTo(spirv.StorageClassCrossWorkgroup, m.scalar(e)), m.at(offset))
}

func (m *matrices) builtIn(which spirv.BuiltIn) uint32 {
	v := m.variable(spirv.StorageClassInput, u32)
	m.declarations = append(m.declarations, op(spirv.OpDecorate, v, uint32(spirv.DecorationBuiltIn), uint32(which))...)
	return m.emit(spirv.OpLoad, u32, v)
}

// only emits a body for the work-items whose x is below a limit.
func (m *matrices) only(x, limit uint32, body func()) {
	then, done := m.id(), m.id()
	m.do(spirv.OpBranchConditional, m.emit(spirv.OpULessThan, boolean, x, limit), then, done)
	m.do(spirv.OpLabel, then)
	body()
	m.do(spirv.OpBranch, done)
	m.do(spirv.OpLabel, done)
}

// runOn runs one work-group on the bytes, and updates them. They are followed by some that are unset.
func (m *matrices) runOn(t require.TestingT, bytes []byte, unset int) []finding.Finding {
	module, err := spirv.Parse(m.assemble())
	require.NoError(t, err)
	var space memory.Space
	program, err := exec.Build(&space, client.KernelRules, nil, module)
	require.NoError(t, err)
	program.Debug = m.debug
	block, err := space.Device(uint64(len(bytes)+unset), memory.Label("data"))
	require.NoError(t, err)
	set, _ := block.View().Sub(0, uint64(len(bytes)))
	require.NoError(t, set.Write(bytes))
	size := [3]uint64{max(m.groupSize, m.subGroup), 1, 1}
	var out launch.Outcome
	program.Kernels()[0].Run(&launch.Launch{
		Dims: 1, GlobalSize: size, LocalSize: size, SubGroupSize: m.subGroup, Space: &space,
		Args: []launch.Arg{{Kind: launch.Pointer, View: block.View()}},
	}, &out)
	require.NoError(t, set.Read(bytes))
	return out.Findings
}

func drawMatrices(t *testing.T, r *rapid.T) *matrices {
	m := &matrices{subGroup: rapid.SampledFrom([]uint64{8, 16, 32}).Draw(r, "sub-group")}
	m.debug = spirvtest.Verifying(t, rapid.Bool().Draw(r, "unoptimized"))
	return m
}

// stored is a matrix in a field of memory, at any place and in any layout. If it is checked, the field
// may end before the matrix does, or start after it.
type stored struct {
	element
	spirv.Matrix
	layout, start, stride, top, left, height, width int
	form                                            string
}

// fieldBytes is room for any field.
const fieldBytes = 1 << 13

func drawStored(r *rapid.T, e element, shape spirv.Matrix, start int) stored {
	s := stored{element: e, Matrix: shape, start: start, form: rapid.SampledFrom([]string{"plain", "offset", "checked"}).Draw(r, "form")}
	s.layout = rapid.IntRange(0, spirv.MatrixPacked-int(shape.Use/spirv.MatrixAccumulator)).Draw(r, "layout")
	s.stride, s.height, s.width = rapid.IntRange(72, 75).Draw(r, "stride"), math.MaxInt, math.MaxInt
	switch s.form {
	case "offset":
		s.top, s.left = rapid.IntRange(0, 3).Draw(r, "top"), rapid.IntRange(0, 3).Draw(r, "left")
	case "checked":
		s.top, s.left = rapid.IntRange(-2, 3).Draw(r, "top"), rapid.IntRange(-2, 3).Draw(r, "left")
		s.height, s.width = rapid.IntRange(0, 20).Draw(r, "height"), rapid.IntRange(0, 40).Draw(r, "width")
	}
	return s
}

// index returns where an element is among those of the data, and whether the field has it.
func (s stored) index(row, column int) (int, bool) {
	switch pack := 4 / s.size; s.layout {
	case spirv.MatrixColumnMajor:
		row, column = column, row
	case spirv.MatrixPacked:
		row, column = row/pack, column*pack+row%pack
	}
	row, column = row+s.top, column+s.left
	return s.start/s.size + row*s.stride + column, row >= 0 && row < s.height && column >= 0 && column < s.width
}

// write puts the elements that the field has in memory, and returns all as a load gives them.
func (s stored) write(bytes []byte, element func(row, column int) int) [][]int {
	all := make([][]int, s.Rows)
	for row := range all {
		all[row] = make([]int, s.Columns)
		for column := range all[row] {
			if index, inside := s.index(row, column); inside {
				all[row][column] = element(row, column)
				s.put(bytes, index, all[row][column])
			}
		}
	}
	return all
}

// operands returns those of a load or, given the matrix, of a store.
func (s stored) operands(m *matrices, matrix ...uint32) words {
	all := words{m.elementsAt(s.element, s.start)}
	if s.form != "plain" {
		all = append(all, m.number(s.top), m.number(s.left))
	}
	all = append(append(all, matrix...), m.number(s.layout))
	if s.form == "checked" {
		all = append(all, m.number(s.height), m.number(s.width))
	}
	return append(all, m.number(s.stride))
}

func (s stored) load(m *matrices) uint32 {
	code := map[string]spirv.Op{
		"plain": spirv.OpCooperativeMatrixLoadKHR, "offset": spirv.OpCooperativeMatrixLoadOffsetINTEL, "checked": spirv.OpCooperativeMatrixLoadCheckedINTEL,
	}[s.form]
	return m.emit(code, m.matrix(s.element, s.Rows, s.Columns, s.Use), s.operands(m)...)
}

func (s stored) store(m *matrices, matrix uint32) {
	code := map[string]spirv.Op{
		"plain": spirv.OpCooperativeMatrixStoreKHR, "offset": spirv.OpCooperativeMatrixStoreOffsetINTEL, "checked": spirv.OpCooperativeMatrixStoreCheckedINTEL,
	}[s.form]
	m.do(code, s.operands(m, matrix)...)
}

func drawSide(r *rapid.T, name string) int {
	return rapid.OneOf(rapid.IntRange(1, 9), rapid.SampledFrom([]int{8, 16})).Draw(r, name)
}

func TestMatrixProducts(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		m, rows, columns, depth := drawMatrices(t, r), drawSide(r, "M"), drawSide(r, "N"), drawSide(r, "K")
		factor := []element{byteElement, halfElement, brainElement, floatElement}[rapid.IntRange(0, 3).Draw(r, "factor")]
		sum := func() element { return []element{floatElement, factor}[rapid.IntRange(0, 1).Draw(r, "sum")] }
		flags, low := spirv.MatrixOperands(0), [2]int{-2, -2}
		if factor.size == 1 {
			sum, flags = func() element { return intElement }, spirv.MatrixOperands(rapid.IntRange(0, 3).Draw(r, "signs"))
			for i, signed := range []spirv.MatrixOperands{spirv.MatrixASigned, spirv.MatrixBSigned} {
				if flags&signed == 0 {
					low[i] = 251
				}
			}
		}
		a := drawStored(r, factor, spirv.Matrix{Rows: rows, Columns: depth, Use: spirv.MatrixA}, 0)
		b := drawStored(r, factor, spirv.Matrix{Rows: depth, Columns: columns, Use: spirv.MatrixB}, fieldBytes)
		c := drawStored(r, sum(), spirv.Matrix{Rows: rows, Columns: columns, Use: spirv.MatrixAccumulator}, 2*fieldBytes)
		d := drawStored(r, sum(), c.Matrix, 3*fieldBytes)
		d.store(m, m.emit(spirv.OpCooperativeMatrixMulAddKHR, m.matrix(d.element, rows, columns, d.Use), a.load(m), b.load(m), c.load(m), uint32(flags)))

		got := slices.Repeat([]byte{0x5a}, 4*fieldBytes)
		from := func(low int) func(int, int) int {
			return func(row, column int) int { return low + (row*row+3*column+column/5)%5 }
		}
		x, y, z := a.write(got, from(low[0])), b.write(got, from(low[1])), c.write(got, from(-1))
		want := slices.Clone(got)
		d.write(want, func(row, column int) int {
			total := z[row][column]
			for k := range depth {
				total += x[row][k] * y[k][column]
			}
			return total
		})
		require.Empty(r, m.runOn(r, got, 0))
		require.Equal(r, want, got)
	})
}

func TestMatrixProductsRoundAndSaturate(t *testing.T) {
	t.Parallel()
	const signed = spirv.MatrixASigned | spirv.MatrixBSigned | spirv.MatrixCSigned | spirv.MatrixResultSigned
	for name, c := range map[string]struct {
		factor, sum   element
		flags         spirv.MatrixOperands
		x, y, z, want int
	}{
		"tf32 drops low bits":        {floatElement, floatElement, 0, 2049, 1, 0, 2 * 2048},
		"a half is rounded once":     {halfElement, halfElement, 0, 1, 1, 2048, 2050},
		"a bfloat16 is rounded once": {brainElement, brainElement, 0, 1, 1, 256, 258},
		"integers wrap":              {byteElement, intElement, signed, 1, 1, math.MaxInt32, math.MinInt32 + 1},
		"signed integers saturate":   {byteElement, intElement, signed | spirv.MatrixSaturating, -1, 1, math.MinInt32 + 1, math.MinInt32},
		"unsigned integers saturate": {byteElement, intElement, spirv.MatrixSaturating, 255, 255, math.MaxUint32 - 9, math.MaxUint32},
	} {
		m, got := &matrices{subGroup: 8}, make([]byte, 12)
		load := func(e element, rows, columns int, use spirv.MatrixUse, x int) uint32 {
			e.put(got[4*use:], 0, x) // With a stride of 0, that is every element.
			layout := int(spirv.MatrixRowMajor)
			if columns > 1 {
				layout = spirv.MatrixColumnMajor
			}
			return m.emit(spirv.OpCooperativeMatrixLoadKHR, m.matrix(e, rows, columns, use), m.at(4*int(use)), m.number(layout))
		}
		product := m.emit(spirv.OpCooperativeMatrixMulAddKHR, m.matrix(c.sum, 1, 1, spirv.MatrixAccumulator),
			load(c.factor, 1, 2, spirv.MatrixA, c.x), load(c.factor, 2, 1, spirv.MatrixB, c.y), load(c.sum, 1, 1, spirv.MatrixAccumulator, c.z), uint32(c.flags))
		m.do(spirv.OpCooperativeMatrixStoreKHR, m.at(8), product, m.number(spirv.MatrixRowMajor))
		want := make([]byte, 4)
		c.sum.put(want, 0, c.want)
		require.Empty(t, m.runOn(t, got, 0), name)
		assert.Equal(t, want, got[8:], name)
	}
}

func TestAStrideCountsWhatThePointerPointsAtExceptInSYCL(t *testing.T) {
	t.Parallel()
	const openCLC, openCLCPP = 3, 4
	for source, want := range map[[2]uint32][]byte{{openCLC, 200000}: {0, 1, 8, 9}, {openCLCPP, 100000}: {0, 1, 2, 3}} {
		m, got := &matrices{subGroup: 8}, []byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 0, 0, 0, 0}
		m.declarations = op(spirv.OpSource, source[:]...)
		loaded := m.emit(spirv.OpCooperativeMatrixLoadKHR, m.matrix(byteElement, 2, 2, spirv.MatrixA), data, m.number(spirv.MatrixRowMajor), m.number(2))
		m.do(spirv.OpCooperativeMatrixStoreKHR, m.elementsAt(byteElement, 12), loaded, m.number(spirv.MatrixRowMajor), m.number(2))
		require.Empty(t, m.runOn(t, got, 0))
		assert.Equal(t, want, got[12:], source)
	}
}

// The matrix is the last of an array, which the kernel reaches by bytes, as an optimiser would.
func TestEachElementOfAMatrixInAVariableIsVisitedOnce(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		m, rows, columns := drawMatrices(t, r), drawSide(r, "rows"), drawSide(r, "columns")
		matrix, u8 := m.matrix(intElement, rows, columns, spirv.MatrixAccumulator), m.typ(spirv.OpTypeInt, 8, 0)
		private := func(t uint32) uint32 { return m.pointerTo(spirv.StorageClassFunction, t) }
		wrapper := m.typ(spirv.OpTypeStruct, matrix)
		array := m.variable(spirv.StorageClassFunction, m.array(wrapper, 2))
		first := m.emit(spirv.OpAccessChain, private(matrix), array, m.number(0), m.number(0))
		last := m.emit(spirv.OpBitcast, private(matrix), m.emit(spirv.OpPtrAccessChain, private(u8), m.emit(spirv.OpBitcast, private(u8), array), m.number(8)))
		m.do(spirv.OpStore, last, m.emit(spirv.OpCooperativeMatrixConstructCheckedINTEL, matrix, m.number(1), m.number(2), m.number(4), m.number(7), m.number(1000)))
		m.do(spirv.OpStore, first, m.global(spirv.OpConstantComposite, matrix, m.number(5000)))
		// DPC++ may take an element through a pointer of any of these types.
		base := m.emit(spirv.OpBitcast, private([]uint32{matrix, wrapper, m.array(wrapper, 1), u8}[rapid.IntRange(0, 3).Draw(r, "base")]), last)
		length := m.emit(spirv.OpCooperativeMatrixLengthKHR, u32, matrix)
		for i := range (rows*columns + 7) / 8 {
			m.only(m.number(i), length, func() {
				place := m.emit(spirv.OpCooperativeMatrixGetElementCoordINTEL, m.typ(spirv.OpTypeVector, u32, 2), m.emit(spirv.OpLoad, matrix, last), m.number(i))
				row, column := m.emit(spirv.OpCompositeExtract, u32, place, 0), m.emit(spirv.OpCompositeExtract, u32, place, 1)
				element := m.emit(spirv.OpAccessChain, private(u32), base, m.number(i))
				code := m.emit(spirv.OpIAdd, u32, m.emit(spirv.OpIMul, u32, row, m.number(20)), column)
				m.do(spirv.OpStore, element, m.emit(spirv.OpIAdd, u32, m.emit(spirv.OpLoad, u32, element), code))
			})
		}
		copied := m.variable(spirv.StorageClassFunction, matrix)
		m.do(spirv.OpCopyMemory, copied, last)
		total := m.emit(spirv.OpIAdd, matrix, m.emit(spirv.OpLoad, matrix, first), m.emit(spirv.OpLoad, matrix, copied))
		m.do(spirv.OpCooperativeMatrixStoreKHR, data, total, m.number(spirv.MatrixRowMajor), m.number(columns))

		got, want := make([]byte, 4*rows*columns), make([]byte, 4*rows*columns)
		for i := range rows * columns {
			x := 5000 + 20*(i/columns) + i%columns
			if i/columns < 3 && i%columns < 5 {
				x += 1000
			}
			intElement.put(want, i, x)
		}
		require.Empty(r, m.runOn(r, got, 0))
		require.Equal(r, want, got)
	})
}

func TestMisuseOfMatrices(t *testing.T) {
	t.Parallel()
	const side, size = 8, 8 * 8 * 4 // The data has one matrix that is set, and one that is not.
	square := func(m *matrices, use spirv.MatrixUse) uint32 { return m.matrix(floatElement, side, side, use) }
	load := func(m *matrices, use spirv.MatrixUse, offset int, stride uint32) uint32 {
		return m.emit(spirv.OpCooperativeMatrixLoadKHR, square(m, use), m.at(offset), m.number(spirv.MatrixRowMajor), stride)
	}
	store := func(m *matrices, matrix uint32, layout int) {
		m.do(spirv.OpCooperativeMatrixStoreKHR, data, matrix, m.number(layout), m.number(side))
	}
	product := func(m *matrices, offsetOfB int) func() uint32 {
		a, b, c := load(m, spirv.MatrixA, 0, m.number(side)), load(m, spirv.MatrixB, offsetOfB, m.number(side)), load(m, spirv.MatrixAccumulator, 0, m.number(side))
		return func() uint32 {
			return m.emit(spirv.OpCooperativeMatrixMulAddKHR, square(m, spirv.MatrixAccumulator), a, b, c)
		}
	}
	member := func(m *matrices) uint32 { return m.builtIn(spirv.BuiltInSubgroupLocalInvocationId) }
	for want, build := range map[string]func(m *matrices){
		"out-of-bounds: .* read of 4 bytes at offset 512": func(m *matrices) { load(m, spirv.MatrixA, size+4, m.number(side)) },
		"uninitialized: .* is stored to global memory":    func(m *matrices) { store(m, product(m, size)(), spirv.MatrixRowMajor) },
		"data-race: ": func(m *matrices) {
			m.groupSize = 16
			id := m.emit(spirv.OpCompositeConstruct, square(m, spirv.MatrixAccumulator), m.builtIn(spirv.BuiltInSubgroupId))
			store(m, id, spirv.MatrixRowMajor)
		},
		"barrier-divergence: .* does not reach a matrix operation": func(m *matrices) {
			multiply := product(m, 0)
			m.only(member(m), m.number(5), func() { multiply() })
		},
		"barrier-divergence: .* different arguments to a matrix operation": func(m *matrices) { load(m, spirv.MatrixA, 0, member(m)) },
		"barrier-divergence: .* pass different arguments": func(m *matrices) {
			m.emit(spirv.OpCompositeConstruct, m.matrix(intElement, side, side, spirv.MatrixAccumulator), member(m))
		},
		"panic: .* stored with a stride of 0": func(m *matrices) {
			m.do(spirv.OpCooperativeMatrixStoreKHR, data, load(m, spirv.MatrixAccumulator, 0, m.number(side)), m.number(spirv.MatrixRowMajor), m.number(0))
		},
		"panic: .* needs a full sub-group":  func(m *matrices) { m.groupSize = 12; product(m, 0) },
		"panic: .* an accumulator's layout": func(m *matrices) { store(m, product(m, 0)(), spirv.MatrixPacked) },
		"out-of-bounds: .* index 8": func(m *matrices) {
			v := m.variable(spirv.StorageClassFunction, m.typ(spirv.OpTypeStruct, square(m, spirv.MatrixA), m.matrix(floatElement, 16, 16, spirv.MatrixB)))
			m.do(spirv.OpStore, m.emit(spirv.OpAccessChain, m.pointerTo(spirv.StorageClassFunction, u32), v, m.number(0), m.number(side)), one)
		},
		"unsupported: .* sub-groups of at least 8": func(m *matrices) { m.subGroup = 4; product(m, 0) },
		"unsupported: .* outside private memory": func(m *matrices) {
			matrix := square(m, spirv.MatrixA)
			m.emit(spirv.OpLoad, matrix, m.variable(spirv.StorageClassWorkgroup, matrix))
		},
		"unsupported: .* is 8×129, and the limit": func(m *matrices) { m.emit(spirv.OpUndef, m.matrix(intElement, side, 129, spirv.MatrixA)) },
		"unsupported: .* do not suit it": func(m *matrices) {
			a := load(m, spirv.MatrixA, 0, m.number(side))
			m.emit(spirv.OpCooperativeMatrixMulAddKHR, square(m, spirv.MatrixAccumulator), a, a, a)
		},
	} {
		m := &matrices{subGroup: 8}
		build(m)
		found := m.runOn(t, make([]byte, size), size)
		if assert.Len(t, found, 1, want) {
			assert.Regexp(t, want, fmt.Sprintf("%s: %s", found[0].Kind, found[0].Message))
		}
	}
}

func TestUnsetRowsOfAFactorSpoilOnlyThoseOfTheProduct(t *testing.T) {
	t.Parallel()
	const side, setRows = 8, 3
	for stored := setRows; stored <= setRows+1; stored++ {
		m := &matrices{subGroup: 8}
		a := m.emit(spirv.OpCooperativeMatrixLoadKHR, m.matrix(byteElement, side, side, spirv.MatrixA), m.elementsAt(byteElement, 256), m.number(spirv.MatrixRowMajor), m.number(side))
		sum := m.matrix(intElement, side, side, spirv.MatrixAccumulator)
		product := m.emit(spirv.OpCooperativeMatrixMulAddKHR, sum,
			a, m.emit(spirv.OpCooperativeMatrixLoadKHR, m.matrix(byteElement, side, side, spirv.MatrixB), m.at(256), m.number(spirv.MatrixRowMajor)), m.global(spirv.OpConstantNull, sum))
		m.do(spirv.OpCooperativeMatrixStoreCheckedINTEL, data, m.number(0), m.number(0), product, m.number(spirv.MatrixRowMajor), m.number(stored), m.number(side), m.number(side))
		assert.Len(t, m.runOn(t, slices.Repeat([]byte{1}, 256+setRows*side), 64), stored-setRows)
	}
}
