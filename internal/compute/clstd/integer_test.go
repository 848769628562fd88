package clstd_test

import (
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/x448/float16"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// integers models an integer type with numbers of any size.
type integers struct {
	bits   int
	signed bool
}

func drawIntegers(t *rapid.T) integers {
	return integers{rapid.SampledFrom([]int{8, 16, 32, 33, 64}).Draw(t, "bits"), rapid.Bool().Draw(t, "signed")}
}

func (n integers) limits() (lowest, highest *big.Int) {
	lowest, size := new(big.Int), new(big.Int).Lsh(big.NewInt(1), uint(n.bits))
	if n.signed {
		lowest.Rsh(size, 1).Neg(lowest)
	}
	return lowest, size.Add(size, lowest).Sub(size, big.NewInt(1))
}

func (n integers) draw(t *rapid.T) *big.Int {
	lowest, highest := n.limits()
	if n.signed {
		return big.NewInt(rapid.Int64Range(lowest.Int64(), highest.Int64()).Draw(t, "operand"))
	}
	return new(big.Int).SetUint64(rapid.Uint64Max(highest.Uint64()).Draw(t, "operand"))
}

func (n integers) wrap(x *big.Int) uint64 {
	return new(big.Int).And(x, new(big.Int).SetUint64(1<<n.bits-1)).Uint64()
}

func (n integers) saturate(x *big.Int) *big.Int {
	lowest, highest := n.limits()
	return smaller(larger(x, lowest), highest)
}

func larger(x, y *big.Int) *big.Int {
	if x.Cmp(y) < 0 {
		return y
	}
	return x
}

func smaller(x, y *big.Int) *big.Int { return sub(add(x, y), larger(x, y)) }
func add(x, y *big.Int) *big.Int     { return new(big.Int).Add(x, y) }
func sub(x, y *big.Int) *big.Int     { return new(big.Int).Sub(x, y) }
func shr(x *big.Int, n int) *big.Int { return new(big.Int).Rsh(x, uint(n)) }

func TestIntegerFunctionsAgreeWithBigNumbers(t *testing.T) {
	t.Parallel()
	ops := instructions()
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			n := drawIntegers(t)
			x, y, z := n.draw(t), n.draw(t), n.draw(t)
			product := new(big.Int).Mul(x, y)
			prefix := map[bool]string{false: "u_", true: "s_"}[n.signed]
			for name, want := range map[string]*big.Int{
				"abs": new(big.Int).Abs(x), "abs_diff": new(big.Int).Abs(sub(x, y)),
				"add_sat": n.saturate(add(x, y)), "sub_sat": n.saturate(sub(x, y)), "mad_sat": n.saturate(add(product, z)),
				"hadd": shr(add(x, y), 1), "rhadd": shr(add(add(x, y), big.NewInt(1)), 1),
				"max": larger(x, y), "min": smaller(x, y), "clamp": smaller(larger(x, y), z),
				"mul_hi": shr(product, n.bits), "mad_hi": add(shr(product, n.bits), z), "mul24": product, "mad24": add(product, z),
			} {
				got := clstd.Componentwise(ops[prefix+name], n.bits)(n.wrap(x), n.wrap(y), n.wrap(z))
				require.Equal(t, n.wrap(want), got, "%s%s(%v, %v, %v)", prefix, name, x, y, z)
			}
		}
	})
}

func TestBitFunctions(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		op            spirv.Std
		bits          int
		x, y, z, want uint64
	}{
		{spirv.StdClz, 16, 0, 0, 0, 16},
		{spirv.StdClz, 8, 0x10, 0, 0, 3},
		{spirv.StdCtz, 8, 0, 0, 0, 8},
		{spirv.StdCtz, 64, 0, 0, 0, 64},
		{spirv.StdPopcount, 32, 0xf0f1, 0, 0, 9},
		{spirv.StdRotate, 8, 0x81, 0xff, 0, 0xc0},
		{spirv.StdRotate, 64, 3, 64, 0, 3},
		{spirv.StdSUpsample, 8, 0x80, 0xff, 0, 0x80ff},
		{spirv.StdBitselect, 32, 0xff00, 0x0ff0, 0x3c3c, 0xcf30},
	} {
		assert.Equal(t, c.want, clstd.Componentwise(c.op, c.bits)(c.x, c.y, c.z), "%v", c)
	}
}

