package clstd_test

import (
	"fmt"
	"math"
	"math/big"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/spirv"
)

var (
	floatWidths = []int{16, 32, 64}
	inf, nan    = math.Inf(1), math.NaN()
	minusZero   = math.Copysign(0, -1)
)

// instructions returns all of OpenCL.std by name.
func instructions() map[string]spirv.Std {
	all := map[string]spirv.Std{}
	for op := range spirv.Std(256) {
		if name := op.String(); !strings.HasPrefix(name, "Std(") {
			all[name] = op
		}
	}
	return all
}

func apply(op spirv.Std, bits int, operands ...float64) uint64 {
	var args [3]uint64
	for i, x := range operands {
		args[i] = clstd.FromFloat(x, bits)
	}
	if op == spirv.StdPown || op == spirv.StdRootn || op == spirv.StdLdexp {
		args[1] = uint64(uint32(int32(operands[1])))
	}
	return clstd.Componentwise(op, bits)(args[0], args[1], args[2])
}

func TestEveryInstructionHasAMeaning(t *testing.T) {
	t.Parallel()
	for name, op := range instructions() {
		if op >= spirv.StdVloadn && op <= spirv.StdPrefetch || op == spirv.StdSelect {
			continue // these need no look-up
		}
		for _, bits := range floatWidths {
			assert.True(t, clstd.Componentwise(op, bits) != nil || clstd.Split(op, bits) != nil || clstd.Geometric(op, bits, 3) != nil,
				"%s on %d bits", name, bits)
		}
	}
	assert.Nil(t, clstd.Componentwise(spirv.StdSin, 8))
	assert.Nil(t, clstd.Componentwise(spirv.StdClz, 128))
	assert.Nil(t, clstd.Geometric(spirv.StdCross, 32, 2))
}

func TestAgreesWithExactValues(t *testing.T) {
	t.Parallel()
	// OpenCL allows a double at least 3 ulps, except for these.
	tighter := map[string]uint64{"cbrt": 1, "rsqrt": 1, "log1p": 1, "exp": 1, "log": 1, "pow": 1}
	reference, err := os.ReadFile("testdata/reference.txt")
	require.NoError(t, err)
	ops := instructions()
	for line := range strings.Lines(string(reference)) {
		var (
			name       string
			x, y, want float64
		)
		_, err := fmt.Sscan(line, &name, &x, &y, &want)
		require.NoError(t, err)
		for _, bits := range floatWidths {
			if clstd.ToFloat(clstd.FromFloat(x, bits), bits) != x || clstd.ToFloat(clstd.FromFloat(y, bits), bits) != y {
				continue
			}
			bound, ok := tighter[name]
			if bits < 64 {
				bound = 1
			} else if !ok {
				bound = 3
			}
			got, exact := apply(ops[name], bits, x, y), clstd.FromFloat(want, bits)
			if ulps := max(got, exact) - min(got, exact); ulps > bound && (want != 0 || clstd.ToFloat(got, bits) != 0) {
				t.Errorf("%s(%v, %v) on %d bits is %v, %d ulps from %v", name, x, y, bits, clstd.ToFloat(got, bits), ulps, want)
			}
		}
	}
}

