package check

// knowledge holds the releases that a group's work-items have acquired through atomics.
type knowledge struct {
	*graph
	lanes  []laneKnowledge // empty until a lane acquires or releases
	shared release         // acquired by every lane, through a barrier
	before release         // the newest release when the group started
	// channels holds what has been released to this group, or to one of its sub-groups, alone.
	channels map[channel]*release

	lastBarrier passage
	// passages has the work-group's first and then each sub-group's. It is empty until one has a
	// barrier with a wider scope than its members'.
	passages []widePassages

	searches [2]search // from a lane's releases and from the shared ones
	shortcut shortcut
}

// widePassages holds the last barrier whose scope was the device, and the last whose scope was
// at least the work-group.
type widePassages [ScopeSubGroup]passage

type laneKnowledge struct {
	acquired release
	seen     byScope // by atomic reads that did not acquire it, and left for a fence to
	fenced   byScope // by the last fences, and published by relaxed writes
	// drewTicket is set from an atomic update until the next barrier, which then acquires all that
	// the lane has seen. Work-groups find out in that way which of them came last, and by CUDA's rules
	// the last may read what the others have fenced without a fence of its own.
	drewTicket bool

	// published is the lane's last release, and publishedTo the word that it went to. That
	// word's release already includes it, so acquiring from the word again needs no join.
	published   release
	publishedTo *release
}

func (k *knowledge) reset(g *graph) {
	k.graph, k.lanes, k.shared, k.before, k.channels = g, k.lanes[:0], 0, g.last, nil
	k.lastBarrier, k.passages = passage{}, k.passages[:0]
}

func (k *knowledge) of(lane, lanes int) *laneKnowledge {
	if len(k.lanes) == 0 {
		k.lanes = append(k.lanes, make([]laneKnowledge, lanes)...)
	}
	return &k.lanes[lane]
}

func (k *knowledge) open(c channel) *release {
	r := k.channels[c]
	if r == nil {
		if k.channels == nil {
			k.channels = map[channel]*release{}
		}
		r = new(release)
		k.channels[c] = r
	}
	return r
}

// joinSeen joins known with what a lane has seen within a scope, and clears that from the lane.
func (k *knowledge) joinSeen(known release, lane *laneKnowledge, scope MemoryScope) release {
	for within := scope; within < ScopeWorkItem; within++ {
		if seen := lane.seen[within]; seen != 0 {
			known, lane.seen[within] = k.join(known, seen), 0
		}
	}
	return known
}

// pool joins known with what some lanes have acquired, or have seen within a scope. It clears
// that from the lanes, and returns the result. The lanes are a barrier's, and so also share their fences.
func (k *knowledge) pool(known release, lanes []laneKnowledge, scope MemoryScope) release {
	k.shareFenced(lanes)
	for i := range lanes {
		lane, within := &lanes[i], scope
		if lane.drewTicket {
			within = ScopeDevice
		}
		known = k.joinSeen(k.join(known, lane.acquired), lane, within)
		lane.acquired, lane.drewTicket = 0, false
	}
	return known
}

// shareFenced lets the relaxed atomics of each of a barrier's members release what any of them has
// fenced for the device. Code from CUDA has all of them fence, meet, and leave the signal to one.
func (k *knowledge) shareFenced(members []laneKnowledge) {
	var known, last release
	for i := range members {
		if fenced := members[i].fenced[ScopeDevice]; fenced != last {
			known, last = k.join(known, fenced), fenced
		}
	}
	for i := 0; known != 0 && i < len(members); i++ {
		members[i].fenced[ScopeDevice] = known
	}
}

// share gives each of the lanes from lo up to hi what [knowledge.pool] makes of them, and returns it.
func (k *knowledge) share(lo, hi int, scope MemoryScope) (known release) {
	if len(k.lanes) == 0 {
		return 0
	}
	known = k.pool(0, k.lanes[lo:hi], scope)
	for i := lo; i < hi; i++ {
		k.lanes[i].acquired = known
	}
	return known
}

// shareAcquired gives each of the lanes everything that any of them has acquired.
func (k *knowledge) shareAcquired(lanes []int) {
	if len(k.lanes) == 0 {
		return
	}
	var known, last release
	for _, lane := range lanes {
		if acquired := k.lanes[lane].acquired; acquired != last {
			known, last = k.join(known, acquired), acquired
		}
	}
	for _, lane := range lanes {
		k.lanes[lane].acquired = known
	}
}

// hasAcquired reports whether a lane has acquired a release that covers an earlier access.
func (g *Group) hasAcquired(lane int, earlier stamp, space Space, depth searchDepth) bool {
	c, k := g.checker, &g.knowledge
	if len(k.lanes) == 0 {
		return false
	}
	own, shared := query{k.lanes[lane].acquired, space, earlier}, query{k.shared, space, earlier}
	if found := c.coversNearby(own) || c.coversNearby(shared); found || depth == shallowSearch {
		return found
	}
	var tooOld release
	if earlier-g.start < c.clock.groupUnit {
		tooOld = k.before
	}
	return k.full() || g.findsEither([2]query{own, shared}, tooOld)
}
