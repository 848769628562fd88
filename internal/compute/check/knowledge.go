package check

// knowledge holds the releases that a group's work-items have acquired through atomics.
type knowledge struct {
	*graph
	lanes   []laneKnowledge // empty until a lane acquires or releases
	shared  release         // acquired by every lane, through a barrier
	barrier release         // the last barrier as a release; made on demand
	before  release         // the newest release when the group started
	// confined holds the releases of atomics with work-group scope, which only this group can
	// acquire.
	confined map[location]*release

	searches [2]search // from a lane's releases and from the shared ones
	shortcut shortcut
}

// location is the place of an atomic word.
type location struct {
	tile *tile
	at   uint64
}

type laneKnowledge struct {
	acquired       release
	pendingAcquire release // seen by relaxed reads; acquired at the next fence
	fenced         release // made by the last fence; published by relaxed writes

	// published is the lane's last release, and publishedTo the word that it went to. That
	// word's release already includes it, so acquiring from the word again needs no join.
	published   release
	publishedTo *release
}

func (k *knowledge) reset(g *graph) {
	k.graph, k.lanes, k.shared, k.barrier, k.before, k.confined = g, k.lanes[:0], 0, 0, g.last, nil
}

func (k *knowledge) of(lane, lanes int) *laneKnowledge {
	if len(k.lanes) == 0 {
		k.lanes = append(k.lanes, make([]laneKnowledge, lanes)...)
	}
	return &k.lanes[lane]
}

func (k *knowledge) confine(to location) *release {
	if k.confined[to] == nil {
		if k.confined == nil {
			k.confined = map[location]*release{}
		}
		k.confined[to] = new(release)
	}
	return k.confined[to]
}

// pool joins what some lanes have acquired with known, clears it from the lanes, and returns
// the result.
func (k *knowledge) pool(known release, lanes []laneKnowledge) release {
	for i := range lanes {
		known = k.join(k.join(known, lanes[i].acquired), lanes[i].pendingAcquire)
		lanes[i].acquired, lanes[i].pendingAcquire = 0, 0
	}
	return known
}

func (k *knowledge) shareInGroup() { k.shared, k.barrier = k.pool(k.shared, k.lanes), 0 }

func (k *knowledge) share(lo, hi int) {
	if len(k.lanes) == 0 {
		return
	}
	known := k.pool(0, k.lanes[lo:hi])
	for i := lo; i < hi; i++ {
		k.lanes[i].acquired = known
	}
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
