package check

// release names a node in the graph of what atomics have published. Zero is none.
//
// Vector clocks would cost time in proportion to the number of work-items at
// every atomic. Adding a node is constant, and the graph is searched only for an
// access that would otherwise be a race.
type release uint32

// node stands for the accesses that some work-items made before a time, and for
// all that its two parents stand for. Parents are older, and have smaller numbers.
type node struct {
	left, right release
	// claim has the time and one of the work-items. In place of a site, it has a
	// scope and the [Fence] of the memory that it speaks for.
	claim stamp
}

// scope says which work-items a node speaks for.
type scope uint8

const (
	itemScope scope = iota
	// memberScope is one work-item too, but the node is made later than the time that it claims.
	memberScope
	subGroupScope
	groupScope
)

func claim(who stamp, scope scope, fence Fence) stamp { return who | stamp(scope)<<8 | stamp(fence) }

func (n *node) scope() scope               { return scope(n.claim >> 8) }
func (n *node) speaksFor(space Space) bool { return Fence(n.claim)&(1<<space) != 0 }

const (
	chunkNodes = 1 << 12
	// maxReleases take 2 GiB.
	maxReleases = 1 << 27
)

// graph holds a launch's nodes, in chunks so that it grows without copying.
type graph struct {
	chunks [][]node
	last   release
	limit  release
	// answers holds what long searches have found, so that later ones can stop there.
	answers map[question]bool
}

func (g *graph) node(r release) *node { return &g.chunks[(r-1)/chunkNodes][(r-1)%chunkNodes] }

func (g *graph) full() bool { return g.last >= g.limit }

func (g *graph) add(n node) release {
	switch {
	case g.full():
		return n.left
	case g.last == 0:
		g.chunks = [][]node{nil} // most launches need few
	case g.last%chunkNodes == 0:
		g.chunks = append(g.chunks, make([]node, 0, chunkNodes))
	}
	chunk := &g.chunks[g.last/chunkNodes]
	*chunk = append(*chunk, n)
	g.last++
	return g.last
}

// join returns a release that stands for two others.
func (g *graph) join(old, recent release) release {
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
	return g.add(node{left: recent, right: old})
}

// addBarrier returns a release of what a party did before its last barriers, and of known.
func (g *graph) addBarrier(known release, scope scope, lane stamp, fenced fences) release {
	if fenced[Global] == fenced[Local] {
		return g.add(node{left: known, claim: claim(fenced[Global]+lane, scope, GlobalFence|LocalFence)})
	}
	for space, time := range fenced {
		known = g.add(node{left: known, claim: claim(time+lane, scope, 1<<space)})
	}
	return known
}
