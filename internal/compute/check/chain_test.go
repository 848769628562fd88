package check_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/check"
)

// chainRig is a launch of n groups of two work-items, with n flags and n words of data.
type chainRig struct {
	*rig
	n      int
	random *rand.Rand
}

func (r chainRig) atomic(flag int, order check.Order, updates bool) {
	op := &check.Atomic{Size: 4, Order: order}
	if updates {
		op.Update = func(_ int, old uint64) (uint64, bool) { return old + 1, true }
	}
	r.Atomic(check.Access{Object: r.object, Address: r.object.Base + 4*uint64(flag)}, op)
}

func (r chainRig) await(flag int)  { r.atomic(flag, check.Acquire, false) }
func (r chainRig) signal(flag int) { r.atomic(flag, check.Release, true) }
func (r chainRig) lock(flag int)   { r.atomic(flag, check.Acquire, true) }

func (r chainRig) data(kind check.Kind, lane, word int) {
	r.do(access{kind: kind, lane: lane, offset: 4 * uint64(r.n+word), size: 4}, word, longWay)
}

// chains are race-free work-groups that read what was published many links back.
var chains = map[string]func(r chainRig, group int){
	"flag to flag": func(r chainRig, group int) {
		r.await(max(group-1, 0))
		r.data(check.Read, 0, group/2)
		r.data(check.Write, 0, group)
		r.signal(group)
	},
	"interleaved chains": func(r chainRig, group int) {
		if group >= 7 {
			r.await(group - 7)
		}
		r.data(check.Read, 0, group-group/14*7)
		r.data(check.Write, 0, group)
		r.signal(group)
	},
	"decoupled look-back": func(r chainRig, group int) {
		r.data(check.Write, 1, group)
		r.Barrier(check.GlobalFence, check.ScopeWorkGroup)
		r.signal(group)
		for back := range min(group, 1+r.random.IntN(4)) {
			r.await(group - 1 - back)
		}
		r.signal(group)
		r.Barrier(check.GlobalFence, check.ScopeWorkGroup)
		r.data(check.Read, 1, r.random.IntN(group+1))
	},
	"fences and relaxed flags": func(r chainRig, group int) {
		r.atomic(max(group-1, 0), check.Relaxed, false)
		r.MemoryFence(0, check.Acquire, check.GlobalFence, check.ScopeDevice)
		r.Barrier(check.GlobalFence, check.ScopeWorkGroup)
		r.data(check.Read, 1, group/2)
		r.data(check.Write, 1, group)
		r.Barrier(check.GlobalFence, check.ScopeDevice)
		r.atomic(group, check.Relaxed, true)
	},
	"one lock": func(r chainRig, group int) {
		r.lock(0)
		r.data(check.Read, 0, r.random.IntN(group+1))
		r.data(check.Write, 0, group)
		r.signal(0)
	},
	"many locks": func(r chainRig, group int) {
		const locks = 61
		for _, lock := range []int{r.random.IntN(locks), group % locks, r.random.IntN(locks)} {
			r.lock(lock)
			if lock == group%locks {
				r.data(check.Write, 0, group)
				r.data(check.Read, 0, group-r.random.IntN(group/locks+1)*locks)
			}
			r.signal(lock)
		}
	},
	"wavefront": func(r chainRig, group int) {
		width := int(math.Sqrt(float64(r.n)))
		row, column := group/width, group%width
		if row > 0 {
			r.await(group - width)
		}
		if column > 0 {
			r.await(group - 1)
		}
		r.data(check.Read, 0, row/2*width+column/2)
		r.data(check.Write, 0, group)
		r.signal(group)
	},
	"gather and broadcast": func(r chainRig, group int) {
		half := r.n / 2
		switch {
		case group < half:
			r.data(check.Write, 0, group)
		case group == half:
			for flag := range half {
				r.await(flag)
			}
		default:
			r.await(half)
			r.await(group - 1)
			r.data(check.Read, 0, r.random.IntN(half))
		}
		r.signal(group)
	},
}

func TestLongChainsTakeNearlyLinearWork(t *testing.T) {
	for name, chain := range chains {
		steps := func(n int) uint64 {
			r := chainRig{newOrderedRig(t, uint64(n), 2, 8*uint64(n), true), n, rand.New(rand.NewPCG(1, 2))}
			for group := range n {
				r.Group.Start(&r.Checker, uint64(group), 2)
				chain(r, group)
			}
			require.Empty(t, r.out.Findings, name)
			return r.SlowSteps
		}
		// Sixteen times the groups would take 256 times the steps if each walked its chain.
		small, large := steps(1<<10), steps(1<<14)
		assert.Less(t, large, 32*small, name)
	}
}
