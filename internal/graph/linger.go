package graph

import "time"

// shortestSleep is about the least that a system's timer waits for. Shorter limits are
// saved up, so that a loop of them takes as long as their sum and no longer.
const shortestSleep = 2 * time.Millisecond

// Linger runs what c needs. If that is stuck, it gives other goroutines until limit, or
// until the watchdog gives up, to lift it. The host sees nothing, and running out is no
// deadlock.
func (g *Graph) Linger(c *Command, limit time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.want(c)
	if g.drive(); !unfinished(c) {
		return
	}
	if limit < shortestSleep {
		if g.owed += limit; g.owed < shortestSleep {
			return
		}
		limit, g.owed = g.owed, 0
	}
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for expired := false; !expired && unfinished(c) && !g.closed; g.drive() {
		expired = g.park(&waiter{awaited: nothing, wake: make(chan struct{})}, timer.C)
	}
}
