//go:build native

package conformance

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/clc"
	"github.com/urmock/urmock/internal/compute/spirv"
)

var (
	firstSeed = flag.Uint64("first-seed", 0, "the first seed for random kernels")
	seedCount = flag.Uint64("seeds", 4, "how many programs of random kernels to try")
)

// In a random kernel, u0 to u2 are the same throughout a work-group, and the rest
// differ. Nothing in it is undefined, and all its arithmetic is exact.
const (
	randomHeader = `#pragma OPENCL FP_CONTRACT OFF
#ifdef POCL // which crashes on a jump into a loop
#define GOTO 0
#else
#define GOTO 1
#endif
typedef struct { uchar small; uint pair[2]; ulong wide; } Record;
static uint helper(Record r, uint *p, uint x) {
  for (uint i = 0; i < (x & 3); i++) {
    r.pair[i & 1] += *p;
    if (r.pair[0] % 5 == 0) return r.small + i;
    *p ^= r.wide >> 7;
  }
  return r.pair[1];
}
`
	randomKernel = `
__attribute__((reqd_work_group_size(%[2]d, 1, 1)))
kernel void %[1]s(global const uint *in, global uint *out) {
  local uint shared[%[2]d], total;
  uint g = get_global_id(0), l = get_local_id(0), n = get_local_size(0);
  uint u0 = in[0], u1 = %[3]s, u2 = 3, v0 = in[g], v1 = g, v2 = u0, v3 = 0;
  uint a[4] = {1, v0, u0, l};
  Record r = {g, {v0, 7}, -5};
  uint4 q = (uint4)(v0, u0, 2, l);
  float f = g;
  global uint *mine = out + 8 * g;
%[4]s
  mine[0] = v0, mine[1] = v1, mine[2] = v2 ^ v3, mine[3] = u0 + u1 + u2;
  mine[4] = a[0] + a[1] * 3 + a[2] * 5 + a[3] * 7, mine[5] = r.small + r.pair[0] + r.pair[1] + r.wide %% 1001;
  mine[6] = (q.x ^ q.y) + (q.z ^ q.w) + as_uint(f);
}
`
)

// Templates have holes: $ for a value, ? for a condition, @ for a
// variable, { } with a dot between for statements, and I for a new loop counter.
var (
	uniformLeaves = strings.Split(`u0;u1;u2;1u;5u;0x80000000u;in[u2 % 8]`, ";")
	varyingLeaves = strings.Split(`v0;v1;v2;v3;g;l;r.small;r.pair[1];q.y;mine[7];a[2]`, ";")
	operators     = strings.Split(`($ + $);($ - $);($ * $);($ ^ $);($ & $);($ | $);($ >> $);($ << $);($ / ($ | 1));($ % ($ | 1));`+
		`(uint)((int)$ >> $);(uint)((int)$ / (int)($ % 9 + 1));(uint)((int)$ % 7);(uint)(char)$;(uint)(ushort)$;(uint)((ulong)$ * $ >> 20);`+
		`(uint)((long)(int)$ >> 33);(? ? $ : $);min((uint)$, (uint)$);(uint)max((int)$, (int)$);in[$ % 64];popcount((uint)$)`, ";")
	conditions = strings.Split(`($ < $);((int)$ >= (int)$);($ % 3 == 0);($ & 4);($ & 2 && $ % 3);(!($ & 1) || $ > $)`, ";")
	actions    = strings.Split(`@ = $;|@ += $;|@ = $;|a[$ % 4] = $;|@ = a[$ % 4];|r.pair[$ & 1] = $;|r.small = $;|r.wide += (ulong)$ << 9;|`+
		`q = q.yzwx + (uint4)($);|q.zx = (uint2)($, $);|q = select(q, ~q, q > (uint4)($));|@ = as_uchar16(q).s5 + as_ulong2(q).y;|`+
		`f = f * 0.5f + (int)($ % 100);|@ = f < 20 ? $ : (uint)f;|v3 = helper(r, &v2, $);|mine[7] += $;|{ uint t = v0; v0 = v1, v1 = t; }`, "|")
	controls = strings.Split(`if ? {.}|if ? {.} else {.}|for (uint I = 0, end = $ % 5; I < end; I++) {.}|`+
		`for (uint I = 0; I < 4; I++) { @ += I; {.} }|{ uint I = 0; do {.} while (++I < 3 && ?); }|`+
		`switch ($ % 5 * 0x33333333u) { case 0: {.} case 0x99999999: {.} break; case 0x33333333: break; default: {.} }|`+
		`{ uint I = 0; for (; I < 9; I++) { if ? break; {.} } @ += I; }`, "|")
	tangle   = `{ uint I = 0, Iskip = !!?; if (GOTO && Iskip) goto Ib; Ia: if (GOTO + I + !Iskip) @ ^= $; Ib: {.} if (++I < 3) goto Ia; }`
	jumps    = []string{`if ? break;`, `if ? continue;`}
	together = []string{
		`shared[l] = $; barrier(CLK_LOCAL_MEM_FENCE); @ = shared[$ % n]; barrier(CLK_LOCAL_MEM_FENCE);`,
		`if (l == 0) total = 0; barrier(CLK_LOCAL_MEM_FENCE); if ? atomic_add(&total, $); barrier(CLK_LOCAL_MEM_FENCE);
		 u1 = total; barrier(CLK_LOCAL_MEM_FENCE);`,
	}
)

