package exec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/jit"
)

func TestOnlyAKernelThatRunsLongGetsMachineCode(t *testing.T) {
	run := func(tiering ir.Tiering, items uint64) (ids []uint64, work uint64, compiled bool) {
		d := build(t, fixture(t, "program"))
		d.Debug.MachineCode = tiering
		result := d.buffer(8*items, nil)
		l := d.linear(items, 50, pointer(result))
		out := d.run("ids", l)
		require.Empty(t, out.Findings)
		return decode[uint64](t, result), out.Work, exec.HasMachineCode(d.Kernel("ids"), l)
	}
	_, _, compiled := run(ir.WhenHot, 500)
	assert.False(t, compiled)
	_, _, compiled = run(ir.AtOnce, 500)
	assert.Equal(t, jit.Available(), compiled)

	// The machine code takes over in the middle of this launch.
	ids, work, compiled := run(ir.WhenHot, 50_000)
	assert.Equal(t, jit.Available(), compiled)
	wantIDs, wantWork, compiled := run(ir.Never, 50_000)
	assert.False(t, compiled)
	assert.Equal(t, wantIDs, ids)
	assert.Equal(t, wantWork, work)
}
