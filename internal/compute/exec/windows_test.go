package exec_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/device/launch"
)

func TestWindowsChangeNothing(t *testing.T) {
	source, err := os.ReadFile("testdata/alone.cl")
	require.NoError(t, err)
	module, words := fixture(t, "alone"), encode(t, scrambled(1<<18))
	run := func(name string, tiering ir.Tiering) (launch.Outcome, []uint32) {
		d, items := build(t, module), uint64(1)
		d.Debug.MachineCode = tiering
		if name == "lanes_in_turn" {
			items = 3
		}
		// The second launch finds the machine of the first, whose windows must not lead to the old memory.
		var out launch.Outcome
		var contents []uint32
		for range 2 {
			first, second := d.buffer(uint64(len(words)), words), d.buffer(1024, nil)
			out = d.run(name, d.linear(items, items, pointer(first), pointer(second), value(encode(t, uint32(200)))))
			contents = slices.Concat(contents, decode[uint32](t, first), decode[uint32](t, second))
		}
		return out, contents
	}
	cases := regexp.MustCompile(`// expect: (\S+)\s+KERNEL\((\w+)\)`).FindAllStringSubmatch(string(source), -1)
	require.Len(t, cases, len(module.Kernels))
	for _, c := range cases {
		kind, name := c[1], c[2]
		want, wantContents := run(name, ir.Never)
		got, contents := run(name, ir.AtOnce)
		assert.Equal(t, kind == "clean", len(got.Findings) == 0, name)
		assert.Equal(t, kind != "clean", kinds(got)[finding.Kind(kind)], name)
		assert.Equal(t, fmt.Sprint(want.Findings, want.Work), fmt.Sprint(got.Findings, got.Work), name)
		assert.Equal(t, ranges(want), ranges(got), name)
		assert.True(t, slices.Equal(wantContents, contents), name)
	}
}
