package check

// knowledge is what a group's work-items have learnt through atomics.
type knowledge struct {
	*graph
	lanes   []laneKnowledge // empty until there is any
	shared  release         // known to all since a barrier
	barrier release         // the last barrier as a release, once needed
	before  release         // the last that was made before the group started
	// confined holds what has been released to this group only.
	confined map[location]*release

	sharedSearch, laneSearch search
}

// location is the place of an atomic word.
type location struct {
	tile *tile
	at   uint64
}

type laneKnowledge struct {
	acquired release
	glimpsed release // by relaxed reads; acquired at the next fence
	fenced   release // by the last fence; published by relaxed writes

	// What has been released at publishedTo includes published, so they need no join.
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

// pool takes away what some lanes know, and returns it together with known.
func (k *knowledge) pool(known release, lanes []laneKnowledge) release {
	for i := range lanes {
		known = k.join(k.join(known, lanes[i].acquired), lanes[i].glimpsed)
		lanes[i].acquired, lanes[i].glimpsed = 0, 0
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

// shareAcquired lets some lanes know what any of them has acquired.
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

// learnt reports whether a lane has learnt of an earlier access.
func (g *Group) learnt(lane int, earlier stamp, space Space, effort effort) bool {
	c, k := g.checker, &g.knowledge
	if len(k.lanes) == 0 {
		return false
	}
	own, shared := question{k.lanes[lane].acquired, space, earlier}, question{k.shared, space, earlier}
	if found := c.glance(own) || c.glance(shared); found || effort == glance {
		return found
	}
	var tooOld release
	if earlier-g.start < c.clock.groupUnit {
		tooOld = k.before
	}
	return k.full() || k.laneSearch.finds(g, own, tooOld) || k.sharedSearch.finds(g, shared, tooOld)
}
