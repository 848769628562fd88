package graph

import "slices"

// Hold keeps the commands submitted with it from running. It adds nothing to happens-before.
type Hold struct {
	graph    *Graph
	held     []*Command
	released bool
}

// NewHold returns a hold with no commands.
func (g *Graph) NewHold() *Hold {
	g.mu.Lock()
	defer g.mu.Unlock()
	h := &Hold{graph: g, released: g.closed}
	g.holds = append(g.holds, h)
	return h
}

func (h *Hold) catch(c *Command) {
	if !h.released {
		h.held = append(h.held, c)
		c.obstacles++
	}
}

// Held returns the commands being held, oldest first.
func (h *Hold) Held() []*Command {
	h.graph.mu.Lock()
	defer h.graph.mu.Unlock()
	return slices.Clone(h.held)
}

// Step lets the oldest held command go, asks for it to run, and reports whether
// there was one.
func (h *Hold) Step() bool {
	g := h.graph
	g.mu.Lock()
	defer g.leave()
	if len(h.held) == 0 {
		return false
	}
	c := h.held[0]
	h.held[0], h.held = nil, h.held[1:]
	g.want(c)
	g.unblock(c)
	g.drive()
	return true
}

// Release lets every command go, and holds no later ones. Those that have been asked for then
// run.
func (h *Hold) Release() {
	g := h.graph
	g.mu.Lock()
	defer g.leave()
	h.release()
	g.holds = slices.DeleteFunc(g.holds, func(other *Hold) bool { return other == h })
	g.drive()
}

func (h *Hold) release() {
	for _, c := range h.held {
		h.graph.unblock(c)
	}
	h.held, h.released = nil, true
}

// Abort fails the unfinished commands that match, even those that are held or
// wait for others. The predicate must not call the graph, and must match all of a
// queue's commands or none.
func (g *Graph) Abort(match func(*Command) bool, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	detach := func(c *Command) bool {
		if !match(c) {
			return false
		}
		g.unblock(c)
		return true
	}
	for _, h := range g.holds {
		h.held = slices.DeleteFunc(h.held, detach)
	}
	cut := map[*Command]bool{}
	for c := g.pending.first; c != nil; c = c.links[inGraph].next {
		if !match(c) || c.state == Running {
			continue
		}
		c.inherit(err)
		c.needs = slices.DeleteFunc(c.needs, func(dep *Command) bool {
			foreign := dep.queue == g.promises || !match(dep)
			if foreign && !cut[dep] {
				cut[dep], dep.neededBy = true, slices.DeleteFunc(dep.neededBy, detach)
			}
			return foreign
		})
		g.want(c)
	}
	g.drive()
}
