package spirv_test

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/spirv"
)

const private, global = spirv.StorageClassFunction, spirv.StorageClassCrossWorkgroup

// doubled returns a constant, with its type, that holds another 2^n times.
func (b *builder) doubled(t, constant uint32, n int) (uint32, uint32) {
	for range n {
		t = b.typ(spirv.OpTypeStruct, t, t)
		constant = b.global(spirv.OpConstantComposite, t, constant, constant)
	}
	return t, constant
}

// indexed declares an array of bytes, and stores to an element that is not known in advance.
func (b *builder) indexed(class spirv.StorageClass, size int) {
	u8 := b.typ(spirv.OpTypeInt, 8, 0)
	element := b.emit(spirv.OpAccessChain, b.pointerTo(class, u8), b.variable(class, b.array(u8, size)), b.emit(spirv.OpLoad, u32, data))
	b.do(spirv.OpStore, element, b.global(spirv.OpConstant, u8, 1))
}

// longSwitch goes to one new block, whatever the selector.
func (b *builder) longSwitch(selector uint32) {
	end := b.id()
	operands := words{selector, end}
	for i := range uint32(16000) {
		operands = append(operands, i, end)
	}
	b.do(spirv.OpSwitch, operands...)
	b.do(spirv.OpLabel, end)
}

func TestBothSidesOfEachLimit(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		most    int
		refusal string
		write   func(b *builder, n int)
	}{
		{256, "limit of 256 decorations", func(b *builder, n int) {
			b.declarations = slices.Repeat(op(spirv.OpDecorate, one, uint32(spirv.DecorationRestrict)), n)
		}},
		{255, "or 255 levels", func(b *builder, n int) {
			t := uint32(u32)
			for range n {
				t = b.typ(spirv.OpTypeStruct, t)
			}
			b.emit(spirv.OpUndef, t)
		}},
		{1 << 38, "limit of 1099511627776 bytes", func(b *builder, n int) {
			b.emit(spirv.OpAccessChain, pointer, b.emit(spirv.OpBitcast, b.pointerTo(global, b.array(u32, n)), data), one)
		}},
		{1024, "constants nest deeper than the limit of 1024", func(b *builder, n int) {
			sum := uint32(one)
			for range n {
				sum = b.global(spirv.OpSpecConstantOp, u32, uint32(spirv.OpIAdd), sum, one)
			}
			b.do(spirv.OpStore, data, sum)
		}},
		{1024, "calls nest deeper than the limit of 1024", func(b *builder, n int) {
			for range n - 1 {
				b.wrap(1)
			}
		}},
		{64, "loops nest deeper than the limit of 64", func(b *builder, n int) {
			never := b.emit(spirv.OpIEqual, boolean, b.emit(spirv.OpLoad, u32, data), one)
			var nest words
			for range n {
				head, after := b.id(), b.id()
				nest = slices.Concat(op(spirv.OpBranch, head), op(spirv.OpLabel, head), nest,
					op(spirv.OpBranchConditional, never, head, after), op(spirv.OpLabel, after))
			}
			b.body = append(b.body, nest...)
		}},
		{1 << 16, "limit of 65536 scalars", func(b *builder, n int) { b.emit(spirv.OpUndef, b.array(u32, n)) }},
		{16 << 20, "limit of 16777216 bytes", func(b *builder, n int) { b.indexed(private, n) }},
		{16 << 20, "limit of 16777216 bytes", func(b *builder, n int) { b.indexed(spirv.StorageClassWorkgroup, n) }},
		{1 << 20, "of 1024 work-items are over the limit of 1073741824 bytes", func(b *builder, n int) {
			b.groupSize = 1024
			b.indexed(private, n)
		}},
		{16 << 30, "limit of 17179869184 bytes", func(b *builder, n int) { b.indexed(global, n) }},
		{2048, "limit of 16777216 words", func(b *builder, n int) {
			for range n {
				b.variable(global, b.array(u32, 16<<10))
			}
		}},
		{1 << 16, "limit of 65536 work-items", func(b *builder, n int) { b.groupSize = uint64(n) }},
	} {
		var below, above builder
		c.write(&below, c.most)
		_, err := below.run()
		assert.NoError(t, err, c.refusal)
		c.write(&above, c.most+1)
		_, err = above.run()
		assert.ErrorContains(t, err, c.refusal)
	}
}

func TestLimitOnInstructions(t *testing.T) {
	t.Parallel()
	for doublings, fits := range map[int]bool{10: true, 11: false} {
		var b builder
		wide := b.array(u32, 1<<16)
		zeros := b.global(spirv.OpConstantNull, wide)
		b.emit(spirv.OpCopyObject, wide, zeros) // which counts for a thousand
		b.double(doublings)
		if _, err := b.run(); fits {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, "limit of 2097152 instructions")
		}
	}
}

func TestLimitsOnTheFile(t *testing.T) {
	t.Parallel()
	_, err := spirv.Parse(append(make([]byte, 0, spirv.MaxModuleSize+4), assemble()...)[:spirv.MaxModuleSize+4])
	assert.ErrorContains(t, err, "over the limit of 268435456")

	module := assemble()
	most := uint32(1<<16 + 4*len(module))
	binary.LittleEndian.PutUint32(module[12:], most)
	_, err = spirv.Parse(module)
	require.NoError(t, err)
	binary.LittleEndian.PutUint32(module[12:], most+1)
	_, err = spirv.Parse(module)
	assert.ErrorContains(t, err, "is over the limit")
}

// Each of these would take more time or memory than there is.
func TestSmallModulesThatStandForHugeOnes(t *testing.T) {
	t.Parallel()
	for name, write := range map[string]func(*builder){
		"a large phi with many edges": func(b *builder) {
			wide := b.array(u32, 60000)
			b.longSwitch(b.emit(spirv.OpLoad, u32, data))
			b.emit(spirv.OpPhi, wide, b.global(spirv.OpConstantNull, wide), start)
		},
		"a doubled constant": func(b *builder) {
			t, constant := b.doubled(u32, one, 31)
			b.variable(global, t, constant)
		},
		"a doubled constant of no size": func(b *builder) {
			empty := b.typ(spirv.OpTypeStruct)
			t, constant := b.doubled(empty, b.global(spirv.OpConstantComposite, empty), 200)
			b.variable(global, t, constant)
		},
	} {
		var b builder
		write(&b)
		_, err := b.run()
		assert.ErrorContains(t, err, "over the limit", name)
	}
}

func TestLongWalkKeepsItsBounds(t *testing.T) {
	t.Parallel()
	for last, want := range map[uint32]string{15: "", 16: "at offset 64 of data"} {
		b := builder{groupSize: 4}
		walker, zero := uint32(data), b.emit(spirv.OpLoad, u32, data)
		for range 1000 {
			walker = b.emit(spirv.OpPtrAccessChain, pointer, walker, zero)
		}
		b.emit(spirv.OpLoad, u32, b.emit(spirv.OpPtrAccessChain, pointer, walker, b.global(spirv.OpConstant, u32, last)))
		if _, err := b.run(); want == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, want)
		}
	}
}

func TestUnusedVariableMayContainItself(t *testing.T) {
	t.Parallel()
	var b builder
	box, itself := b.typ(spirv.OpTypeStruct, u32), b.id()
	b.declarations = append(b.declarations, op(spirv.OpConstantComposite, box, itself, itself)...)
	b.variable(global, box, itself)
	_, err := b.run()
	assert.NoError(t, err)
}
