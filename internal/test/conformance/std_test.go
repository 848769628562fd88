//go:build native

package conformance

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/compute/spirv"
)

var (
	half, float, double = scalar{"half", 16, true}, scalar{"float", 32, true}, scalar{"double", 64, true}
	integers            = []scalar{
		{"char", 8, false},
		{"uchar", 8, false},
		{"short", 16, false},
		{"ushort", 16, false},
		{"int", 32, false},
		{"uint", 32, false},
		{"long", 64, false},
		{"ulong", 64, false},
	}
)

// mathRows has the bounds of the specification's table of relative errors. Where it
// leaves a result open, such as the sign of fmax(0, -0), adding zero or tame operands avoid it.
//
// They also avoid where PoCL 3.1 is wrong, which package clstd's tests cover instead: the sign
// of several zeros, log1p of the least subnormal, and small angles in a vector with huge ones.
func mathRows(s scalar, length int) []row {
	angle := "a"
	if length > 1 && s != double {
		angle = "clamp(a, (S)-8192, (S)8192)"
	}
	epsilon := map[int]float64{16: 0x1p-10, 32: 0x1p-23, 64: 0x1p-52}[s.bits]
	rows := slices.Concat(
		within(0, 0, `ceil(a); floor(a); rint(a); round(a); trunc(a); fabs(a); copysign(a, b); fdim(a, b); logb(a);
			fmax(a, b) + (S)0; fmin(a, b) + (S)0; maxmag(a, b) + (S)0; minmag(a, b) + (S)0; fmod(a, b); remainder(a, b);
			ldexp(a, n); modf(a, &t); t; frexp(a, &k); TO_T(k); remquo(p * (S)64, -q, &k); TO_T(k % 8); TO_T(ilogb(p));
			clamp(a, -p, q); max(p, q); min(p, q); step(p, q); sign(a); p < q ? a : b;
			a + b; a - b; a * b; a / b; -a`),
		within(1, 0, `fract(a, &t) + (S)0; t`),
		within(2, 0, `cbrt(a); rsqrt(a); degrees(p); radians(p)`),
		within(3, 0, `exp(a); exp2(a); exp10(a); expm1(a); log(a); log2(a); log10(a); sqrt(a)`),
		within(4, 0, `acos(a); acosh(a); asin(a); asinh(a); cosh(a); cospi(a) + (S)0; hypot(a, b);
			sinh(a); sinpi(a) + (S)0`),
		within(5, 0, `acospi(a); asinpi(a); atan(a); atanh(a); tanh(a)`),
		within(4, 0, strings.ReplaceAll(`cos(@); sin(@); sincos(@, &t); t; tan(@)`, "@", angle)),
		within(2, math.SmallestNonzeroFloat32, `log1p(a)`),
		within(6, 0, `atan2(a, b); atan2pi(a, b); tanpi(a) + (S)0`),
		within(16, 0, `erf(a); erfc(a); pow(a, b); pown(a, n); powr(a, b); rootn(a, n)`),
		within(16, math.SmallestNonzeroFloat64, `tgamma(a)`),
		within(5, math.SmallestNonzeroFloat64, `atanpi(a)`),
		within(0, 32*epsilon, `mad(p, q, r); mix(p, q, r / (S)4); smoothstep(-p, q, r); lgamma(p); lgamma_r(p, &k); TO_T(k)`),
	)
	if s == half {
		return append(rows, within(1, 0, `fma(a, b, c)`)...)
	}
	return append(rows, within(0, 0, `fma(a, b, c); nextafter(a, b); nan(AS_U(p) & 0xff); bitselect(p, q, r); select(a, b, AS_U(c))`)...)
}

func approximateRows() (rows []row) {
	for call := range strings.FieldsSeq(`cos(p) divide(p,q) exp(p) exp2(p) exp10(p) log(p) log2(p) log10(p) powr(p,q) recip(p) rsqrt(p) sin(p) sqrt(p) tan(p)`) {
		rows = append(rows, within(8192, 0x1p-11, "half_"+call+"; native_"+call)...)
	}
	return append(rows, within(8192, 0, `fast_length(p); fast_distance(p, -q); fast_normalize(p)`)...)
}

// vectorRows are for vectors of four.
func vectorRows(s scalar) []row {
	rows := within(0, 0, `shuffle(a, AS_U(b)); shuffle2(a, b, AS_U(c)); (prefetch(pa, 4), vload4(1, pa));
		(T)(vload3(2, pa), 0); (t = a, vstore2(b.xy, 1, (S *)&t), t); (t = a, vstore3(b.zyx, 0, (S *)&t + 1), t)`)
	if !s.float {
		return rows
	}
	return slices.Concat(rows,
		within(8, 0, `length(p); distance(p, -q); normalize(p); (T)(normalize(p.xyz), length(p.xy)); dot(p, q)`),
		within(0, map[int]float64{32: 0x1p-17, 64: 0x1p-46}[s.bits], `cross(p, q); (T)(cross(p.xyz, q.xyz), 0)`))
}

