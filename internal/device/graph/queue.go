package graph

import (
	"container/heap"
	"slices"
)

// An out-of-order queue remembers up to maxSpareChains chains. A command that cannot extend
// the chain of a dependency tries chainProbes of them.
const (
	maxSpareChains = 1024
	chainProbes    = 2
)

// Queue is a stream of commands.
type Queue struct {
	graph   *Graph
	inOrder bool
	// group may be nil. Active is set while the queue is in its graph's list of that name.
	group  *Group
	active bool

	// chain holds the joins: the commands that wait for all earlier ones.
	chain chain
	// foreign covers the commands of other queues that this queue's commands depend on.
	foreign *clock
	// relayed is what [Graph.Relay] has added to foreign, perhaps during a Finish.
	relayed *clock
	spare   []*chain
	cursor  int
	// epoch is that of the latest [Peers].
	epoch uint32

	pending list
	// newest is the ID of the last command, and end the time of the last to finish.
	newest, end uint64
	barrier     *Command
	// finished is the last command to finish, in an in-order queue.
	finished *Command
	// failed is a failed command whose error later joins inherit, until the host has seen it.
	failed *Command
	// unjoined holds the IDs of the last join and all since, for an observer.
	unjoined []uint64
}

// NewQueue returns an empty queue.
func (g *Graph) NewQueue(inOrder bool) *Queue {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.newQueue(inOrder)
}

func (g *Graph) newQueue(inOrder bool) *Queue {
	return &Queue{graph: g, inOrder: inOrder, chain: g.newChain()}
}

func (g *Graph) newChain() chain {
	g.chains++
	return chain{id: g.chains - 1}
}

// Submission says what a command does and how it is ordered in its queue.
type Submission struct {
	Task Task
	// Engine may be nil.
	Engine *Engine
	// Join makes the command wait for all earlier ones of its queue, and Barrier
	// makes all later ones wait for it. An in-order queue implies both.
	Join, Barrier bool
	Holds         []*Hold
	// Pollable says that the host can see the command's effects without any call. It is then
	// run when it is overdue, even if nothing has asked for it.
	Pollable bool
	// Quiet runs nothing, not even a callback, so the caller may hold a lock. It must
	// call [Graph.CatchUp] later.
	Quiet bool
}

// Submit adds c, a zero Command that depends on the commands in after, and runs whatever the
// schedule asks for.
func (q *Queue) Submit(c *Command, s *Submission, after ...*Command) {
	g := q.graph
	g.mu.Lock()
	defer g.mu.Unlock()
	g.now += SubmitTime
	if !q.active && q.group != nil {
		g.activate(q)
	}
	q.adopt(c, s.Task)
	c.engine = s.Engine

	joins := s.Join || q.inOrder
	if g.observer != nil {
		q.observe(c, after, joins)
	}
	for _, dep := range after {
		dep.named = dep.named || dep.queue != q || !q.inOrder
		c.need(dep)
		if dep.queue != q && !g.host.Covers(dep) {
			q.foreign = join(q.foreign, dep.closed())
		}
	}
	if joins {
		q.placeJoin(c)
	} else {
		q.place(c, after)
	}
	c.chain.tail, c.epoch, q.newest = c.id, q.epoch, c.id
	if s.Barrier && !q.inOrder {
		q.barrier, c.named = c, true
	}
	for _, hold := range s.Holds {
		hold.catch(c)
	}
	if s.Pollable {
		c.ticksLeft = overdueTicks
		g.startTimer()
	}

	q.pending.push(inQueue, c)
	g.pending.push(inGraph, c)
	g.length++
	if c.obstacles == 0 {
		heap.Push(&g.ready, c)
	}
	if !s.Quiet {
		g.keepPace()
	}
}

func (q *Queue) adopt(c *Command, task Task) {
	g := q.graph
	g.commands++
	c.task, c.queue, c.id, c.horizon = task, q, g.commands, g.host
	c.times = Times{Queued: g.now, Start: g.now}
	c.needs, c.neededBy = c.edgeRoom[:0:1], c.edgeRoom[1:1]
}

// need keeps c from running before dep is done.
func (c *Command) need(dep *Command) {
	if dep.state == Done {
		c.inherit(dep.err)
		c.times.Start = max(c.times.Start, dep.times.End)
		return
	}
	if n := len(dep.neededBy); n == 0 || dep.neededBy[n-1] != c {
		c.needs, dep.neededBy = append(c.needs, dep), append(dep.neededBy, c)
		c.obstacles++
	}
}

// Awaits reports whether c is one of the queue's commands, or one of those depends on it.
func (q *Queue) Awaits(c *Command) bool {
	q.graph.mu.Lock()
	defer q.graph.mu.Unlock()
	return c.queue == q || q.foreign.reaches(c.queue, c.chain, c.id)
}

// placeJoin orders c after all of the queue's commands.
func (q *Queue) placeJoin(c *Command) {
	c.chain, c.clock = &q.chain, q.foreign
	c.times.Start = max(c.times.Start, q.end)
	c.inherit(q.unseenFailure())
	if !q.inOrder {
		q.epoch++
	}
	for dep := q.pending.last; dep != nil; dep = dep.links[inQueue].prev {
		c.need(dep)
		if dep.chain == &q.chain {
			break
		}
	}
}

