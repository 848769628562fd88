package check_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/compute/check"
)

// The model keeps the set of writes that each work-item, and one atomic word, knows of.
func TestMeetingsOrderTheirMembersOnly(t *testing.T) {
	const groups, lanes, subGroupSize, words, steps = 2, 7, 4, 3, 50
	rapid.Check(t, func(t *rapid.T) {
		r := newOrderedRig(t, groups, lanes, 4*(1+words), true)
		r.launch.SubGroupSize = subGroupSize
		var lastWrite [words]int
		released, serial := map[int]bool{}, 0
		for group := range uint64(groups) {
			r.Group.Start(&r.Checker, group, lanes)
			var known [lanes]map[int]bool
			for lane := range known {
				known[lane] = map[int]bool{0: true}
			}
			for range steps {
				lane := rapid.IntRange(0, lanes-1).Draw(t, "lane")
				switch word := rapid.Uint64Range(0, 3*words).Draw(t, "word"); {
				case word < words:
					racy := !known[lane][lastWrite[word]]
					if racy && rapid.IntRange(0, 10).Draw(t, "avoid") < 10 {
						continue
					}
					serial++
					r.do(access{kind: check.Write, lane: lane, offset: 4 * (1 + word), size: 4}, serial, route(serial%3))
					require.Equal(t, racy, len(r.out.Findings) > 0)
					if racy {
						return
					}
					lastWrite[word], known[lane][serial] = serial, true
				case word <= words+1:
					r.increment(r.object, lane, 0)
					maps.Copy(known[lane], released)
					maps.Copy(released, known[lane])
				default:
					first := lane - lane%subGroupSize
					member := rapid.IntRange(first, min(first+subGroupSize, lanes)-1)
					members := rapid.SliceOfNDistinct(member, 1, 3, rapid.ID).Draw(t, "members")
					slices.Sort(members)
					r.Meet(members)
					pool(known[:], members)
				}
			}
		}
	})
}

// pool gives each member all that any of them knows.
func pool(known []map[int]bool, members []int) {
	all := map[int]bool{}
	for _, m := range members {
		maps.Copy(all, known[m])
	}
	for _, m := range members {
		known[m] = maps.Clone(all)
	}
}
