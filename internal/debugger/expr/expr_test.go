package expr_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/debugger/debuginfo"
	"github.com/urmock/urmock/internal/debugger/expr"
)

// world has 64 bytes of memory from the address 0x100, which count from 0. The last 8 are uninitialised.
type world map[string]expr.Value

const base, size = 0x100, 64

func newWorld() world {
	int32s := debuginfo.Integer(4, true)
	flags := debuginfo.StructOf("Flags", 4,
		debuginfo.Member{Name: "low", Type: int32s, Offset: 3, Bits: 2},
		debuginfo.Member{Name: "across", Type: debuginfo.Integer(4, false), Offset: 1, Shift: 7, Bits: 3},
		debuginfo.Member{Type: debuginfo.StructOf("Base", 1, debuginfo.Member{Name: "inherited", Type: debuginfo.Integer(1, false)}), Offset: 2})
	bytes := debuginfo.Integer(1, false)
	return world{
		"bytes": expr.InMemory(debuginfo.ArrayOf(bytes, size), base),
		"p":     expr.Scalar(debuginfo.PointerTo(debuginfo.Integer(2, true)), base),
		"ref":   expr.Scalar(&debuginfo.Type{Kind: debuginfo.Reference, Size: 8, Elem: bytes}, base+7),
		"flags": expr.InMemory(flags, base),
		"v":     expr.InMemory(debuginfo.VectorOf(bytes, 8), base),
		"gone":  expr.At(debuginfo.PointerTo(flags), debuginfo.Location{Missing: debuginfo.OptimizedOut}),
		"n":     expr.Scalar(int32s, 5),
	}
}

func (w world) Variable(name string) (expr.Value, error) {
	v, known := w[name]
	if !known {
		return v, errors.New("no such variable")
	}
	return v, nil
}

func (w world) Type(name string) *debuginfo.Type {
	if name == "Flags" {
		return w["flags"].Type
	}
	return nil
}

func (w world) Call(name string, _ *expr.Value, arguments []expr.Value) (expr.Value, error) {
	v, known, err := expr.Math(w, name, arguments)
	if !known {
		err = errors.New("no such function")
	}
	return v, err
}

func (world) Read(address, n uint64) (c debuginfo.Contents, err error) {
	if address-base > size || n > base+size-address {
		return c, errors.New("out of bounds")
	}
	for i := address - base; i < address-base+n; i++ {
		c.Bytes, c.States = append(c.Bytes, byte(i)), append(c.States, debuginfo.State(i/(size-8)))
	}
	return c, nil
}

func (world) Present(v expr.Value) expr.Value { return v }
func (world) Describe(uint64) string          { return "" }

// show returns a value with its type, or the error.
func show(text string) string {
	w := newWorld()
	e, err := expr.Parse(text)
	if err != nil {
		return err.Error()
	}
	v, err := e.Eval(w)
	if err != nil {
		return err.Error()
	}
	return v.Type.Name + ": " + expr.Brief(w, v)
}