// place orders c after its dependencies and the queue's barrier.
func (q *Queue) place(c *Command, after []*Command) {
	for _, dep := range after {
		q.follow(c, dep)
	}
	if q.barrier != nil && q.graph.host.Covers(q.barrier) {
		q.barrier = nil
	}
	if q.barrier != nil {
		c.need(q.barrier)
		q.follow(c, q.barrier)
	}
	if c.chain == nil {
		c.chain = q.spareChain(c)
	}
}

// follow makes c happen after dep, by extending dep's chain if that is possible.
func (q *Queue) follow(c, dep *Command) {
	extends := c.chain == nil && dep.queue == q && dep.chain != &q.chain && dep.chain.tail == dep.id
	if extends {
		c.chain = dep.chain
	}
	switch {
	case c.horizon.Covers(dep):
	case extends:
		c.clock = join(c.clock, dep.clock)
	case dep.clock == nil && c.clock != nil:
		c.clock = c.clock.with(dep.chain.id, dep.id)
	default:
		c.clock = join(c.clock, dep.closed())
	}
}

// spareChain returns a chain that c can extend. Reusing chains keeps the width of clocks in
// proportion to the parallelism of the work, however long it runs.
func (q *Queue) spareChain(c *Command) *chain {
	for range min(chainProbes, len(q.spare)) {
		q.cursor = (q.cursor + 1) % len(q.spare)
		if spare := q.spare[q.cursor]; c.follows(q, spare, spare.tail) {
			return spare
		}
	}
	fresh := new(q.graph.newChain())
	if len(q.spare) < maxSpareChains {
		q.spare = append(q.spare, fresh)
	} else {
		q.spare[q.cursor] = fresh
	}
	return fresh
}

// observe arranges for the graph's observer to be called when c is done.
func (q *Queue) observe(c *Command, deps []*Command, joins bool) {
	var after []uint64
	if joins {
		after, q.unjoined = q.unjoined, nil
	} else if q.barrier != nil {
		after = append(after, q.barrier.id)
	}
	q.unjoined = append(q.unjoined, c.id)
	for _, dep := range deps {
		after = append(after, dep.id)
	}
	slices.Sort(after)
	observer := q.graph.observer
	c.watchers = append(c.watchers, watcher{Done, func() { observer(c, slices.Compact(after)) }})
}

func (q *Queue) retire(c *Command) {
	q.pending.remove(inQueue, c)
	q.end = max(q.end, c.times.End)
	if q.inOrder {
		if q.finished != nil && !q.finished.isAnonymous() {
			q.epoch++
		}
		c.epoch, q.finished = q.epoch, c
	}
	if c.err != nil && q.unseenFailure() == nil {
		q.failed = c
	}
}

func (q *Queue) unseenFailure() error {
	if q.failed == nil || q.graph.host.Covers(q.failed) {
		return nil
	}
	return q.failed.err
}

// endEpoch keeps the commands so far from being [Peers] of later ones.
func (q *Queue) endEpoch() {
	if q.inOrder && q.pending.last != nil {
		q.pending.last.named = true
	} else {
		q.epoch++
	}
}

// Finish waits for the queue's commands so far. It returns the failure of one
// that the host had not yet seen fail.
func (q *Queue) Finish(who Waiter) error {
	g := q.graph
	g.mu.Lock()
	defer g.leave()
	newest, foreign := q.newest, q.foreign
	q.endEpoch()
	for c := q.pending.first; c != nil; c = c.links[inQueue].next {
		g.want(c)
	}
	err := g.await(who, func() *Command {
		if c := q.pending.first; c != nil && c.id <= newest {
			return c
		}
		return nil
	})
	if err != nil {
		return err
	}
	err = q.unseenFailure()
	if g.host.clock.get(q.chain.id) < newest {
		g.learn(join(foreign, q.relayed).with(q.chain.id, newest), q.end)
	}
	if q.foreign == foreign {
		q.foreign = nil
	}
	return err
}

// Poll reports whether the queue is empty, which the host then knows. If it is
// not, the graph is flushed, so that a loop of polls comes to an end.
func (q *Queue) Poll() bool {
	g := q.graph
	g.mu.Lock()
	defer g.leave()
	if q.pending.first != nil {
		g.wantAll()
		g.drive()
		return false
	}
	q.endEpoch()
	g.learn(q.foreign.with(q.chain.id, q.newest), q.end)
	return true
}

// Step runs the queue's oldest ready command, and reports whether there was one.
// The host does not see it finish.
func (q *Queue) Step(who Waiter) bool {
	g := q.graph
	g.mu.Lock()
	defer g.leave()
	if g.awaitDevice(who) != nil {
		return false
	}
	for c := q.pending.first; c != nil; c = c.links[inQueue].next {
		if c.obstacles == 0 {
			g.run(c)
			g.drive()
			return true
		}
	}
	return false
}

// Drain runs all that it can of the queue's commands and of those they need. The
// host does not see them finish.
func (q *Queue) Drain() {
	g := q.graph
	g.mu.Lock()
	defer g.leave()
	for c := q.pending.first; c != nil; c = c.links[inQueue].next {
		g.want(c)
	}
	g.drive()
}
