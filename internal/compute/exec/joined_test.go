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
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

func scrambled(n uint64) []uint32 {
	words := make([]uint32, n)
	for i := range words {
		words[i] = uint32(i+1) * 2654435761 >> 8
	}
	return words
}

// runJoined runs a kernel of testdata/joined.cl. It returns its memory afterwards, and how many of
// its work-groups shared a batch.
func runJoined(d device, name string, size uint64, wide bool) (out launch.Outcome, contents []uint32, together int) {
	const groups = 33 // The last batch has one.
	bytes := 4 * groups * size
	first, second := d.buffer(bytes, encode(d.t, scrambled(groups*size))), d.buffer(bytes, make([]byte, bytes))
	l := d.linear(groups*size, size, pointer(first), pointer(second), launch.Arg{Kind: launch.Local, Size: 4 * size})
	l.StepBudget = 1 << 16
	if wide {
		together = exec.Widen(d.Kernel(name), l)
	}
	out = d.run(name, l)
	return out, append(decode[uint32](d.t, first), decode[uint32](d.t, second)...), together
}

func ranges(out launch.Outcome) (all [][]memory.Range) {
	for _, f := range out.Footprint {
		all = append(all, slices.Collect(f.Read.Ranges()), slices.Collect(f.Written.Ranges()))
	}
	return all
}

func TestJoiningWorkGroupsChangesNothing(t *testing.T) {
	source, err := os.ReadFile("testdata/joined.cl")
	require.NoError(t, err)
	module := fixture(t, "joined")
	cases := regexp.MustCompile(`// (joined|alone): (\S+)\s+KERNEL\((\w+)\)`).FindAllStringSubmatch(string(source), -1)
	require.Len(t, cases, len(module.Kernels))
	for _, c := range cases {
		joined, kind, name := c[1] == "joined", c[2], c[3]
		for size, tiering := range map[uint64]ir.Tiering{2: ir.Never, 13: ir.AtOnce, 16: ir.Never, 64: ir.AtOnce} {
			t.Run(fmt.Sprint(name, "/", size), func(t *testing.T) {
				want, wantContents, _ := runJoined(build(t, module), name, size, false)
				d := build(t, module)
				d.Debug.MachineCode = tiering
				got, contents, together := runJoined(d, name, size, true)
				assert.Equal(t, joined, together > 1)
				if name == "barrier_between_groups" { // Its two accesses come in the other order.
					assert.ErrorContains(t, got.Findings[0], "in two work-groups")
				} else {
					assert.Equal(t, fmt.Sprint(want.Findings), fmt.Sprint(got.Findings))
				}
				if kind != "clean" {
					assert.Equal(t, map[finding.Kind]bool{finding.Kind(kind): true}, kinds(got))
					return
				}
				assert.Empty(t, got.Findings)
				assert.Equal(t, wantContents, contents)
				assert.Equal(t, ranges(want), ranges(got))
			})
		}
	}
}
