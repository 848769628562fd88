//go:build native

package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/spirv"
)

func TestPrintf(t *testing.T) {
	t.Parallel()
	const source = `kernel void k(global int *in) {
  int n = in[0];
  printf("%d|%+6i|%-6d|%06d|%.5d|%u|%#x|%#X|%#o|%c|%%\n", n, n, n, n, n, n, -n, -n, -n, -n);
  printf("%hhd|%hu|%ld|%lx\n", (char)(4 * n), (ushort)n, (long)n << 40, (long)n);
  printf("%f|%.1f|%12.3e|%E|%g|%G|%a\n", n / 8.f, n / 7.f, n * 1e9f, n / 3., n / 4.f, n * 1e20, n / 64.);
  printf("%f|%F|%s|%8s|%.2s|\n", INFINITY, -INFINITY, "one", "two", "three");
  printf("%v4hld|%#v2hhx|%.2v4hlf|%v2lu|%v8hd\n", (int4)(1, 2, 3, n), (uchar2)(250, n), (float4)(n, .5f, 1, 2), (ulong2)(n, 1), (short8)(n));
  bool yes = n < 0;
  printf("%d|%u|%d|%u|%d|%x|%d|%x|%c\n", yes, yes, (char)n, (char)n, (uchar)n, (uchar)n, (short)n, (ushort)n, (char)-n);
  printf("%hhd|%hhu|%hhx|%hd|%hx|%ho|%lu|%lo\n", 5 * n, n, n, 999 * n, n, n, (ulong)n, (ulong)n);
  printf("%v2hhd|%v4hhu|%v16hhx|%v2hu|%v4hd\n", (char2)(n, 1), (uchar4)(n), (uchar16)(n), (ushort2)(n, 1), (short4)(n, 1, 2, 3));
  printf("%5v3hld|%v3hlf|%v3ld|%v2le|%v8hlg\n", (int3)(n, 1, 2), (float3)(n, 1, 2), (long3)(n), (double2)(n, .5), (float8)(n / 4.f));
  in[0] = printf("no arguments\n");
}`
	c := call{"k", 1, []argument{pack(t, []int32{-75})}}
	want := onPoCL(t, source, c)
	for _, level := range []string{"-O0", "-O2"} {
		assert.Equal(t, want, onUrmock(t, compile(t, source, level), c), level)
	}
}

func TestLinkedModulesActAsOneSource(t *testing.T) {
	t.Parallel()
	const (
		header = `
typedef struct { char tag; float4 value; } Item;
extern constant int primes[4];
Item make(int);
int twice(int);
`
		library = `
constant int primes[4] = {2, 3, 5, 7};
Item make(int n) { return (Item){twice(n), (float4)(primes[n % 4], get_global_id(0), n, 0)}; }
`
		user = `
int twice(int n) { return 2 * n; }
kernel void k(global float4 *out) {
  int i = get_global_id(0);
  Item item = make(i + primes[3 - i % 4]);
  out[i] = item.value + item.tag;
}`
	)
	c := call{"k", 16, []argument{{data: make([]byte, 16*16)}}}
	want := onPoCL(t, header+library+user, c)
	for _, levels := range [][2]string{{"-O0", "-O2"}, {"-O2", "-O0"}} {
		linked, err := spirv.Link(compile(t, header+library, levels[0]), compile(t, header+user, levels[1]))
		require.NoError(t, err)
		assert.Equal(t, want, onUrmock(t, linked, c), levels)
	}
}
