package kernel_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/kernel"
)

func TestOnlyTheLastTicketMayResetItsCounter(t *testing.T) {
	const items = 4
	for resetter, want := range map[int32][]finding.Kind{items - 1: nil, items - 2: {finding.DataRace}} {
		l := linear(items, 1)
		zeros(t, l, 1)
		out := run(l, func(it *kernel.Item, a one) {
			it.Fence(kernel.Release)
			if kernel.AtomicAt(a.X, 0, kernel.Relaxed).Add(1) == resetter {
				a.X.Store(0, 0)
			}
		})
		assert.Equal(t, want, kinds(out), resetter)
	}
}

func TestComingLastByChanceOrdersNothing(t *testing.T) {
	const items = 4
	l := linear(items, 1)
	zeros(t, l, 2)
	out := run(l, func(it *kernel.Item, a one) {
		kernel.AtomicAt(a.X, 0, kernel.Relaxed).Add(1)
		if it.GlobalID(0) == items-1 {
			a.X.Store(1, a.X.Load(0))
		}
	})
	assert.Equal(t, []finding.Kind{finding.DataRace}, kinds(out))
}
