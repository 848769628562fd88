package check

// effort is how hard to look for an order through atomics.
type effort bool

const (
	glance   effort = false // at the nearest releases, which may miss it
	thorough effort = true
)

// nearby is how many nodes cost less to look at than to keep track of.
const nearby = 8

// question asks whether a release stands for an access.
type question struct {
	root    release
	space   Space
	earlier stamp
}

// party names the work-items in a scope around the one that made a stamp.
func (c *Checker) party(scope scope, s stamp) stamp {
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

// answers reports whether a node itself stands for an access.
func (c *Checker) answers(n *node, q question) bool {
	return n.speaksFor(q.space) && q.earlier < c.timeOf(n) && c.party(n.scope(), q.earlier) == c.party(n.scope(), n.claim)
}

// precedes reports whether a node is known to have been made before an access.
func (c *Checker) precedes(n *node, access stamp) bool {
	return n.scope() == itemScope && (n.claim^access)&-c.clock.groupUnit == 0 && c.timeOf(n) <= access
}

func (c *Checker) glance(q question) bool {
	queue := append(make([]release, 0, 2*nearby+1), q.root)
	for i := 0; q.root != 0 && i < min(len(queue), nearby); i++ {
		n := c.graph.node(queue[i])
		if c.answers(n, q) {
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

// search walks the graph from one root, nearest first, and only as far as each
// question needs.
type search struct {
	root    release
	queue   []release
	skipped []release          // as of no use to the last question
	seen    map[release]uint64 // a bit for each, in runs of 64
	before  map[stamp]fences   // by party
}

// finds answers a question, which no release up to tooOld can.
func (s *search) finds(g *Group, q question, tooOld release) (found bool) {
	c := g.checker
	if q.root <= tooOld {
		return false
	}
	s.resume(q.root)
	for scope := itemScope; scope <= groupScope; scope++ {
		if q.earlier < s.before[c.party(scope, q.earlier)][q.space] {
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
		if answer, known := c.graph.answers[question{r, q.space, q.earlier}]; known || r <= tooOld {
			found, s.skipped = answer, append(s.skipped, r)
		} else {
			found = c.answers(s.visit(c, r), q)
		}
	}
	if g.Toil += toilSteps * uint64(visited); visited > nearby {
		if c.graph.answers == nil {
			c.graph.answers = map[question]bool{}
		}
		c.graph.answers[q] = found
	}
	return found
}

func (s *search) resume(root release) {
	if s.root == root {
		return
	}
	if s.seen == nil || len(s.seen)+len(s.before) > 16*nearby { // clearing takes as long as the map has ever been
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
	who := c.party(n.scope(), n.claim)
	known := s.before[who]
	for space := Global; space <= Local; space++ {
		if n.speaksFor(space) {
			known[space] = max(known[space], c.timeOf(n))
		}
	}
	s.before[who] = known
	return n
}
