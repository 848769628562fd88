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
	query
	tooOld  release // this node and older ones cannot answer the query
	visited int     // for this query
	verdict verdict

	walked  release // the root that the rest belongs to
	queue   []release
	skipped []release          // nodes that could not answer the last query
	seen    map[release]uint64 // a bitmap of the queued nodes, in words of 64
	before  map[stamp]fences   // the latest time covered so far, by scopeKey
}

// verdict is the answer to a query so far.
type verdict uint8

const (
	undecided verdict = iota
	covered
	uncovered
)

// longSearch is the number of visits after which a search counts towards a [releaseIndex].
const longSearch = 64

// findsEither reports whether the root of either query covers their access. Releases numbered
// tooOld or lower are known not to.
//
// Each root has a walk, which is sure to decide, and a [shortcut], which is fast along chains.
// They all take turns with a budget that doubles, so the cost is within a constant factor of the
// best one's.
func (g *Group) findsEither(queries [2]query, tooOld release) bool {
	c, k := g.checker, &g.knowledge
	for i, q := range queries {
		if k.searches[i].begin(c, q, tooOld) == covered {
			return true
		}
	}
	for visits := nearby; k.searches[0].verdict == undecided || k.searches[1].verdict == undecided; visits *= 2 {
		for i := range k.searches {
			if s := &k.searches[i]; s.verdict == undecided && s.advance(g, visits) == covered {
				return true
			}
		}
	}
	return false
}

// begin turns to a new query, and answers it if the nodes visited so far can.
func (s *search) begin(c *Checker, q query, tooOld release) verdict {
	s.query, s.tooOld, s.visited, s.verdict = q, tooOld, 0, undecided
	switch {
	case q.root <= tooOld:
		s.verdict = uncovered
	case q.root == s.walked:
		for scope := itemScope; scope <= groupScope; scope++ {
			if q.earlier < s.before[c.scopeKey(scope, q.earlier)][q.space] {
				s.verdict = covered
			}
		}
	}
	return s.verdict
}

// advance spends the cost of some visits on the shortcut, and as much on the walk.
func (s *search) advance(g *Group, visits int) verdict {
	c, shortcut := g.checker, &g.knowledge.shortcut
	if index := c.graph.currentIndex(); index != nil {
		s.verdict = shortcut.try(c, index, s.query, visits*slowPathSteps)
		g.SlowSteps += uint64(shortcut.hops)
	}
	if s.verdict == undecided {
		before := s.visited
		s.verdict = s.walk(c, s.visited+visits)
		g.SlowSteps += slowPathSteps * uint64(s.visited-before)
		c.graph.longVisits += max(0, s.visited-max(before, longSearch))
	}
	if s.verdict != undecided && s.visited > nearby {
		if c.graph.results == nil {
			c.graph.results = map[query]verdict{}
		}
		c.graph.results[s.query] = s.verdict
	}
	return s.verdict
}

// walk visits nodes until the query is decided or has had limit visits.
func (s *search) walk(c *Checker, limit int) verdict {
	if s.visited == 0 {
		s.resume()
	}
	for len(s.queue) > 0 && s.visited < limit {
		r := s.queue[0]
		s.queue = s.queue[1:]
		s.visited++
		if c.precedes(c.graph.node(r), s.earlier) {
			s.tooOld = max(s.tooOld, r)
		}
		known := c.graph.results[query{r, s.space, s.earlier}]
		if known != undecided || r <= s.tooOld {
			s.skipped = append(s.skipped, r)
		} else if c.covers(s.visit(c, r), s.query) {
			return covered
		}
		if known == covered {
			return covered
		}
	}
	if len(s.queue) == 0 {
		return uncovered
	}
	return undecided
}

// resume readies the walk for a new query, and starts it afresh if the root is another.
func (s *search) resume() {
	if s.walked == s.root {
		s.queue, s.skipped = append(s.queue, s.skipped...), s.skipped[:0]
		return
	}
	if s.seen == nil || len(s.seen)+len(s.before) > 16*nearby { // Clearing a map costs as much as its largest size so far.
		s.seen, s.before = map[release]uint64{}, map[stamp]fences{}
	}
	clear(s.seen)
	clear(s.before)
	s.walked, s.queue, s.skipped = s.root, append(s.queue[:0], s.root), s.skipped[:0]
}

func (s *search) visit(c *Checker, r release) *node {
	n := c.graph.node(r)
	for _, parent := range [...]release{n.left, n.right} {
		if bit := uint64(1) << (parent % 64); parent != 0 && s.seen[parent/64]&bit == 0 {
			s.seen[parent/64] |= bit
			s.queue = append(s.queue, parent)
		}
	}
	if n.isJoin() {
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
