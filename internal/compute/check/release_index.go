package check

// releaseIndex lets a search cross a long chain of releases in a logarithmic number of hops; see
// shortcut.go. It takes several times the memory of the graph, so it is made only for a launch
// whose searches turn out to be long.
type releaseIndex struct {
	entries []indexEntry  // by release
	claims  [2]claimIndex // by space
}

// forest is a choice of one parent for each node. No single choice follows every kind of chain.
type forest uint8

const (
	// byWord follows the values of one atomic word, such as a lock, and otherwise what a
	// work-item acquired last.
	byWord forest = iota
	// byDepth follows the longest path, such as one from flag to flag.
	byDepth
	forests
)

type indexEntry struct {
	in [forests]ancestry
	// A node's children form a ring, in which the oldest comes after the newest. A node is in
	// the rings of both its parents.
	newestChild           release
	afterLeft, afterRight release
}

// ancestry is a node's place in a forest. The lengths of the jumps follow the skew-binary
// numbers, so that any ancestor is a logarithmic number of jumps and steps away.
type ancestry struct {
	parent, jump release
	depth        uint32
}

// claimIndex finds the nodes that themselves cover an access to one memory space.
type claimIndex struct {
	// byWho lists nodes by the scopeKey of their claims, in order of number and of time. It
	// leaves out a node whose time is less than an older one's.
	byWho map[stamp][]release
	last  release // the newest node that has been considered
}

// indexSlack is how many new nodes an existing index takes in without long searches to pay for it.
const indexSlack = 64

// currentIndex returns an index of the whole graph, or nil if bringing it up to date would cost
// more than long searches have since the last time.
func (g *graph) currentIndex() *releaseIndex {
	if g.index == nil {
		if 2*g.longVisits < int(g.last) {
			return nil
		}
		g.index = &releaseIndex{entries: make([]indexEntry, 1, g.last+1)}
	}
	x := g.index
	if int(g.last)-len(x.entries) > 2*g.longVisits+indexSlack {
		return nil
	}
	for r := release(len(x.entries)); r <= g.last; r++ {
		x.add(g, r)
	}
	g.longVisits = 0
	return x
}

func (x *releaseIndex) add(g *graph, r release) {
	n := g.node(r)
	followed, other := n.left, n.right
	if followed == 0 || n.isPublication() {
		followed, other = other, followed
	}
	// On a tie the forests part ways, so that in a wavefront each follows one axis.
	deeper := other
	if x.entries[followed].in[byDepth].depth > x.entries[other].in[byDepth].depth {
		deeper = followed
	}
	x.entries = append(x.entries, indexEntry{in: [forests]ancestry{x.below(byWord, followed), x.below(byDepth, deeper)}})
	x.adopt(g, n.left, r)
	if n.right != n.left {
		x.adopt(g, n.right, r)
	}
}

// below returns the ancestry of a child of a node.
func (x *releaseIndex) below(f forest, parent release) ancestry {
	near := x.entries[parent].in[f]
	far := x.entries[near.jump].in[f]
	child := ancestry{parent: parent, jump: parent, depth: near.depth + 1}
	if near.depth-far.depth == far.depth-x.entries[far.jump].in[f].depth {
		child.jump = far.jump
	}
	return child
}

// adopt adds the newest node to the ring of a parent's children.
func (x *releaseIndex) adopt(g *graph, parent, child release) {
	if parent == 0 {
		return
	}
	oldest := child
	if previous := x.entries[parent].newestChild; previous != 0 {
		link := x.after(g, parent, previous)
		oldest, *link = *link, child
	}
	*x.after(g, parent, child), x.entries[parent].newestChild = oldest, child
}

// after returns the link from one child of a parent to the next.
func (x *releaseIndex) after(g *graph, parent, child release) *release {
	if g.node(child).left == parent {
		return &x.entries[child].afterLeft
	}
	return &x.entries[child].afterRight
}

// climb returns the oldest of a node and its ancestors in a forest that is not older than limit,
// and the number of hops to it.
func (x *releaseIndex) climb(f forest, from, limit release) (reached release, hops int) {
	for ; ; hops++ {
		switch a := &x.entries[from].in[f]; {
		case a.jump >= limit:
			from = a.jump
		case a.parent >= limit:
			from = a.parent
		default:
			return from, hops
		}
	}
}

// catchUp takes in the nodes that are new since the last call.
func (claims *claimIndex) catchUp(c *Checker, space Space) {
	if claims.byWho == nil {
		claims.byWho = map[stamp][]release{}
	}
	for claims.last < c.graph.last {
		claims.last++
		n := c.graph.node(claims.last)
		if !n.coversSpace(space) {
			continue
		}
		who := c.scopeKey(n.scope(), n.claim)
		if list := claims.byWho[who]; len(list) == 0 || c.timeOf(c.graph.node(list[len(list)-1])) <= c.timeOf(n) {
			claims.byWho[who] = append(list, claims.last)
		}
	}
}
