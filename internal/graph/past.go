package graph

// This file says what a history of accesses may forget.

// Settled returns a horizon that every unfinished and future command lies beyond.
func (g *Graph) Settled() Horizon {
	g.mu.Lock()
	defer g.mu.Unlock()
	if oldest := g.pending.first; oldest != nil {
		return oldest.horizon
	}
	return g.host
}

// Peers is a set of finished commands that nothing can tell apart: a command yet to
// run follows all of them or none. In an out-of-order queue they are those with no
// name between two joins, and in an in-order queue a run in which only the last may
// have one.
type Peers struct {
	queue *Queue
	epoch uint32
}

func (c *Command) peers() (Peers, bool) {
	return Peers{c.queue, c.epoch}, c.state == Done && (c.queue.inOrder || c.isNameless())
}

// PeersOf returns the set that c is in, if it is in one.
func (g *Graph) PeersOf(c *Command) (Peers, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return c.peers()
}

// Witnesses filters finished commands in place. A command that follows all that
// remain follows all that were given.
func (g *Graph) Witnesses(commands []*Command) []*Command {
	g.mu.Lock()
	defer g.mu.Unlock()
	newest := map[*chain]uint64{}
	for _, c := range commands {
		newest[c.chain] = max(newest[c.chain], c.id)
	}
	represented := map[Peers]bool{}
	kept := commands[:0]
	for _, c := range commands {
		peers, hasPeers := c.peers()
		if c.id < newest[c.chain] || hasPeers && represented[peers] {
			continue
		}
		represented[peers] = represented[peers] || hasPeers
		kept = append(kept, c)
	}
	clear(commands[len(kept):])
	return kept
}