// halfStorageRows are for float4. Halves pass through the bytes of t.
func halfStorageRows() (rows []row) {
	for _, mode := range []string{"", "_rte", "_rtz", "_rtp", "_rtn"} {
		rows = append(rows, within(0, 0, strings.ReplaceAll(`(vstore_half@(a.x, 3, (half *)&t), vload_half(3, (half *)&t));
			(vstore_half4@(a, 1, (half *)&t), vload_half4(1, (half *)&t));
			(t = p, vstorea_half3@(a.xyz, 1, (half *)&t), (T)(vloada_half3(1, (half *)&t), t.x))`, "@", mode))...)
	}
	return rows
}

func integerRows(s scalar) []row {
	rows := within(0, 0, `AS_T(abs(a)); AS_T(abs_diff(a, b)); add_sat(a, b); sub_sat(a, b); hadd(a, b); rhadd(a, b);
		clamp(a, min(b, c), max(b, c)); clz(a); ctz(a); popcount(a); mad_hi(a, b, c); mad_sat(a, b, c); mul_hi(a, b);
		max(a, b); min(a, b); rotate(a, b); bitselect(a, b, c); select(a, b, c)`)
	if s.bits < 64 {
		rows = append(rows, within(0, 0, fmt.Sprintf(`TO_T(upsample(a, AS_U(b)) >> %d)`, s.bits/2))...)
	}
	if s.bits == 32 {
		rows = append(rows, within(0, 0, `mul24(a >> 8, b >> 8); mad24(a >> 8, b >> 8, c)`)...)
	}
	return rows
}

func conversionRows(s scalar) (rows []row) {
	for _, mode := range []string{"", "_rte", "_rtz", "_rtp", "_rtn"} {
		for _, to := range append([]scalar{float, double}, integers...) {
			convert := fmt.Sprintf("CONVERT(%s, %s)", to.name, mode)
			switch {
			case s.float && !to.float:
				convert = fmt.Sprintf("CONVERT(%s, _sat%s)", to.name, mode)
			case !s.float && to.float: // the way back must not hide the rounding
				rows = append(rows, row{expression: fmt.Sprintf("TO_T(N(as_%s)(%s(a)))", map[int]string{32: "int", 64: "long"}[to.bits], convert)})
				continue
			case !s.float && mode == "_rte":
				convert = fmt.Sprintf("CONVERT(%s, _sat)", to.name)
			case !s.float && mode != "":
				continue
			}
			rows = append(rows, row{expression: fmt.Sprintf("TO_T(%s(a))", convert)})
		}
	}
	return rows
}

// tables calls do with every table that is compared.
func tables(do func(s scalar, length int, rows ...[]row)) {
	do(half, 1, mathRows(half, 1))
	do(half, 8, mathRows(half, 8))
	do(float, 1, mathRows(float, 1), approximateRows(), conversionRows(float))
	do(float, 4, mathRows(float, 4), approximateRows(), vectorRows(float), halfStorageRows())
	do(double, 1, mathRows(double, 1))
	do(double, 4, mathRows(double, 4), vectorRows(double), conversionRows(double))
	for _, s := range integers {
		do(s, 1, integerRows(s), conversionRows(s))
		do(s, 4, integerRows(s), vectorRows(s))
	}
}

func TestOpenCLStd(t *testing.T) {
	t.Parallel()
	tables(func(s scalar, length int, rows ...[]row) { s.compare(t, length, rows...) })
}

func TestTablesCoverOpenCLStd(t *testing.T) {
	t.Parallel()
	used := map[spirv.Std]bool{
		spirv.StdPrintf: true, // has a test of its own
		// llvm-spirv 15 turns the tables' max, min, upsample and popcount into equivalents of these.
		spirv.StdFmaxCommon: true, spirv.StdFminCommon: true, spirv.StdSUpsample: true, spirv.StdPopcount: true,
	}
	tables(func(s scalar, length int, rows ...[]row) {
		needs, err := compile(t, s.source(length, slices.Concat(rows...))).Kernel("table").Reach(nil)
		assert.NoError(t, err)
		for _, f := range needs.Functions {
			for _, block := range f.Blocks {
				for _, v := range block.Instructions {
					if v.Op == spirv.OpExtInst {
						used[v.Std] = true
					}
				}
			}
		}
	})
	for op := range spirv.Std(256) {
		assert.True(t, used[op] || strings.HasPrefix(op.String(), "Std("), "no table has %s", op)
	}
}
