package exec_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/coverage"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/tally"
)

func TestCountingChangesNoOutcome(t *testing.T) {
	for _, name := range []string{"verdicts", "ordering", "ordering_optimised", "undefined"} {
		module := fixture(t, name)
		for _, k := range module.Kernels {
			plain, counted := build(t, module.Only(k)), build(t, module.Only(k))
			counted.CountIn(new(tally.Book))
			want, got := plain.run(k.Name, plain.verdictLaunch()), counted.run(k.Name, counted.verdictLaunch())
			assert.Equal(t, fmt.Sprint(want.Findings, want.Work), fmt.Sprint(got.Findings, got.Work), "%s/%s", name, k.Name)
		}
	}
}

// The unoptimised kernel keeps every variable in memory and runs one work-group at a time, so it
// finds at run time what the optimised one infers.
func TestCountsAreThoseOfTheModuleHoweverItRuns(t *testing.T) {
	compared := 0
	for _, name := range []string{"verdicts", "verdicts_optimised", "arithmetic", "legacy"} {
		module := fixture(t, name)
		for _, k := range module.Kernels {
			for _, size := range [][2]uint64{{32, 16}, {30, 10}, {1, 1}} {
				count := func(debug ir.Debug) (_ *coverage.Profile, clean bool) {
					d, book := build(t, module.Only(k)), new(tally.Book)
					d.Debug = debug
					d.CountIn(book)
					l := d.verdictLaunch()
					l.GlobalSize[0], l.LocalSize[0] = size[0], size[1]
					clean = len(d.run(k.Name, l).Findings) == 0
					return book.Profile(), clean
				}
				want, clean := count(ir.Debug{Unoptimized: true, MachineCode: ir.Never})
				if !clean {
					continue
				}
				compared++
				interpreted, _ := count(ir.Debug{MachineCode: ir.Never})
				compiled, _ := count(ir.Debug{MachineCode: ir.AtOnce})
				require.Equal(t, interpreted, compiled, "%s/%s with %d work-items", name, k.Name, size[0])
				require.Equal(t, want.Files, compiled.Files, "%s/%s with %d work-items", name, k.Name, size[0])
				require.Equal(t, withoutWrites(want.Kernels[k.Name].Total), withoutWrites(compiled.Kernels[k.Name].Total), "%s/%s", name, k.Name)
			}
		}
	}
	assert.Greater(t, compared, 100)
}

// withoutWrites leaves out what differs because the unoptimised kernel stores a whole vector to
// change one component.
func withoutWrites(c coverage.Counts) coverage.Counts {
	c.Global.Written, c.Local.Written, c.Private.Written = 0, 0, 0
	return c
}

func TestTheStackOfARecursiveFunctionAddsNoBytes(t *testing.T) {
	module := fixture(t, "calls")
	d, book := build(t, module), new(tally.Book)
	d.CountIn(book)
	l := d.verdictLaunch()
	l.GlobalSize[0], l.LocalSize[0] = 1, 1
	require.Empty(t, d.run("each_work_item_has_its_own_depth", l).Findings)

	// Line 7 is all of fibonacci. The arguments 0 and 6 lead to 26 calls, of which 14 return n at once.
	// Each call reads n to test it, and then once or twice more.
	const line, reads = 7, 26 + 14 + 2*12
	var got coverage.Counts
	for at, counts := range book.Profile().Kernels["each_work_item_has_its_own_depth"].Lines {
		if at.Line == line {
			got = counts
		}
	}
	assert.EqualValues(t, 4*reads, got.Private.Read)
}

func TestCoresChangeNoCounts(t *testing.T) {
	const items = 3000
	count := func(cores int, distance uint32) *coverage.Profile {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		d, book := build(t, fixture(t, "program")), new(tally.Book)
		d.CountIn(book)
		words, copies := d.buffer(4*items, make([]byte, 4*items)), d.buffer(12*items, make([]byte, 12*items))
		l := d.linear(items, 10, pointer(words), pointer(copies), pointer(d.buffer(4*items, nil)), value(encode(t, distance)), value(encode(t, uint32(420))))
		require.Equal(t, cores, exec.Parts(d.Kernel("stir"), l))
		d.run("stir", l)
		return book.Profile()
	}
	// The parts of the second launch race, so it runs again in order.
	for _, distance := range []uint32{0, items - 1} {
		want := count(1, distance)
		assert.EqualValues(t, items, want.Kernels["stir"].WorkItems)
		assert.Equal(t, want, count(3, distance))
	}
}