var bigModes = map[clstd.Rounding]big.RoundingMode{
	clstd.DefaultRounding: big.ToNearestEven, clstd.NearestEven: big.ToNearestEven, clstd.TowardZero: big.ToZero,
	clstd.TowardPositive: big.ToPositiveInf, clstd.TowardNegative: big.ToNegativeInf,
}

func drawRounding(t *rapid.T) clstd.Rounding {
	return clstd.Rounding(rapid.IntRange(0, len(bigModes)-1).Draw(t, "rounding"))
}

func TestConversionsFromIntegers(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			from, to, mode := drawIntegers(t), drawIntegers(t), drawRounding(t)
			x := from.draw(t)
			toFloat, resize := spirv.OpConvertUToF, spirv.OpUConvert
			if from.signed {
				toFloat, resize = spirv.OpConvertSToF, spirv.OpSConvert
			}
			for bits, precision := range map[int]uint{32: 24, 64: 53} {
				want, _ := new(big.Float).SetPrec(precision).SetMode(bigModes[mode]).SetInt(x).Float64()
				got := clstd.Conversion{Op: toFloat, From: from.bits, To: bits, Rounding: mode}.Func()(from.wrap(x), 0, 0)
				require.Equal(t, want, clstd.ToFloat(got, bits))
			}
			c := clstd.Conversion{Op: resize, From: from.bits, To: to.bits}
			require.Equal(t, to.wrap(x), c.Func()(from.wrap(x), 0, 0))
			c.Saturate = true
			if from.signed != to.signed {
				c.Op = map[bool]spirv.Op{true: spirv.OpSatConvertSToU, false: spirv.OpSatConvertUToS}[from.signed]
			}
			require.Equal(t, to.wrap(to.saturate(x)), c.Func()(from.wrap(x), 0, 0))
		}
	})
}

func TestConversionsToIntegers(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		op   spirv.Op
		to   int
		mode clstd.Rounding
		x    float64
		want uint64
	}{
		{spirv.OpConvertFToS, 8, clstd.DefaultRounding, -2.9, 0xfe},
		{spirv.OpConvertFToS, 8, clstd.RoundingOf(uint32(spirv.FPRoundingModeRTE)), 2.5, 2},
		{spirv.OpConvertFToS, 8, clstd.RoundingOf(uint32(spirv.FPRoundingModeRTP)), 127.1, 127},
		{spirv.OpConvertFToS, 8, clstd.RoundingOf(uint32(spirv.FPRoundingModeRTN)), -0.1, 0xff},
		{spirv.OpConvertFToS, 32, clstd.TowardZero, nan, 0},
		{spirv.OpConvertFToS, 64, clstd.TowardZero, 0x1p63, math.MaxInt64},
		{spirv.OpConvertFToS, 64, clstd.TowardZero, -inf, 1 << 63},
		{spirv.OpConvertFToU, 64, clstd.TowardZero, 0x1.8p63, 3 << 62},
		{spirv.OpConvertFToU, 64, clstd.TowardZero, 0x1p64, math.MaxUint64},
		{spirv.OpConvertFToU, 16, clstd.TowardZero, -5, 0},
	} {
		convert := clstd.Conversion{Op: c.op, From: 64, To: c.to, Rounding: c.mode}.Func()
		assert.Equal(t, c.want, convert(math.Float64bits(c.x), 0, 0), "%v", c)
	}
	assert.Nil(t, clstd.Conversion{Op: spirv.OpFConvert, From: 32, To: 8}.Func())
}

func TestNarrowingBracketsTheValue(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			x := float32(math.Ldexp(float64(rapid.Int16().Draw(t, "significand")), rapid.IntRange(-45, 8).Draw(t, "exponent")))
			narrow := func(mode clstd.Rounding) uint64 {
				return clstd.Conversion{Op: spirv.OpFConvert, From: 32, To: 16, Rounding: mode}.Func()(uint64(math.Float32bits(x)), 0, 0)
			}
			require.EqualValues(t, float16.Fromfloat32(x).Bits(), narrow(clstd.NearestEven))
			down, up := narrow(clstd.TowardNegative), narrow(clstd.TowardPositive)
			require.Equal(t, min(down, up), narrow(clstd.TowardZero))
			if low, high := clstd.ToFloat(down, 16), clstd.ToFloat(up, 16); low != float64(x) || high != float64(x) {
				require.True(t, low < float64(x) && float64(x) < high && max(down, up)-min(down, up) == 1, "%v in %v to %v", x, low, high)
			}
		}
	})
}

