package graph

import (
	"cmp"
	"slices"
)

// Group is a set of queues that the host can wait for together, such as those of a device.
// It includes the queues of the groups below it. The zero value is an empty group.
type Group struct {
	// Parent may be nil. It must not change once the group has a queue.
	Parent *Group

	// finished covers the commands of the group's queues that are no longer active, and end is
	// the time of the last of them.
	finished *clock
	end      uint64
}

func (group *Group) contains(q *Queue) bool {
	for own := q.group; own != nil; own = own.Parent {
		if own == group {
			return true
		}
	}
	return false
}

// NewQueueIn is [Graph.NewQueue] for a queue that belongs to a group.
func (g *Graph) NewQueueIn(group *Group, inOrder bool) *Queue {
	q := g.NewQueue(inOrder)
	q.group = group
	return q
}

// activate lists a queue of a group that is being given a command. The list would keep every
// queue for ever, so the idle ones are dropped whenever it is full.
func (g *Graph) activate(q *Queue) {
	const minRoom = 16
	if len(g.active) == cap(g.active) {
		g.active = slices.DeleteFunc(g.active, (*Queue).deactivate)
		g.active = slices.Grow(g.active, max(len(g.active), minRoom))
	}
	g.active, q.active = append(g.active, q), true
}

// deactivate reports whether the queue is idle and, if so, leaves to its groups what a wait for
// it would teach the host.
func (q *Queue) deactivate() bool {
	if q.pending.first != nil || q.unseenFailure() != nil {
		return false
	}
	if q.graph.host.clock.get(q.chain.id) < q.newest {
		q.endEpoch()
		finished := join(q.foreign, q.relayed).with(q.chain.id, q.newest)
		for group := q.group; group != nil; group = group.Parent {
			group.finished, group.end = join(group.finished, finished), max(group.end, q.end)
		}
	}
	q.active = false
	return true
}

// FinishAll is [Queue.Finish] for each queue of a group.
func (g *Graph) FinishAll(who Waiter, group *Group) (failure error) {
	g.mu.Lock()
	if group.finished != nil {
		g.learn(group.finished, group.end)
		group.finished = nil
	}
	queues := slices.DeleteFunc(slices.Clone(g.active), func(q *Queue) bool { return !group.contains(q) })
	g.leave()
	for _, q := range queues {
		failure = cmp.Or(failure, q.Finish(who))
	}
	return failure
}