func TestExactResultsAndEdgeCases(t *testing.T) {
	t.Parallel()
	// Each row holds the operands and then the result.
	cases := map[string][][]float64{
		"acos": {{1, 0}, {2, nan}}, "acospi": {{-1, 1}, {0, 0.5}}, "asin": {{minusZero, minusZero}}, "asinpi": {{-1, -0.5}},
		"log1p": {{-1, -inf}, {minusZero, minusZero}}, "atanpi": {{-inf, -0.5}, {minusZero, minusZero}}, "atanh": {{1, inf}}, "acosh": {{1, 0}, {0.5, nan}},
		"atan2pi": {{minusZero, -1, -1}, {0, minusZero, 1}, {inf, -inf, 0.75}, {-1, inf, minusZero}, {-1, -inf, -1}},
		"cbrt":    {{-27, -3}}, "ceil": {{-0.5, minusZero}}, "floor": {{-0.5, -1}}, "trunc": {{-1.5, -1}},
		"rint": {{2.5, 2}, {-0.5, minusZero}}, "round": {{2.5, 3}, {-0.25, minusZero}},
		"sin": {{minusZero, minusZero}, {inf, nan}}, "cos": {{0, 1}, {-inf, nan}}, "tan": {{minusZero, minusZero}},
		"sinpi": {{3, 0}, {-3, minusZero}, {1.5, -1}, {inf, nan}}, "cospi": {{0.5, 0}, {-1.5, 0}, {3, -1}},
		"tanpi": {{2, 0}, {3, minusZero}, {-3, 0}, {0.5, inf}, {1.5, -inf}, {-0.5, -inf}},
		"sinh":  {{minusZero, minusZero}, {-inf, -inf}, {nan, nan}}, "cosh": {{-inf, inf}, {0, 1}}, "tanh": {{-inf, -1}},
		"exp": {{-inf, 0}, {0, 1}, {1000, inf}, {nan, nan}}, "exp2": {{10, 1024}, {inf, inf}}, "exp10": {{3, 1000}},
		"log": {{minusZero, -inf}, {-1, nan}, {1, 0}, {inf, inf}}, "log2": {{0.125, -3}}, "log10": {{1000, 3}}, "logb": {{12, 3}, {0, -inf}},
		"pow":   {{10, 2, 100}, {-2, 3, -8}, {-2, 0.5, nan}, {nan, 0, 1}, {1, nan, 1}, {-1, inf, 1}, {minusZero, -3, -inf}, {-inf, 0.5, inf}},
		"pown":  {{nan, 0, 1}, {-3, 3, -27}, {minusZero, -2, inf}},
		"powr":  {{0, 0, nan}, {inf, 0, nan}, {1, inf, nan}, {-1, 2, nan}, {minusZero, -1, inf}, {1, nan, nan}, {9, 0.5, 3}},
		"rootn": {{-8, 3, -2}, {-8, 2, nan}, {8, 0, nan}, {minusZero, -3, -inf}, {minusZero, 2, 0}, {inf, -2, 0}},
		"rsqrt": {{4, 0.5}, {minusZero, -inf}}, "sqrt": {{-1, nan}}, "hypot": {{3, 4, 5}, {nan, -inf, inf}}, "ldexp": {{3, -2, 0.75}},
		"tgamma": {{7, 720}, {minusZero, -inf}, {-2, nan}, {inf, inf}, {-inf, nan}, {-300.5, minusZero}},
		"lgamma": {{1, 0}, {-inf, inf}, {-3, inf}},
		"fdim":   {{1, 2, 0}, {3, 1, 2}, {inf, inf, 0}, {1, nan, nan}},
		"fmax":   {{nan, 1, 1}, {1, nan, 1}, {1, 2, 2}}, "fmin": {{nan, 1, 1}, {1, nan, 1}, {2, 1, 1}},
		"fmax_common": {{1, 2, 2}}, "fmin_common": {{2, 1, 1}},
		"maxmag": {{-3, 2, -3}, {-2, 2, 2}, {nan, 1, 1}}, "minmag": {{-3, 2, 2}, {2, -2, -2}},
		"fmod": {{-7, 2, -1}, {-4, 2, minusZero}, {1, 0, nan}, {3, inf, 3}}, "remainder": {{7, 2, -1}, {5, 2, 1}, {inf, 1, nan}, {3, inf, 3}},
		"fabs": {{minusZero, 0}}, "copysign": {{2, minusZero, -2}}, "sign": {{nan, 0}, {minusZero, minusZero}, {-7, -1}},
		"fclamp": {{5, 1, 3, 3}, {nan, 1, 3, 1}}, "mix": {{2, 6, 0.25, 3}}, "step": {{2, 1, 0}, {2, 2, 1}},
		"smoothstep": {{0, 4, 1, 0.15625}, {0, 4, 9, 1}}, "fma": {{2, 3, 4, 10}, {inf, 0, 1, nan}, {inf, 1, 1, inf}}, "mad": {{2, 3, -6, 0}},
		"half_divide": {{1, 4, 0.25}}, "half_recip": {{4, 0.25}}, "half_exp10": {{2, 100}}, "half_log2": {{8, 3}},
		"native_powr": {{2, 3, 8}}, "native_sqrt": {{9, 3}}, "native_cos": {{0, 1}}, "native_tan": {{0, 0}},
	}
	ops := instructions()
	for name, rows := range cases {
		for _, row := range rows {
			operands, want := row[:len(row)-1], row[len(row)-1]
			for _, bits := range floatWidths {
				got := apply(ops[name], bits, operands...)
				assert.Equal(t, clstd.FromFloat(want, bits), got, "%s%v on %d bits is %v", name, operands, bits, clstd.ToFloat(got, bits))
			}
		}
	}
}

