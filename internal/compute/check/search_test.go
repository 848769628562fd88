package check

import (
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/device/launch"
)

// reaches is the plain meaning of a query: it looks at every node that the root leads to.
func (c *Checker) reaches(q query) bool {
	reached := make([]bool, q.root+1)
	reached[q.root] = true
	for r := q.root; r > 0; r-- {
		if n := c.graph.node(r); reached[r] {
			if c.covers(n, q) {
				return true
			}
			reached[n.left], reached[n.right] = true, true
		}
	}
	return false
}

// synchronizeAtRandom makes one step of any kind that adds to the release graph.
func (g *Group) synchronizeAtRandom(random *rand.Rand, words []release) {
	lane, at := random.IntN(g.lanes), random.IntN(len(words))
	word := &syncWord{released: &words[at], at: uint64(at)}
	order, fence, scope := Order(random.IntN(4)), Fence(1+random.IntN(3)), MemoryScope(max(0, random.IntN(8)-4))
	switch random.IntN(20) {
	case 0:
		g.Barrier(fence, scope)
	case 1:
		g.SubGroupBarrier(lane/4, fence, scope)
	case 2:
		g.Meet([]int{lane &^ 3, lane&^3 + 1 + random.IntN(3)})
	case 3, 4:
		g.MemoryFence(lane, order, fence, scope)
	case 5, 6, 7, 8, 9, 10, 11:
		g.acquire(lane, word, order, scope)
	default:
		g.release(&Access{Lane: lane}, word, order, scope)
	}
}

func TestSearchesAgreeWithPlainReachability(t *testing.T) {
	const lanes, groups = 8, 64
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		var c Checker
		l := &launch.Launch{Dims: 1, GlobalSize: [3]uint64{groups * lanes, 1, 1}, LocalSize: [3]uint64{lanes, 1, 1}, SubGroupSize: 4}
		c.Start(l, new(launch.Outcome), nil, Traits{Barriers: true, Acquires: true, NarrowestOrder: ScopeSubGroup})
		running, started := make([]Group, rapid.IntRange(1, 4).Draw(t, "running")), uint64(0)
		words, indexed := make([]release, rapid.IntRange(1, 40).Draw(t, "words")), rapid.Bool().Draw(t, "indexed")
		var accesses []stamp
		for range 600 {
			g := &running[random.IntN(len(running))]
			if g.checker == nil || random.IntN(60) == 0 && started < groups-4 {
				g.Start(&c, started, lanes)
				started++
			}
			lane := random.IntN(lanes)
			accesses = append(accesses, g.stamp(lane, 1))
			g.synchronizeAtRandom(random, words)
			if indexed {
				c.graph.longVisits = int(c.graph.last)
			}
			for range 3 {
				earlier, space := accesses[random.IntN(len(accesses))], Space(random.IntN(2))
				want := c.reaches(query{g.knowledge.of(lane, lanes).acquired, space, earlier}) || c.reaches(query{g.knowledge.shared, space, earlier})
				if g.hasAcquired(lane, earlier, space, fullSearch) != want {
					t.Fatalf("access %#x by lane %d: want %v", earlier, lane, want)
				}
			}
		}
	})
}
