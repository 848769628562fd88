package check

// searchDepth says how much of the release graph a happens-before test may search.
type searchDepth bool

const (
	shallowSearch searchDepth = false // only the nearest nodes, so it may miss an order
	fullSearch    searchDepth = true
)

// nearby is the number of nodes that a shallow search visits. So few are cheaper to visit
// again than to cache.
const nearby = 8

// query asks whether the release root covers an earlier access.
type query struct {
	root    release
	space   Space
	earlier stamp
}

// scopeKey identifies the work-item, sub-group or group, according to scope, that made a
// stamp.
func (c *Checker) scopeKey(scope scope, s stamp) stamp {
	lane := s & c.clock.laneMask
	switch scope {
	case subGroupScope:
		lane -= lane % (stamp(c.launch.SubGroupSize) * laneUnit)
	case groupScope:
		lane = 0
	}
	return claim(s&-c.clock.groupUnit|lane, scope, 0)
}

func (c *Checker) timeOf(n *node) stamp { return n.claim & -c.clock.tick }

// covers reports whether a node itself, without its parents, covers the access in q.
func (c *Checker) covers(n *node, q query) bool {
	return n.coversSpace(q.space) && q.earlier < c.timeOf(n) && c.scopeKey(n.scope(), q.earlier) == c.scopeKey(n.scope(), n.claim)
}

// precedes reports whether a node is known to be older than an access. If so, neither it nor
// any older node can cover the access.
func (c *Checker) precedes(n *node, access stamp) bool {
	return n.scope() == itemScope && (n.claim^access)&-c.clock.groupUnit == 0 && c.timeOf(n) <= access
}

// coversNearby reports whether one of the nodes nearest to the root covers the access in q.
func (c *Checker) coversNearby(q query) bool {
	queue := append(make([]release, 0, 2*nearby+1), q.root)
	for i := 0; q.root != 0 && i < min(len(queue), nearby); i++ {
		n := c.graph.node(queue[i])
		if c.covers(n, q) {
			return true
		}
		for _, parent := range [...]release{n.left, n.right} {
			if parent != 0 {
				queue = append(queue, parent)
			}
		}
	}
	return false
}

// search is a breadth-first walk of the release graph from one root. It goes only as far as
// each query needs, and resumes there for the next query with the same root.
type search struct {
	root    release
	queue   []release
	skipped []release          // nodes that could not answer the last query
	seen    map[release]uint64 // a bitmap of the queued nodes, in words of 64
	before  map[stamp]fences   // the latest time covered so far, by scopeKey
}

// finds reports whether the query's root covers its access. Releases numbered tooOld or lower
// are known not to, and are skipped.
func (s *search) finds(g *Group, q query, tooOld release) (found bool) {
	c := g.checker
	if q.root <= tooOld {
		return false
	}
	s.resume(q.root)
	for scope := itemScope; scope <= groupScope; scope++ {
		if q.earlier < s.before[c.scopeKey(scope, q.earlier)][q.space] {
			return true
		}
	}
	s.queue, s.skipped = append(s.queue, s.skipped...), s.skipped[:0]
	visited := 0
	for ; !found && len(s.queue) > 0; visited++ {
		r := s.queue[0]
		s.queue = s.queue[1:]
		if c.precedes(c.graph.node(r), q.earlier) {
			tooOld = max(tooOld, r)
		}
		if answer, known := c.graph.results[query{r, q.space, q.earlier}]; known || r <= tooOld {
			found, s.skipped = answer, append(s.skipped, r)
		} else {
			found = c.covers(s.visit(c, r), q)
		}
	}
	g.SlowSteps += slowPathSteps * uint64(visited)
	if visited > nearby {
		if c.graph.results == nil {
			c.graph.results = map[query]bool{}
		}
		c.graph.results[q] = found
	}
	return found
}

func (s *search) resume(root release) {
	if s.root == root {
		return
	}
	if s.seen == nil || len(s.seen)+len(s.before) > 16*nearby { // Clearing a map costs as much as its largest size so far.
		s.seen, s.before = map[release]uint64{}, map[stamp]fences{}
	}
	clear(s.seen)
	clear(s.before)
	s.root, s.queue, s.skipped = root, append(s.queue[:0], root), s.skipped[:0]
}

func (s *search) visit(c *Checker, r release) *node {
	n := c.graph.node(r)
	for _, parent := range [...]release{n.left, n.right} {
		if bit := uint64(1) << (parent % 64); parent != 0 && s.seen[parent/64]&bit == 0 {
			s.seen[parent/64] |= bit
			s.queue = append(s.queue, parent)
		}
	}
	if n.claim == 0 {
		return n
	}
	who := c.scopeKey(n.scope(), n.claim)
	known := s.before[who]
	for space := Global; space <= Local; space++ {
		if n.coversSpace(space) {
			known[space] = max(known[space], c.timeOf(n))
		}
	}
	s.before[who] = known
	return n
}