func TestFunctionsOnBits(t *testing.T) {
	t.Parallel()
	next := clstd.Componentwise(spirv.StdNextafter, 16)
	assert.EqualValues(t, 0x8001, next(0, 0xbc00, 0))
	assert.EqualValues(t, 0x7c00, next(0x7bff, 0x7c00, 0))
	assert.EqualValues(t, 0xbbff, next(0xbc00, 0, 0))
	assert.EqualValues(t, 0x7fc00005, clstd.Componentwise(spirv.StdNan, 32)(5, 0, 0))
	assert.EqualValues(t, -24, int32(clstd.Componentwise(spirv.StdIlogb, 16)(1, 0, 0)))
	assert.EqualValues(t, 1<<31, apply(spirv.StdIlogb, 32, 0))
}

func TestSplit(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		op                   spirv.Std
		x, y, result, stored float64
	}{
		{spirv.StdFract, -1.25, 0, 0.75, -2},
		{spirv.StdFract, -inf, 0, minusZero, -inf},
		{spirv.StdFract, nan, 0, nan, nan},
		{spirv.StdModf, -1.25, 0, -0.25, -1},
		{spirv.StdModf, -inf, 0, minusZero, -inf},
		{spirv.StdSincos, 0, 0, 0, 1},
		{spirv.StdFrexp, 0.1875, 0, 0.75, -2},
		{spirv.StdFrexp, inf, 0, inf, 0},
		{spirv.StdLgammaR, 2, 0, 0, 1},
		{spirv.StdLgammaR, -2, 0, inf, 0},
		{spirv.StdRemquo, -263, 2, 1, -4},
		{spirv.StdRemquo, 1, 0, nan, 0},
	} {
		for _, bits := range floatWidths {
			result, stored := clstd.Split(c.op, bits)(clstd.FromFloat(c.x, bits), clstd.FromFloat(c.y, bits))
			assert.Equal(t, clstd.FromFloat(c.result, bits), result, "%v on %d bits", c, bits)
			if c.op == spirv.StdFrexp || c.op == spirv.StdLgammaR || c.op == spirv.StdRemquo {
				assert.EqualValues(t, uint32(int32(c.stored)), stored, "%v on %d bits", c, bits)
			} else {
				assert.Equal(t, clstd.FromFloat(c.stored, bits), stored, "%v on %d bits", c, bits)
			}
		}
	}
	belowOne, _ := clstd.Split(spirv.StdFract, 32)(clstd.FromFloat(-1e-20, 32), 0)
	assert.EqualValues(t, 0x3f7fffff, belowOne)
}

