package graph

import (
	"cmp"
	"slices"
)

// This file serves a watcher of the host's accesses. It must know when a command may start, and
// which bytes a kernel touches, though the schedule may not run that until much later.

// Ancestry returns the unfinished commands that c waits for, directly or not, in an order in
// which they can run, and last c itself unless it is done. It reports false if one of them is held
// or is a promise, so that the host still decides when c may start. It leaves out the commands that
// the caller has dealt with, and does not look behind them. That function must not call the graph.
func (g *Graph) Ancestry(c *Command, dealtWith func(*Command) bool) (commands []*Command, free bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	listed := map[*Command]bool{}
	for todo := append(make([]*Command, 0, 8), c); len(todo) > 0; {
		c, todo = todo[len(todo)-1], todo[:len(todo)-1]
		if c.state == Done || listed[c] || dealtWith(c) {
			continue
		}
		waitsFor := len(todo)
		todo = append(todo, c.needs...)
		todo = todo[:waitsFor+len(slices.DeleteFunc(todo[waitsFor:], func(dep *Command) bool { return dep.state == Done }))]
		if c.queue == g.promises || int(c.obstacles) > len(todo)-waitsFor {
			return nil, false
		}
		listed[c], commands = true, append(commands, c)
	}
	slices.SortFunc(commands, func(a, b *Command) int { return cmp.Compare(a.id, b.id) })
	return commands, true
}

// RunAhead calls work for each of an [Graph.Ancestry] that is still unfinished, as if it were its
// task, until one fails or has inherited a failure. Their states do not change: each task is
// still run when the schedule says, and must then give the result of its work. RunAhead does
// nothing if a task is running.
func (g *Graph) RunAhead(commands []*Command, work func(*Command) error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	// What a relayed command follows reaches its dependents only once it is done.
	if g.busy || slices.ContainsFunc(commands, func(c *Command) bool { return c.err != nil || c.relayed }) {
		return
	}
	commands = slices.DeleteFunc(commands, func(c *Command) bool { return c.state == Done })
	g.exclusively(func() {
		for _, c := range commands {
			if work(c) != nil {
				return
			}
		}
	})
}

// leave releases the lock at the end of a call that may have run commands, or told the host that
// some have finished.
func (g *Graph) leave() {
	g.mu.Unlock()
	if g.config.Moved != nil {
		g.config.Moved()
	}
}
