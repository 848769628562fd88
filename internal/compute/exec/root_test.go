package exec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

//go:generate go run ../clc/spv testdata/root.cl

// cooperative returns a launch of a kernel of testdata/root.cl, and its data.
func (d device) cooperative(groups, groupSize uint64, mistake uint32) (*launch.Launch, memory.View) {
	data := d.buffer(4*groups*groupSize, make([]byte, 4*groups*groupSize))
	l := d.linear(groups*groupSize, groupSize, pointer(data), value(encode(d.t, mistake)))
	l.Cooperative = true
	return l, data
}

func TestARootBarrierOrdersAllWorkGroups(t *testing.T) {
	d := build(t, fixture(t, "root"))
	for _, size := range [][2]uint64{{1, 4}, {2, 1}, {5, 12}, {300, 64}} {
		for seed := range uint64(2) {
			l, data := d.cooperative(size[0], size[1], 0)
			// That is enough for each group, and far too little for all together.
			l.StepBudget = 1 << 16
			if seed > 0 {
				l.Shuffle(seed)
			}
			require.Empty(t, d.run("rotate_all", l).Findings, size)
			for i, got := range decode[uint32](t, data) {
				require.EqualValues(t, (uint64(i)+3*size[1])%l.Items(), got, size)
			}
		}
	}
}

func TestMisuseOfRootBarriersIsFound(t *testing.T) {
	d := build(t, fixture(t, "root"))
	for name, c := range map[string]struct {
		mistake uint32
		change  func(*launch.Launch)
		kind    finding.Kind
		text    string
	}{
		"no barrier before the write": {mistake: 1, kind: finding.DataRace, text: "no barrier across work-groups orders"},
		"no fence":                    {mistake: 2, kind: finding.DataRace, text: "no barrier across work-groups orders"},
		"one group leaves":            {mistake: 3, kind: finding.BarrierDivergence, text: "1 of the 4 work-groups ended"},
		"two barriers":                {mistake: 4, kind: finding.BarrierDivergence, text: "different barriers"},
		"endless":                     {5, func(l *launch.Launch) { l.StepBudget = 1 << 14 }, finding.Hang, "budget"},
		"not cooperative":             {0, func(l *launch.Launch) { l.Cooperative = false }, finding.BarrierDivergence, "needs a cooperative launch"},
		"the device is full":          {0, func(l *launch.Launch) { l.Resident = 3 }, finding.Hang, "holds only 3 of the 4"},
	} {
		l, _ := d.cooperative(4, 8, c.mistake)
		if c.change != nil {
			c.change(l)
		}
		out := d.run("rotate_all", l)
		require.Equal(t, map[finding.Kind]bool{c.kind: true}, kinds(out), name)
		assert.ErrorContains(t, out.Findings[0], c.text, name)
	}
}

func TestAccessesBeforeARootBarrierHideNoRaceAfterIt(t *testing.T) {
	d := build(t, fixture(t, "root"))
	for groups := range uint64(4) {
		l, _ := d.cooperative(groups+2, 1, 0)
		assert.Equal(t, map[finding.Kind]bool{finding.DataRace: true}, kinds(d.run("overwrite", l)), groups)
	}
	for _, size := range []uint64{1, 2, 16} {
		for atomically := range uint32(2) {
			l, _ := d.cooperative(3, size, atomically)
			assert.Equal(t, map[finding.Kind]bool{finding.DataRace: true}, kinds(d.run("overwrite_later", l)), "%d, %d", size, atomically)
		}
	}
}
