package kernel_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/kernel"
)

// waitBelow calls a barrier from so many calls further down.
func waitBelow(it *kernel.Item, calls int) {
	if calls == 0 {
		it.Barrier()
		return
	}
	waitBelow(it, calls-1)
}

func TestWhichCallsAreOneBarrier(t *testing.T) {
	const deep = 100
	for name, c := range map[string]struct {
		diverges bool
		body     func(it *kernel.Item, id int)
	}{
		"one helper from two places": {true, func(it *kernel.Item, id int) {
			if id == 0 {
				waitBelow(it, 0)
				return
			}
			waitBelow(it, 0)
		}},
		"a deep helper from two places": {true, func(it *kernel.Item, id int) {
			if id == 0 {
				waitBelow(it, deep)
				return
			}
			waitBelow(it, deep)
		}},
		"a deep helper from one place": {false, func(it *kernel.Item, _ int) { waitBelow(it, deep) }},
		"two depths of recursion":      {true, func(it *kernel.Item, id int) { waitBelow(it, deep+id) }},
		"two kinds at one place": {true, func(it *kernel.Item, id int) {
			[]func(){it.Barrier, it.LocalBarrier}[id]()
		}},
		"more iterations": {true, func(it *kernel.Item, id int) {
			for range 2 + id {
				it.Barrier()
			}
		}},
		"loops of two lengths before it": {false, func(it *kernel.Item, id int) {
			for range 2 + id {
				it.Fence(kernel.Release)
			}
			it.Barrier()
		}},
	} {
		out := run(linear(2, 2), func(it *kernel.Item, _ struct{}) { c.body(it, it.LocalID(0)) })
		var want []finding.Kind
		if c.diverges {
			want = append(want, finding.BarrierDivergence)
		}
		assert.Equal(t, want, slices.Compact(kinds(out)), name)
	}
}