type generator struct {
	*rand.Rand
	counters          int
	barriers, tangled bool
}

// context says where in a kernel a hole is.
type context struct {
	depth               int
	uniform, top, loops bool
}

func (g *generator) pick(from []string) string { return from[g.IntN(len(from))] }

func (g *generator) expand(template string, c context) string {
	g.counters++
	counter, inner := fmt.Sprint("i", g.counters), context{depth: c.depth + 1, uniform: c.uniform, loops: c.loops}
	inner.loops = c.loops || strings.Contains(template, "for (") || strings.Contains(template, " do ")
	var out strings.Builder
	for i, letter := range template {
		switch {
		case letter == '$':
			out.WriteString(g.value(c))
		case letter == '?' && !strings.HasPrefix(template[i:], "? $"):
			out.WriteString(g.expand(g.pick(conditions), context{depth: max(c.depth, 3), uniform: c.uniform || g.IntN(3) == 0}))
		case letter == '@':
			fmt.Fprint(&out, "v", g.IntN(4))
		case letter == 'I':
			out.WriteString(counter)
		case strings.HasPrefix(template[i:], ".}"):
			out.WriteString(g.statements(1+g.IntN(3), inner))
		default:
			out.WriteRune(letter)
		}
	}
	return out.String()
}

func (g *generator) value(c context) string {
	c.uniform = c.uniform || g.IntN(5) == 0
	c.depth++
	switch {
	case c.depth < 5 && g.IntN(2) == 0:
		return g.expand(g.pick(operators), c)
	case c.uniform:
		return g.pick(uniformLeaves)
	}
	return g.pick(varyingLeaves)
}

func (g *generator) statements(n int, c context) (text string) {
	for range n {
		switch roll := g.IntN(10); {
		case c.top && roll == 0:
			text += fmt.Sprintf("u%d = %s;", g.IntN(3), g.value(context{uniform: true}))
		case c.top && roll == 1 && g.barriers:
			text += g.expand(g.pick(together), c)
		case c.top && roll == 2 && c.depth == 0:
			text += "for (uint lap = 0; lap < 2; lap++) {" + g.statements(4, context{depth: 1, top: true}) + "}"
		case c.loops && roll < 2:
			text += g.expand(g.pick(jumps), c)
		case c.depth < 3 && roll < 6:
			text += g.expand(g.pick(controls), c)
		case roll == 6 && g.tangled && c.depth < 2:
			text += g.expand(tangle, c)
		default:
			text += g.expand(g.pick(actions), c)
		}
		text += "\n"
	}
	return text
}

func TestRandomKernels(t *testing.T) {
	t.Parallel()
	const kernels, items = 12, 420
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
			in := make([]uint32, items)
			for i := range in {
				in[i] = g.Uint32() >> g.IntN(32)
			}
			var sources []string
			var calls []call
			for k := range kernels {
				name, size := fmt.Sprint("k", k), []int{1, 4, 70, 140}[k%4]
				g.barriers, g.tangled = k%3 == 0, k%5 == 4
				group := g.pick([]string{"get_group_id(0)", "9"})
				sources = append(sources, fmt.Sprintf(randomKernel, name, size, group, g.statements(8, context{top: true})))
				calls = append(calls, call{name, max(1, items*min(k, 1)), []argument{pack(t, in), {data: make([]byte, 32*items)}}})
			}
			source := randomHeader + strings.Join(sources, "")
			want, plain := onPoCL(t, source, calls...), onUrmock(t, compile(t, source, "-w"), calls...)
			translated := 0
			for k, c := range calls {
				assert.True(t, bytes.Equal(want.output(k), plain.output(k)), "-O0:%s", sources[k])
				if module := optimise(t, randomHeader+sources[k]); module != nil {
					assert.True(t, bytes.Equal(want.output(k), onUrmock(t, module, c).output(0)), "-O2:%s", sources[k])
					translated++
				}
			}
			assert.GreaterOrEqual(t, translated, kernels/4)
		})
	}
}

// optimise returns nil if llvm-spirv gives up, as version 15 does on LLVM's freeze.
func optimise(t *testing.T, source string) *spirv.Module {
	compiler, err := clc.Find()
	require.NoError(t, err)
	data, err := compiler.Compile(t.Context(), clc.Source{Path: "k.cl", Text: []byte(source), Options: []string{"-O2", "-w"}})
	if refusal, ok := errors.AsType[*clc.BuildError](err); ok && strings.Contains(refusal.Tool, "llvm-spirv") {
		return nil
	}
	require.NoError(t, err)
	module, err := spirv.Parse(data)
	require.NoError(t, err)
	return module
}
