package graph

// This file tells a history of memory accesses which commands it may forget.

// Settled returns a horizon whose commands happen before every unfinished and future command.
func (g *Graph) Settled() Horizon {
	g.mu.Lock()
	defer g.mu.Unlock()
	if oldest := g.pending.first; oldest != nil {
		return oldest.horizon
	}
	return g.host
}

// Peers is a set of finished commands that happens-before cannot tell apart: a command that
// has yet to run follows all of them or none. In an out-of-order queue they are the commands
// between two joins that nothing can wait for individually. In an in-order queue they are a
// run of commands of which only the last can be.
type Peers struct {
	queue *Queue
	epoch uint32
}

func (c *Command) peers() (Peers, bool) {
	return Peers{c.queue, c.epoch}, c.state == Done && (c.queue.inOrder || c.isAnonymous())
}

// PeersOf returns the set that c is in, if it is in one.
func (g *Graph) PeersOf(c *Command) (Peers, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return c.peers()
}

// Witnesses reduces a list of finished commands, in place, to a subset with the same effect: a
// command that follows all that remain follows all that were given.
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