func TestExpressions(t *testing.T) {
	t.Parallel()
	for line := range strings.Lines(`1 + 2 * 3 - -4 % 3 → int: 8
1 << 2 + 1 | 1 → int: 9
-7 / 2 → int: -3
-1 < 1u → bool: false
-1L < 1u → bool: true
2147483648 → long: 2147483648
0xFFFFFFFF → uint: 4294967295
18446744073709551615 → ulong: 18446744073709551615
010 + 0b11 + '\n' + '\0' → int: 21
'A' → char: 65 'A'
~0u >> 28 → uint: 15
(char)200 + (unsigned char)-1 → int: 199
(unsigned long long int)-1 >> 63 → ulong: 1
(int8_t)-1.9 → char: -1
0.1f + 0.2F → float: 0.3
0.1 + .2 → double: 0.30000000000000004
1e3 / 0 → double: inf
-0.0 → double: -0
(half)0.1 → half: 0.099976
isnan(0.0 / 0) && !sycl::isinf(1) → bool: true
fabs(-2.5f) + abs(-n) → float: 7.5
n > 9 && bytes[99] → bool: false
n ? n - 5 ? 1 : 2 : bytes[99] → int: 2
(n) - 1 → int: 4
(n)*2 → int: 10
p[1] → short: 770
*(2 + p) → short: 1284
&p[3] - p → long: 3
p != NULL → bool: true
bytes[2]@3 → uchar[3]: {2, 3, 4}
*bytes@2@2 → uchar[2][2]: {{0, 1}, {2, 3}}
bytes[55]@2 → uchar[2]: {55, <uninitialised>}
p[31]@2 → short[2]: {<uninitialised>, <unreadable>}
ref + 1 → int: 8
&ref → uchar *: 0x107
flags → Flags: {low = -1, across = 4, inherited = 2}
((struct Flags *)p)->inherited → uchar: 2
sizeof(Flags) + sizeof(float3) + sizeof bytes → ulong: 84
v.odd → uchar4: {1, 3, 5, 7}
v.s70 + v.xy → int2: {7, 1}
gone->low → int: <optimised out>
gone[2] → Flags: <optimised out>
gone->low + 1 → the value has been optimised out
bytes[60] + 1 → the value is uninitialised
&flags.low → the value is not in memory, so it has no address
&n → the value is not in memory, so it has no address
n@2 → what is left of @ must be in memory, as in *p@8 or a[0]@8
*p@-1 → an array cannot have -1 elements
v[8] → index 8 is outside uchar8
v.s8 → uchar8 has no component s8
v.xy + v.lo → uchar2 and uchar4 differ in length
n[0] → a value of type int has no elements
n.x → a value of type int has no members
flags + 1 → a value of type Flags is not a number
p * 2 → * does not apply to short * and int
*(void *)p → a void * points at nothing with a size; cast it, as in *(int *)p
(Flag *)p → unknown type "Flag"
1.5 % 2 → % needs integers
1 << 32 → a shift of int by 32 is undefined
99999999999999999999 → 99999999999999999999 is not a number that fits in 64 bits
1 2 → the expression has "2" where it needs an operator
p-> → the expression ends where it needs the name of a member
n; → the expression cannot be read from ";" on
`) {
		text, want, _ := strings.Cut(strings.TrimSpace(line), " → ")
		assert.Equal(t, want, show(text), text)
	}
	assert.Contains(t, show(strings.Repeat("(", 5000)), "over the limit")
}

// drawSum returns an expression of ints with the fewest brackets that C needs, its precedence and its value.
func drawSum(t *rapid.T, depth int) (text string, level int, value int32) {
	const tightest = 9
	if depth == 0 || rapid.Bool().Draw(t, "leaf") {
		value = rapid.Int32Range(-1<<31+1, 1<<31-1).Draw(t, "number")
		return fmt.Sprint(value), tightest, value
	}
	ops := []struct {
		text  string
		level int
		apply func(x, y int32) int32
	}{
		{"|", 1, func(x, y int32) int32 { return x | y }},
		{"^", 2, func(x, y int32) int32 { return x ^ y }},
		{"&", 3, func(x, y int32) int32 { return x & y }},
		{"+", 4, func(x, y int32) int32 { return x + y }},
		{"-", 4, func(x, y int32) int32 { return x - y }},
		{"*", 5, func(x, y int32) int32 { return x * y }},
	}
	op := ops[rapid.IntRange(0, len(ops)-1).Draw(t, "operator")]
	operand := func(least int) (string, int32) {
		text, level, value := drawSum(t, depth-1)
		if level < least {
			text = "(" + text + ")"
		}
		return text, value
	}
	left, x := operand(op.level)
	right, y := operand(op.level + 1)
	return left + " " + op.text + " " + right, op.level, op.apply(x, y)
}

func TestArithmeticHasThePrecedenceOfC(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		text, _, value := drawSum(t, 5)
		require.Equal(t, fmt.Sprint("int: ", value), show(text), text)
	})
}

func FuzzExpressions(f *testing.F) {
	for _, seed := range []string{"(Flags *)p + 1", "v.s01 * 2.5f", "sizeof(int) ? *p@3 : gone->low", "fabs('a')", "&ref - bytes", "*(float4 *)p"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		assert.Equal(t, show(text), show(" "+text+"\r\n"))
	})
}
