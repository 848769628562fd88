//go:build native

package conformance

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/urmock/urmock/internal/compute/clstd"
)

// row is an expression in OpenCL C, and how far its two results may lie apart.
//
// It sees operands a, b and c of type T with awkward values; p, q and r with values
// between 1/8 and 4; a small integer n of type I; and scratch variables t and k of those
// types. S is T's scalar, U is unsigned and as wide as T, TO_T converts, AS_T reinterprets,
// and N(name) appends the vector length. It may use the rest of each input, as in *S pa.
type row struct {
	expression string
	ulps       uint64
	absolute   float64
}

// within gives the expressions, separated by semicolons, one bound.
func within(ulps uint64, absolute float64, expressions string) (rows []row) {
	for expression := range strings.SplitSeq(expressions, ";") {
		rows = append(rows, row{strings.TrimSpace(expression), ulps, absolute})
	}
	return rows
}

type scalar struct {
	name  string
	bits  int
	float bool
}

// points is the number of scalars in each operand: enough for every pair of edge cases.
const points = 2048

func (s scalar) edges() (edges []uint64) {
	sign := uint64(1) << (s.bits - 1)
	if !s.float {
		return []uint64{0, 1, 2, 7, sign >> (s.bits / 2), sign - 2, sign - 1, sign, sign + 1, 2*sign - 2, 2*sign - 1}
	}
	infinity := clstd.FromFloat(math.Inf(1), s.bits)
	edges = []uint64{1, infinity - 1, infinity, clstd.FromFloat(1, s.bits) - 1}
	for _, x := range []float64{0, 0.5, 1, 1.5, 2, 2.5, 3, math.Pi, 127.5, 255.5} {
		edges = append(edges, clstd.FromFloat(x, s.bits))
	}
	for _, edge := range edges {
		edges = append(edges, edge|sign)
	}
	return append(edges, clstd.FromFloat(math.NaN(), s.bits))
}

// inputs returns the operands a, b, c, p, q and r, one after another.
func (s scalar) inputs() (data []byte) {
	random, edges := rand.New(rand.NewPCG(1, uint64(s.bits))), s.edges()
	for operand := range 6 {
		for i := range points {
			x := random.Uint64() >> random.IntN(3) >> (random.IntN(2) * random.IntN(64))
			switch {
			case operand >= 3 && s.float:
				x = clstd.FromFloat(math.Exp2(5*random.Float64()-3), s.bits)
			case operand >= 3:
				x = 1 + x%4
			case i < len(edges)*len(edges):
				x = edges[[]int{i / len(edges), i, random.IntN(len(edges))}[operand]%len(edges)]
			case s.float:
				x = clstd.FromFloat(math.Ldexp(random.NormFloat64(), random.IntN(9)<<random.IntN(4)-random.IntN(12)), s.bits)
			}
			data = binary.LittleEndian.AppendUint64(data, x)[:len(data)+s.bits/8]
		}
	}
	return data
}

func (s scalar) at(data []byte, i int) uint64 {
	var word [8]byte
	copy(word[:s.bits/8], data[i*s.bits/8:])
	return binary.LittleEndian.Uint64(word[:])
}

func (s scalar) show(x uint64) string {
	if s.float {
		return fmt.Sprint(clstd.ToFloat(x, s.bits))
	}
	return fmt.Sprintf("%#x", x)
}

func (s scalar) agree(r row, x, y uint64) bool {
	if !s.float || x == y {
		return x == y
	}
	a, b := clstd.ToFloat(x, s.bits), clstd.ToFloat(y, s.bits)
	if math.IsNaN(a) || math.IsNaN(b) {
		return math.IsNaN(a) && math.IsNaN(b)
	}
	return max(x, y)-min(x, y) <= r.ulps || r.absolute > 0 && math.Abs(a-b) <= r.absolute
}

// source returns the kernel "table", which computes every row on vectors of that length.
func (s scalar) source(length int, rows []row) string {
	suffix := map[bool]string{true: fmt.Sprint(length)}[length > 1]
	unsigned := map[int]string{8: "uchar", 16: "ushort", 32: "uint", 64: "ulong"}[s.bits]
	var source strings.Builder
	fmt.Fprintf(&source, `
#define PASTE(x, y, z) x##y##z
#define N(name) PASTE(name, %[2]s, )
#if defined(POCL) && %[4]t // PoCL has no arithmetic on halves, so it rounds that on floats.
  typedef float S; typedef N(float) T;
  #define TO_T N(convert_float)
  #define LOAD(i) N(vload_half)(i, (global const half *)in)
  #define STORE(i, x) N(vstore_half)((T)(x), i, (global half *)out)
#else
  #pragma OPENCL EXTENSION cl_khr_fp16 : enable
  typedef %[1]s S; typedef N(%[1]s) T;
  #define TO_T N(convert_%[1]s)
  #define AS_T N(as_%[1]s)
  #define LOAD(i) ((global const T *)in)[i]
  #define STORE(i, x) ((global T *)out)[i] = (x)
#endif
typedef N(int) I; typedef N(%[3]s) U;
#define AS_U N(as_%[3]s)
#define CONVERT(type, mode) PASTE(convert_##type, %[2]s, mode)
kernel void table(global const char *in, global char *out) {
  size_t i = get_global_id(0), items = get_global_size(0);
  T a = LOAD(i), b = LOAD(items + i), c = LOAD(2 * items + i);
  T p = LOAD(3 * items + i), q = LOAD(4 * items + i), r = LOAD(5 * items + i), t;
  I n = N(convert_int)(p * (S)4) - 6, k;
  global const S *pa = (global const S *)in + i;
`, s.name, suffix, unsigned, s.name == "half")
	for i, r := range rows {
		fmt.Fprintf(&source, "  STORE(%d * items + i, (%s));\n", i, r.expression)
	}
	return source.String() + "}\n"
}

// compare runs the rows on vectors of that length, without and with optimisation.
func (s scalar) compare(t *testing.T, length int, rows ...[]row) {
	t.Run(fmt.Sprint(s.name, length), func(t *testing.T) {
		t.Parallel()
		rows, in := slices.Concat(rows...), s.inputs()
		source := s.source(length, rows)
		c := call{"table", points / length, []argument{{data: in}, {data: make([]byte, len(rows)*points*s.bits/8)}}}
		want := onPoCL(t, source, c).output(0)
		for _, level := range []string{"-O0", "-O2"} {
			got := onUrmock(t, compile(t, source, level), c).output(0)
			for j, r := range rows {
				for i := range points {
					if x, y := s.at(got, j*points+i), s.at(want, j*points+i); !s.agree(r, x, y) {
						operand := func(n int) string { return s.show(s.at(in, n*points+i)) }
						t.Errorf("%s: %s is %s, but %s on PoCL, for a=%s b=%s c=%s p=%s q=%s", level, r.expression,
							s.show(x), s.show(y), operand(0), operand(1), operand(2), operand(3), operand(4))
						break
					}
				}
			}
		}
	})
}
