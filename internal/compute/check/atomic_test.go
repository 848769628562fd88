package check_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/device/memory"
)

func (r *rig) increment(o *check.Object, lane int, offset uint64) {
	r.Atomic(check.Access{Lane: lane, Object: o, Address: o.Base + offset},
		&check.Atomic{Size: 4, Order: check.AcquireRelease, Update: func(_ int, old uint64) (uint64, bool) { return old + 1, true }})
}

// The model keeps, for each work-item and each atomic word, the set of writes that it knows of.
func TestAtomicsOrderAsSetsOfWritesWould(t *testing.T) {
	const groups, lanes, flags, words = 4, 4, 3, 6
	rapid.Check(t, func(t *rapid.T) {
		r := newOrderedRig(t, groups, lanes, 4*(flags+words), true)
		var known [lanes]map[int]bool
		var released [flags]map[int]bool
		var lastWrite [words]int
		for i := range released {
			released[i] = map[int]bool{}
		}
		for serial := 1; serial <= groups*60; serial++ {
			if serial%60 == 1 {
				r.Group.Start(&r.Checker, uint64(serial/60), lanes)
				for i := range known {
					known[i] = map[int]bool{0: true}
				}
			}
			lane := rapid.IntRange(0, lanes-1).Draw(t, "lane")
			switch roll := rapid.Uint64Range(0, 30).Draw(t, "roll"); {
			case roll < words:
				racy := !known[lane][lastWrite[roll]]
				if racy && rapid.IntRange(0, 20).Draw(t, "avoid") < 20 {
					continue
				}
				r.do(access{kind: check.Write, lane: lane, offset: 4 * (flags + roll), size: 4}, serial, route(serial%3))
				require.Equal(t, racy, len(r.out.Findings) > 0)
				if racy {
					return
				}
				lastWrite[roll], known[lane][serial] = serial, true
			case roll == words:
				r.SubGroupBarrier(lane/2, check.GlobalFence, check.ScopeSubGroup)
				maps.Copy(known[lane], known[lane^1])
				maps.Copy(known[lane^1], known[lane])
			case roll == words+1:
				r.Barrier(check.GlobalFence, check.ScopeWorkGroup)
				for i := range 2 * lanes {
					maps.Copy(known[(i+1)%lanes], known[i%lanes])
				}
			default:
				r.increment(r.object, lane, 4*(roll%flags))
				maps.Copy(known[lane], released[roll%flags])
				maps.Copy(released[roll%flags], known[lane])
			}
		}
	})
}

func TestLocalAtomicsOrderNoOtherGroup(t *testing.T) {
	r := newOrderedRig(t, 2, 2, 4, true)
	flag := r.Declare(check.Local, 4, memory.Label("flag"))
	for group := range 2 {
		r.Group.Start(&r.Checker, uint64(group), 2)
		r.increment(r.Variable(flag), 0, 0)
		r.do(access{kind: check.Write, size: 4}, group, longWay)
		r.increment(r.Variable(flag), 0, 0)
	}
	require.Len(t, r.out.Findings, 1)
	assert.Equal(t, finding.DataRace, r.out.Findings[0].Kind)
}

func TestRecordsOfOrderHaveALimit(t *testing.T) {
	const limit = 5000
	r := newOrderedRig(t, 1, 2, 8, true)
	r.LimitReleases(limit)
	r.Group.Start(&r.Checker, 0, 2)
	for range limit - 1 {
		r.increment(r.object, 0, 0)
	}
	require.Empty(t, r.out.Findings)
	for lane := range 2 { // correctly ordered, which can no longer be told
		r.increment(r.object, lane, 0)
		r.do(access{kind: check.Write, lane: lane, offset: 4, size: 4}, lane, longWay)
		r.increment(r.object, lane, 0)
	}
	require.Len(t, r.out.Findings, 1)
	assert.Equal(t, finding.Unsupported, r.out.Findings[0].Kind)
	assert.Contains(t, r.out.Findings[0].Message, "limit of 5000 records")
}
