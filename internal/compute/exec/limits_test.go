package exec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
)

func TestLaunchesHaveALimit(t *testing.T) {
	const limit = 1 << 33
	d := build(t, fixture(t, "program"))
	// The kernel stops at its sixth work-item, which shows that it ran.
	assert.Equal(t, map[finding.Kind]bool{finding.Panic: true}, kinds(d.run("asserts", d.linear(limit, 8))))
	out := d.run("asserts", d.linear(limit+8, 8))
	require.Len(t, out.Findings, 1)
	assert.Equal(t, finding.Unsupported, out.Findings[0].Kind)
	assert.Contains(t, out.Findings[0].Message, "limit of 8589934592 work-items")
}

// Work-items that run together share a step, eight at a time, and each batch has the whole budget.
func TestStepBudgetFromBothSides(t *testing.T) {
	d := build(t, fixture(t, "bench"))
	for _, shape := range [][2]uint64{{1, 1}, {256, 256}, {1024, 256}} {
		const laps = 2000
		for budgetPerLap, hangs := range map[uint64]bool{3: true, 40: false} {
			l := d.linear(shape[0], shape[1], pointer(d.buffer(4096, make([]byte, 4096))))
			l.StepBudget = laps * budgetPerLap * max(1, shape[1]/8)
			out := d.run("walk", l)
			assert.Equal(t, hangs, out.Failed, "%v with %d", shape, l.StepBudget)
			assert.Equal(t, hangs, kinds(out)[finding.Hang])
		}
	}
}