func TestRemaindersAreExact(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		x, y := rapid.Float64().Draw(t, "x"), rapid.Float64().Draw(t, "y")
		if rapid.Bool().Draw(t, "nearly divides") {
			x = y * float64(rapid.Int32().Draw(t, "quotient"))
		}
		assert.Equal(t, clstd.FromFloat(math.Mod(x, y), 64), apply(spirv.StdFmod, 64, x, y))
		assert.Equal(t, clstd.FromFloat(math.Remainder(x, y), 64), apply(spirv.StdRemainder, 64, x, y))
	})
}

func TestFMARoundsOnce(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		// The product of two odd numbers of 25 bits together is a tie, which a tiny z must break.
		x, y := float32(rapid.IntRange(2048, 4095).Draw(t, "x")*2+1), float32(rapid.IntRange(2048, 4095).Draw(t, "y")*2+1)
		z := rapid.Float32Range(-1, 1).Draw(t, "z")
		want, _ := new(big.Float).SetPrec(400).Add(big.NewFloat(float64(x)*float64(y)), big.NewFloat(float64(z))).Float32()
		assert.Equal(t, want, clstd.FMA32(x, y, z))
		assert.EqualValues(t, math.Float32bits(want), apply(spirv.StdFma, 32, float64(x), float64(y), float64(z)))
	})
}

func TestGeometric(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		op         spirv.Std
		x, y, want []float64
	}{
		{spirv.StdLength, []float64{0x3p1000, 0x4p1000}, nil, []float64{0x5p1000}},
		{spirv.StdFastLength, []float64{0x3p-1070, 0x4p-1070}, nil, []float64{0x5p-1070}},
		{spirv.StdDistance, []float64{2, 3, 4}, []float64{1, 1, 2}, []float64{3}},
		{spirv.StdNormalize, []float64{0x3p1000, -0x4p1000}, nil, []float64{0.6, -0.8}},
		{spirv.StdNormalize, []float64{0, minusZero}, nil, []float64{0, minusZero}},
		{spirv.StdNormalize, []float64{-inf, 5}, nil, []float64{-1, 0}},
		{spirv.StdNormalize, []float64{nan, inf}, nil, []float64{nan, nan}},
		{spirv.StdCross, []float64{1, 2, 3, 9}, []float64{4, 5, 6, 9}, []float64{-3, 6, -3, 0}},
	} {
		encode := func(v []float64) (bits []uint64) {
			for _, x := range v {
				bits = append(bits, clstd.FromFloat(x, 64))
			}
			return bits
		}
		got := make([]uint64, len(c.want))
		clstd.Geometric(c.op, 64, len(c.x))(got, encode(c.x), encode(c.y))
		assert.Equal(t, encode(c.want), got, "%v", c)
	}
}

func TestCallsDoNotAllocate(t *testing.T) {
	x := clstd.FromFloat(0.75, 64)
	vector, result := []uint64{x, x, x}, make([]uint64, 3)
	for name, op := range instructions() {
		each, split, whole := clstd.Componentwise(op, 64), clstd.Split(op, 64), clstd.Geometric(op, 64, 3)
		assert.Zero(t, testing.AllocsPerRun(10, func() {
			switch {
			case each != nil:
				each(x, x, x)
			case split != nil:
				split(x, x)
			case whole != nil:
				whole(result, vector, vector)
			}
		}), name)
	}
}

func BenchmarkComponentwise(b *testing.B) {
	for _, op := range []spirv.Std{spirv.StdMad, spirv.StdFmax, spirv.StdSqrt, spirv.StdSin, spirv.StdExp, spirv.StdLog, spirv.StdPow} {
		for _, bits := range floatWidths[1:] {
			b.Run(fmt.Sprint(op, "/", bits), func(b *testing.B) {
				f, x := clstd.Componentwise(op, bits), clstd.FromFloat(2.7, bits)
				for b.Loop() {
					f(x, x, x)
				}
			})
		}
	}
}
