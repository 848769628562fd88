package check

// release identifies a node in the release graph, and stands for a set of accesses that an
// atomic has published. Zero is the empty set.
//
// Vector clocks would make every atomic cost time in proportion to the number of work-items.
// Adding a node takes constant time, and the graph is searched only for an access that would
// otherwise be reported as a race.
type release uint32

// node covers the accesses that some work-items made before a certain time, and all that its
// two parents cover. Parents are older, so they have smaller numbers.
type node struct {
	left, right release
	// claim is a stamp with that time and one of the work-items. Its site bits hold a scope
	// and the [Fence] of the memory spaces that the node covers.
	claim stamp
}

// scope says which work-items a node covers.
type scope uint8

const (
	itemScope scope = iota
	// memberScope also covers one work-item, but the node was created after the time in its
	// claim.
	memberScope
	subGroupScope
	groupScope
)

func claim(who stamp, scope scope, fence Fence) stamp { return who | stamp(scope)<<8 | stamp(fence) }

// publication is the claim of a join that became a word's release in place of its right parent.
// Any other join has none.
const publication stamp = 1 << 7

func (n *node) isPublication() bool          { return n.claim == publication }
func (n *node) isJoin() bool                 { return n.claim&^publication == 0 }
func (n *node) scope() scope                 { return scope(n.claim >> 8) }
func (n *node) coversSpace(space Space) bool { return Fence(n.claim)&(1<<space) != 0 }

const (
	chunkNodes = 1 << 12
	// maxReleases limits the graph to 2 GiB.
	maxReleases = 1 << 27
)

// graph holds a launch's nodes, in chunks so that it grows without copying.
type graph struct {
	chunks [][]node
	last   release
	limit  release
	// results caches the outcome of long searches, so that later ones can stop early.
	results map[query]verdict
	index   *releaseIndex // nil until it is needed
	// longVisits counts the work of long searches since the index was last brought up to date.
	longVisits int
}

func (g *graph) node(r release) *node { return &g.chunks[(r-1)/chunkNodes][(r-1)%chunkNodes] }

func (g *graph) full() bool { return g.last >= g.limit }

func (g *graph) add(n node) release {
	switch {
	case g.full():
		return n.left
	case g.last == 0:
		g.chunks = [][]node{nil} // Start small, since most launches need few nodes.
	case g.last%chunkNodes == 0:
		g.chunks = append(g.chunks, make([]node, 0, chunkNodes))
	}
	chunk := &g.chunks[g.last/chunkNodes]
	*chunk = append(*chunk, n)
	g.last++
	return g.last
}

// join returns a release that covers both of two others. It avoids adding a node where one
// obviously includes the other.
func (g *graph) join(old, recent release) release { return g.joinAs(0, old, recent) }

// publish joins a release to what a word has released.
func (g *graph) publish(to *release, r release) { *to = g.joinAs(publication, *to, r) }

func (g *graph) joinAs(claim stamp, old, recent release) release {
	switch {
	case old == 0:
		return recent
	case recent == 0 || recent == old:
		return old
	case recent < old:
		if g.node(old).left == recent {
			return old
		}
	default:
		if left := g.node(recent).left; left == old || left > old && g.node(left).left == old {
			return recent
		}
	}
	return g.add(node{left: recent, right: old, claim: claim})
}

// addBarrier returns a release that covers known and what a group or sub-group did before its
// last barriers.
func (g *graph) addBarrier(known release, scope scope, lane stamp, fenced fences) release {
	if fenced[Global] == fenced[Local] {
		return g.add(node{left: known, claim: claim(fenced[Global]+lane, scope, GlobalFence|LocalFence)})
	}
	for space, time := range fenced {
		known = g.add(node{left: known, claim: claim(time+lane, scope, 1<<space)})
	}
	return known
}