func ints(bits int, values ...int64) clstd.Arg {
	arg := clstd.Arg{Bits: bits}
	for _, x := range values {
		arg.Components = append(arg.Components, uint64(x)&(1<<bits-1))
	}
	return arg
}

func floats(bits int, values ...float64) clstd.Arg {
	arg := clstd.Arg{Bits: bits, Float: true}
	for _, x := range values {
		arg.Components = append(arg.Components, clstd.FromFloat(x, bits))
	}
	return arg
}

func printf(format string, args ...clstd.Arg) (string, error) {
	out, err := clstd.Printf(nil, format, args, func(address uint64) string { return "text"[address%4:] })
	return string(out), err
}

func TestPrintf(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		format string
		arg    clstd.Arg
		want   string
	}{
		{"%d|%+5i|%-5d|%05d|%.3d|%u|%hhd", ints(32, -7), "-7|   -7|-7   |-0007|-007|4294967289|-7"},
		{"%#x|%#X|%#o|%#08x|%c|% d|%08.3d", ints(32, 75), "0x4b|0X4B|0113|0x00004b|K| 75|     075"},
		{"%.0d|%#x|%#.0o", ints(32, 0), "|0|0"},
		{"%ld|%lx|%zu", ints(64, math.MinInt64), "-9223372036854775808|8000000000000000|9223372036854775808"},
		{"%f|%.0f|%#.0f|%E|%g|%#g|%a|%+010.2f", floats(32, 2.5), "2.500000|2|2.|2.500000E+00|2.5|2.50000|0x1.4p+1|+000002.50"},
		{"%g|%.7g|%G|%.0g", floats(64, 1e6), "1e+06|1000000|1E+06|1e+06"},
		{"%g|%.2A", floats(64, 0.0001), "0.0001|0X1.A3P-14"},
		{"%05f|%F", floats(16, -inf), " -inf|-INF"},
		{"%g|%a", floats(32, 0), "0|0x0p+0"},
		{"%2.2v4hlf", floats(32, 1, 2, 3, 4), "1.00,2.00,3.00,4.00"},
		{"%#v3hhx|%v3hhd", ints(8, -6, -5, 1), "0xfa,0xfb,0x1|-6,-5,1"},
		{"%s|%6s|%-4.2s|%p", ints(64, 16), "text|  text|te  |0x10"},
		{"100%% %*d", ints(32, -3), "100% -3 "},
		{"%d|%+i|%u|%#x|%hhd|%hd|%ld", ints(1, 1), "1|+1|1|0x1|1|1|1"},
		{"%d|%u|%hhd|%hhu|%hd", ints(8, -56), "-56|200|-56|200|-56"},
		{"%d|%u|%hhd|%hhu|%hu", ints(16, -56), "-56|65480|-56|200|65480"},
		{"100%% %*d", ints(8, -3), "100% -3 "},
		{"100%% %.*d", ints(1, 1), "100% 1"},
	} {
		var args []clstd.Arg
		for range strings.Count(c.format, "%") {
			args = append(args, c.arg)
		}
		got, err := printf(c.format, args...)
		assert.NoError(t, err)
		assert.Equal(t, c.want, got)
	}
}

func TestPrintfRefusesWhatIsUndefined(t *testing.T) {
	t.Parallel()
	for format, want := range map[string]string{
		"%d %d":       `"%d" has no argument`,
		"%f":          `"%f" does not match the type`,
		"%v2hld":      "does not match the type",
		"%n":          `"%n" is not a conversion`,
		"%5":          "is cut short",
		"%999999999d": "wider than the limit",
	} {
		_, err := printf(format, ints(32, 1))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzPrintf(f *testing.F) {
	f.Add("%-#8.3v2hlf %*.*x %s%%", 1.5)
	f.Fuzz(func(t *testing.T, format string, x float64) {
		got, err := printf(format, floats(32, x, -x), ints(32, 5), ints(32, -1), ints(64, int64(x)), ints(64, 1), floats(64, x))
		if !strings.Contains(format, "%") {
			require.NoError(t, err)
			require.Equal(t, format, got)
		}
	})
}
