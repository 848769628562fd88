package spirv_test

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/compute/spirv"
)

// These operations have no spelling in OpenCL C, so their tests are assembled.

// input returns x as a value of some type, cut to a width, that the compiler cannot fold.
func (b *builder) input(t uint32, width int, x uint64) uint32 {
	u64 := b.typ(spirv.OpTypeInt, 64, 0)
	sum := b.emit(spirv.OpIAdd, u64, b.emit(spirv.OpLoad, u64, data), b.global(spirv.OpConstant, u64, uint32(x), uint32(x>>32)))
	return b.emit(spirv.OpBitcast, t, b.emit(spirv.OpUConvert, b.typ(spirv.OpTypeInt, uint32(width), 0), sum))
}

// results runs the kernel, and returns the values of some integers and bools.
func (b *builder) results(t *rapid.T, ids ...uint32) []uint64 {
	u64 := b.typ(spirv.OpTypeInt, 64, 0)
	for i, id := range ids {
		slot := b.emit(spirv.OpPtrAccessChain, pointer, data, b.global(spirv.OpConstant, u32, uint32(2*i)))
		b.do(spirv.OpStore, slot, b.emit(spirv.OpUConvert, u64, id))
	}
	got, err := b.run()
	require.NoError(t, err)
	return got[:len(ids)]
}

func (b *builder) intrinsic(name string, result uint32, types, args words) uint32 {
	f, declaration := b.id(), words{}
	for _, t := range types {
		declaration = append(declaration, op(spirv.OpFunctionParameter, t, b.id())...)
	}
	b.code = slices.Concat(b.code, linked(f, "llvm."+name+".type", spirv.LinkageTypeImport),
		op(spirv.OpFunction, result, f, 0, signature), declaration, op(spirv.OpFunctionEnd))
	return b.emit(spirv.OpFunctionCall, result, append(words{f}, args...)...)
}

// integers are three operands of one width, in a kernel and as numbers.
type integers struct {
	builder
	width int
	t     uint32
	ids   words
	bits  [3]uint64
}

func drawIntegers(t *rapid.T) *integers {
	n := &integers{width: rapid.SampledFrom([]int{8, 16, 32, 64}).Draw(t, "width")}
	n.t = n.typ(spirv.OpTypeInt, uint32(n.width), 0)
	for i := range n.bits {
		x := uint64(rapid.Int64().Draw(t, "operand"))
		if rapid.Bool().Draw(t, "large") {
			x = bits.Reverse64(x) >> (64 - n.width)
		}
		n.bits[i] = x & (1<<n.width - 1)
		n.ids = append(n.ids, n.input(n.t, n.width, n.bits[i]))
	}
	return n
}

func number(x uint64, width int, signed bool) *big.Int {
	if signed {
		return big.NewInt(int64(x) << (64 - width) >> (64 - width))
	}
	return new(big.Int).SetUint64(x & (1<<width - 1))
}

// field returns some bits of a number in two's complement.
func field(x *big.Int, offset, width int) uint64 {
	return new(big.Int).And(new(big.Int).Rsh(x, uint(offset)), number(^uint64(0), width, false)).Uint64()
}

func saturate(x *big.Int, width int, signed bool) uint64 {
	lowest, highest := uint64(0), ^uint64(0)
	if signed {
		lowest, highest = 1<<(width-1), 1<<(width-1)-1
	}
	candidates := []*big.Int{number(lowest, width, signed), x, number(highest, width, signed)}
	slices.SortFunc(candidates, (*big.Int).Cmp)
	return field(candidates[1], 0, width)
}

func TestExtendedArithmetic(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		n := drawIntegers(t)
		var ids words
		var want []uint64
		for _, c := range []struct {
			code    spirv.Op
			exact   func(z, x, y *big.Int) *big.Int
			signed  bool
			topBits int
		}{
			{spirv.OpIAddCarry, (*big.Int).Add, false, 1},
			{spirv.OpISubBorrow, (*big.Int).Sub, false, 1},
			{spirv.OpUMulExtended, (*big.Int).Mul, false, n.width},
			{spirv.OpSMulExtended, (*big.Int).Mul, true, n.width},
		} {
			pair := n.emit(c.code, n.typ(spirv.OpTypeStruct, n.t, n.t), n.ids[:2]...)
			ids = append(ids, n.emit(spirv.OpCompositeExtract, n.t, pair, 0), n.emit(spirv.OpCompositeExtract, n.t, pair, 1))
			exact := c.exact(new(big.Int), number(n.bits[0], n.width, c.signed), number(n.bits[1], n.width, c.signed))
			want = append(want, field(exact, 0, n.width), field(exact, n.width, c.topBits))
		}
		require.Equal(t, want, n.results(t, ids...))
	})
}

func TestBitFields(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		n := drawIntegers(t)
		offset := rapid.IntRange(0, n.width).Draw(t, "offset")
		count := rapid.IntRange(0, n.width-offset).Draw(t, "count")
		at, size := n.input(u32, 32, uint64(offset)), n.input(u32, 32, uint64(count))
		x, y, mask := n.bits[0], n.bits[1], uint64(1<<count-1)
		require.Equal(t, []uint64{
			x >> offset & mask, field(number(x>>offset&mask, count, true), 0, n.width),
			x&^(mask<<offset) | y&mask<<offset, bits.Reverse64(x) >> (64 - n.width), uint64(bits.OnesCount64(x)),
		}, n.results(t,
			n.emit(spirv.OpBitFieldUExtract, n.t, n.ids[0], at, size), n.emit(spirv.OpBitFieldSExtract, n.t, n.ids[0], at, size),
			n.emit(spirv.OpBitFieldInsert, n.t, n.ids[0], n.ids[1], at, size),
			n.emit(spirv.OpBitReverse, n.t, n.ids[0]), n.emit(spirv.OpBitCount, u32, n.ids[0]),
		))
	})
}

