package exec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

func TestMemoryThatOnlyAtomicsReach(t *testing.T) {
	const items, size = 16, 8 << 10
	d := build(t, fixture(t, "program"))
	keys, slots := d.buffer(size, make([]byte, size)), d.buffer(size, make([]byte, size))
	out := d.run("claim", d.linear(items, 8, pointer(keys), pointer(slots)))
	require.Empty(t, out.Findings)
	var claimed []memory.Range
	for i := range uint64(items) {
		claimed = append(claimed, memory.Range{Start: 12 * i, End: 12*i + 4})
		assert.EqualValues(t, 2, decode[uint32](t, slots)[3*i])
	}
	assert.Contains(t, out.Footprint, launch.Footprint{
		Block: slots.Block, AtomicWritten: memory.SetOf(claimed...), Atomic: memory.SetOf(append(claimed, memory.Range{Start: 4400, End: 4404})...),
	})

	out = d.run("claim", d.linear(items, 8, pointer(keys), pointer(keys)))
	assert.Equal(t, map[finding.Kind]bool{finding.DataRace: true}, kinds(out), "when the keys are the slots")
}
