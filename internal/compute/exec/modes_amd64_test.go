package exec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/compute/ieee"
)

func TestKernelsIgnoreTheProgramsFloatingPointModes(t *testing.T) {
	const flushesAndRoundsDown = ieee.Default | 0xA040
	d := build(t, fixture(t, "program"))
	x := d.buffer(8, encode(t, []uint32{0x00800000, 3}))
	previous := ieee.Enter(flushesAndRoundsDown)
	out := d.run("shrink", d.linear(2, 2, pointer(x)))
	afterwards := ieee.Enter(ieee.Default)
	ieee.Leave(afterwards)
	ieee.Leave(previous)
	assert.Empty(t, out.Findings)
	assert.Equal(t, []uint32{0x00400000, 2}, decode[uint32](t, x))
	const exceptionFlags = 0x3F // Any arithmetic on the thread may raise these.
	assert.Equal(t, flushesAndRoundsDown, afterwards&^exceptionFlags)
}