func TestIntegerDotProducts(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var b builder
		x, y := rapid.Uint64().Draw(t, "x")*0x0101010101010101, uint64(rapid.Int64().Draw(t, "y"))
		start := uint64(bits.Reverse32(rapid.Uint32().Draw(t, "start"))) + uint64(rapid.Int32Range(-9, 9).Draw(t, "nudge"))
		vector, format := uint32(u32), words{0} // four bytes, packed
		if rapid.Bool().Draw(t, "vector") {
			vector, format = b.typ(spirv.OpTypeVector, b.typ(spirv.OpTypeInt, 8, 0), 4), nil
		}
		operands := words{b.input(vector, 32, x), b.input(vector, 32, y)}
		var ids words
		var want []uint64
		for _, c := range []struct {
			plain, accumulating spirv.Op
			xSigned, ySigned    bool
		}{
			{spirv.OpSDot, spirv.OpSDotAccSat, true, true},
			{spirv.OpUDot, spirv.OpUDotAccSat, false, false},
			{spirv.OpSUDot, spirv.OpSUDotAccSat, true, false},
		} {
			ids = append(ids, b.emit(c.plain, u32, slices.Concat(operands, format)...),
				b.emit(c.accumulating, u32, slices.Concat(operands, words{b.input(u32, 32, start)}, format)...))
			dot := new(big.Int)
			for i := range 4 {
				dot.Add(dot, new(big.Int).Mul(number(x>>(8*i), 8, c.xSigned), number(y>>(8*i), 8, c.ySigned)))
			}
			want = append(want, field(dot, 0, 32), saturate(new(big.Int).Add(dot, number(start, 32, c.xSigned)), 32, c.xSigned))
		}
		require.Equal(t, want, b.results(t, ids...))
	})
}

func TestIntrinsicsThatMayOverflow(t *testing.T) {
	t.Parallel()
	exactly := map[string]func(z, x, y *big.Int) *big.Int{"add": (*big.Int).Add, "sub": (*big.Int).Sub, "mul": (*big.Int).Mul}
	rapid.Check(t, func(t *rapid.T) {
		n, name := drawIntegers(t), rapid.SampledFrom([]string{"sadd", "uadd", "ssub", "usub", "smul", "umul"}).Draw(t, "name")
		signed, types := name[0] == 's', words{n.t, n.t}
		exact := exactly[name[1:]](new(big.Int), number(n.bits[0], n.width, signed), number(n.bits[1], n.width, signed))
		pair := n.intrinsic(name+".with.overflow", n.typ(spirv.OpTypeStruct, n.t, boolean), types, n.ids[:2])
		ids := words{n.emit(spirv.OpCompositeExtract, n.t, pair, 0), n.emit(spirv.OpCompositeExtract, boolean, pair, 1)}
		wrapped := field(exact, 0, n.width)
		want := []uint64{wrapped, uint64(number(wrapped, n.width, signed).Cmp(exact) & 1)}
		if name[1:] != "mul" {
			ids, want = append(ids, n.intrinsic(name+".sat", n.t, types, n.ids[:2])), append(want, saturate(exact, n.width, signed))
		}
		require.Equal(t, want, n.results(t, ids...))
	})
}

func TestIntrinsicsOnBits(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		n := drawIntegers(t)
		x, y, w, shift := n.bits[0], n.bits[1], n.width, int(n.bits[2]%uint64(n.width))
		call := func(name string, operands int) uint32 {
			return n.intrinsic(name, n.t, words{n.t, n.t, n.t}[:operands], n.ids[:operands])
		}
		vector := n.typ(spirv.OpTypeVector, n.t, 3)
		both, _ := new(big.Int).SetString(fmt.Sprintf("%b%0*b", x, w, y), 2)
		require.Equal(t, []uint64{
			field(both, w-shift, w), field(both, shift, w), new(big.Int).SetBytes(binary.LittleEndian.AppendUint64(nil, x)[:w/8]).Uint64(),
			uint64(w - bits.Len64(x)), field(new(big.Int).Abs(number(x, w, true)), 0, w), min(x, y), max(x, y, n.bits[2]),
		}, n.results(t,
			call("fshl", 3), call("fshr", 3), call("bswap", 1),
			n.intrinsic("ctlz", n.t, words{n.t, boolean}, words{n.ids[0], n.global(spirv.OpConstantFalse, boolean)}), call("abs", 1), call("umin", 2),
			n.intrinsic("vector.reduce.umax", n.t, words{vector}, words{n.emit(spirv.OpCompositeConstruct, vector, n.ids...)}),
		))
	})
}

func TestUnknownIntrinsicIsNamed(t *testing.T) {
	t.Parallel()
	var b builder
	b.intrinsic("readcyclecounter", u32, nil, nil)
	_, err := b.run()
	require.ErrorContains(t, err, "llvm.readcyclecounter.type is not supported")
}

func TestArithmeticRoundsOnlyToTheNearest(t *testing.T) {
	t.Parallel()
	for mode := range uint32(4) {
		var b builder
		float := b.typ(spirv.OpTypeFloat, 32)
		x := b.input(float, 32, 1)
		sum := b.emit(spirv.OpFAdd, float, x, x)
		b.code = slices.Concat(op(spirv.OpDecorate, sum, uint32(spirv.DecorationFPRoundingMode), mode), b.code)
		if _, err := b.run(); mode == 0 {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, "only with rounding to the nearest")
		}
	}
}
