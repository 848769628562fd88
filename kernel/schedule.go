package kernel

import (
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/itt"
)

// pollsBeforeYield is how many atomic accesses in a row may change nothing before a work-item
// lets others run.
const pollsBeforeYield = 4

// scheduler decides which work-item runs. Each work-item is an ordinary call on the launching
// goroutine, using the Item in direct, until one has to wait. That one keeps its stack and
// runs the others as coroutines until it can continue. So a kernel that never waits needs no
// coroutines.
type scheduler struct {
	groupSize    int
	groups, next uint64 // the number of work-groups, and the first that has not begun
	live         []*group
	spare        *group
	direct       Item
	current      *Item
	ready        []*Item // coroutines whose wait is over
	polling      []*Item // coroutines that have yielded while polling
	idle         []*Item // coroutines whose work-item has ended, and which can take another
	steps        uint64  // steps since a work-group last ended
	idleRounds   int     // rounds of polling since an atomic last changed memory
	failed       bool
}

// group is a work-group that has begun.
type group struct {
	check.Group
	linear       uint64
	id           [3]uint64
	order        []int // the lanes in the order in which they begin, or nil for their own
	begun, ended int   // counts of work-items
	polling      int
	meetings     []*meeting // those that some member has yet to reach
}

func (r *run) runAll() {
	r.groupSize = int(r.launch.GroupSize())
	r.groups = r.launch.Items() / uint64(r.groupSize)
	for !r.failed {
		g := r.unfinished()
		if g == nil && len(r.live) == 0 {
			g = r.beginGroup()
			if g == nil {
				return
			}
		}
		if g == nil || len(r.ready) > 0 {
			r.runOthers(false)
			continue
		}
		r.begin(&r.direct, g)
		r.current = &r.direct
		r.direct.execute()
	}
}

// unfinished returns the group that has work-items yet to begin, if there is one.
func (r *run) unfinished() *group {
	if n := len(r.live); n > 0 && r.live[n-1].begun < r.groupSize {
		return r.live[n-1]
	}
	return nil
}

func (r *run) beginGroup() *group {
	if r.next == r.groups || !r.checker.HasRoomBeside(len(r.live)) {
		return nil
	}
	g := r.spare
	r.spare = nil
	if g == nil {
		g = new(group)
	}
	g.Start(&r.checker, r.next, r.groupSize)
	g.linear, g.begun, g.ended = r.next, 0, 0
	g.id, g.order = [3]uint64{}, nil
	if shuffled := r.launch.GroupOrder != nil; shuffled || r.next > 0 {
		g.id = r.launch.GroupID(r.next)
		if shuffled {
			g.order = rand.New(rand.NewPCG(r.launch.Seed, r.next)).Perm(r.groupSize)
		}
	}
	r.next++
	r.live = append(r.live, g)
	return g
}

func (r *run) begin(it *Item, g *group) {
	lane := g.begun
	if g.order != nil {
		lane = g.order[lane]
	}
	it.run, it.group, it.lane, it.local = r, g, lane, r.launch.LocalID(g.id, uint64(lane))
	it.polls, it.fenced = 0, false
	g.begun++
}

func (it *Item) execute() {
	r, g := it.run, it.group
	it.annotate(itt.Start)
	r.body(it)
	it.annotate(itt.Finish)
	g.ended++
	if g.ended == r.groupSize {
		r.live = slices.DeleteFunc(r.live, func(other *group) bool { return other == g })
		r.spare, r.steps = g, 0
		r.launch.Ended.Add(1)
	}
}

// runOthers makes one step of progress with the work-items other than the direct one. The
// argument says whether the direct one is polling.
func (r *run) runOthers(polling bool) {
	switch g := r.unfinished(); {
	case len(r.ready) > 0:
		it := r.ready[0]
		r.ready = r.ready[1:]
		r.switchTo(it)
	case g != nil:
		r.spawn(g)
	case r.breakMeeting():
	case polling || len(r.polling) > 0:
		r.ready, r.polling = r.polling, nil
		r.idleRounds++
		if r.idleRounds > pollsBeforeYield {
			r.beginGroup() // they may be waiting for a group that has not begun
		}
	}
}

func (r *run) spawn(g *group) {
	if len(r.idle) == 0 {
		r.idle = append(r.idle, r.newCoroutine())
	}
	it := r.idle[len(r.idle)-1]
	r.idle = r.idle[:len(r.idle)-1]
	r.begin(it, g)
	r.switchTo(it)
}

// newCoroutine returns a coroutine that runs one work-item after another. It is reused because
// growing a fresh stack costs more than most kernels do.
func (r *run) newCoroutine() *Item {
	it := new(Item)
	it.resume, it.stop = iter.Pull(func(yield func(struct{}) bool) {
		it.yield = yield
		for more := true; more; more = yield(struct{}{}) {
			r.guard(it.execute)
			r.idle = append(r.idle, it)
		}
	})
	return it
}

func (r *run) switchTo(it *Item) {
	previous := r.current
	r.current = it
	it.resume()
	r.current = previous
}

// pause hands control from a coroutine back to the scheduler.
func (it *Item) pause() {
	if !it.yield(struct{}{}) {
		panic(aborted{})
	}
}

// polled is called after each atomic access. It lets other work-items run if this one seems to
// be spinning while it waits for them.
func (it *Item) polled(changed bool) {
	r := it.run
	it.polls++
	if changed {
		it.polls, r.idleRounds = 0, 0
	}
	if it.polls < pollsBeforeYield {
		return
	}
	it.polls = 0
	it.group.polling++
	if it.resume != nil {
		r.polling = append(r.polling, it)
		it.pause()
	} else {
		for r.runOthers(true); !r.failed && (len(r.ready) > 0 || r.unfinished() != nil); {
			r.runOthers(true)
		}
	}
	it.group.polling--
	r.spend(switchSteps)
}

// stopAll ends the coroutines, unwinding any that a failed launch has left waiting, and resets
// the scheduler for another launch.
func (r *run) stopAll() {
	for _, it := range r.idle {
		it.stop()
	}
	if r.failed {
		left := slices.Concat(r.ready, r.polling)
		for _, g := range r.live {
			for _, m := range g.meetings {
				left = append(left, m.waiting...)
			}
		}
		for _, it := range left {
			r.current = it
			if it.stop != nil {
				it.stop()
			}
		}
		r.scheduler = scheduler{}
		return
	}
	r.spare.Release()
	r.next, r.idleRounds, r.idle = 0, 0, nil
}
