package check

// release is a node in the graph of what atomics have published. It stands for
// the accesses that some work-items made before a time, and for all that its two
// parents stand for.
//
// Vector clocks would cost time in proportion to the number of work-items at
// every atomic. Adding a node is constant, and the graph is searched only for an
// access that would otherwise be a race.
type release struct {
	left, right *release
	scope       scope
	item        stamp // of one of the work-items
	before      fences
	proven      stamp // an access that a search from here has found
	provenIn    Space
}

// scope says which work-items a release speaks for.
type scope uint8

const (
	noScope scope = iota // only the parents count
	itemScope
	subGroupScope
	groupScope
)

func join(old, recent *release) *release {
	switch {
	case old == nil:
		return recent
	case recent == nil || recent == old || recent == old.left:
		return old
	case recent.left == old || recent.left != nil && recent.left.left == old:
		return recent
	}
	return &release{left: recent, right: old}
}

// knowledge is what a group's work-items have learnt through atomics.
type knowledge struct {
	lanes   []laneKnowledge // nil until there is any
	shared  *release        // known to all since a barrier
	barrier *release        // the last barrier as a release, once needed

	sharedSearch, laneSearch *search
}

type laneKnowledge struct {
	acquired *release
	glimpsed *release // by relaxed reads; acquired at the next fence
	fenced   *release // by the last fence; published by relaxed writes

	// What has been released at publishedTo includes published, so they need no join.
	published   *release
	publishedTo location
}

func (k *knowledge) of(lane, lanes int) *laneKnowledge {
	if k.lanes == nil {
		k.lanes = make([]laneKnowledge, lanes)
	}
	return &k.lanes[lane]
}

// pool takes away what some lanes know, and returns it together with known.
func pool(known *release, lanes []laneKnowledge) *release {
	for i := range lanes {
		known = join(join(known, lanes[i].acquired), lanes[i].glimpsed)
		lanes[i].acquired, lanes[i].glimpsed = nil, nil
	}
	return known
}

func (k *knowledge) shareInGroup() { k.shared, k.barrier = pool(k.shared, k.lanes), nil }

func (k *knowledge) share(lo, hi int) {
	if k.lanes == nil {
		return
	}
	known := pool(nil, k.lanes[lo:hi])
	for i := lo; i < hi; i++ {
		k.lanes[i].acquired = known
	}
}

// covers reports whether a lane has learnt of an earlier access.
func (k *knowledge) covers(c *Checker, lane int, earlier stamp, space Space, releases int) bool {
	return k.lanes != nil && (resume(&k.laneSearch, k.lanes[lane].acquired).finds(c, earlier, space, releases) ||
		resume(&k.sharedSearch, k.shared).finds(c, earlier, space, releases))
}

// search walks the graph from one root, nearest first, and only as far as each
// question needs.
type search struct {
	root   *release
	queue  []*release
	seen   map[*release]bool
	before map[party]fences
}

// party is the work-items that a release speaks for.
type party struct {
	scope scope
	first stamp
}

func (c *Checker) party(scope scope, s stamp) party {
	lane := s & c.clock.laneMask
	switch scope {
	case subGroupScope:
		lane -= lane % (stamp(c.launch.SubGroupSize) * laneUnit)
	case groupScope:
		lane = 0
	}
	return party{scope, s&-c.clock.groupUnit | lane}
}

func resume(last **search, root *release) *search {
	if root == nil {
		return nil
	}
	if *last == nil || (*last).root != root {
		*last = &search{root, []*release{root}, map[*release]bool{}, map[party]fences{}}
	}
	return *last
}

func (s *search) finds(c *Checker, earlier stamp, space Space, releases int) bool {
	if s == nil {
		return false
	}
	found := false
	for scope := itemScope; scope <= groupScope; scope++ {
		found = found || earlier < s.before[c.party(scope, earlier)][space]
	}
	for ; !found && len(s.queue) > 0 && releases > 0; releases-- {
		r := s.queue[0]
		if found = r.proven == earlier && r.provenIn == space; found {
			break
		}
		s.visit(c, r)
		found = earlier < r.before[space] && c.party(r.scope, earlier) == c.party(r.scope, r.item)
	}
	if found {
		s.root.proven, s.root.provenIn = earlier, space
	}
	return found
}

func (s *search) visit(c *Checker, r *release) {
	s.queue = s.queue[1:]
	for _, parent := range [...]*release{r.left, r.right} {
		if parent != nil && !s.seen[parent] {
			s.seen[parent] = true
			s.queue = append(s.queue, parent)
		}
	}
	if r.scope != noScope {
		who := c.party(r.scope, r.item)
		known := s.before[who]
		s.before[who] = fences{max(known[Global], r.before[Global]), max(known[Local], r.before[Local])}
	}
}
