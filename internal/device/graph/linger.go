package graph

import "time"

// shortestSleep is about the shortest time that a system timer can wait. Shorter limits are
// accumulated, so that a loop of them takes as long as their sum and no longer.
const shortestSleep = 2 * time.Millisecond

// Linger runs c and what it depends on. If c is stuck, it waits for another goroutine to
// unblock it, until limit or the watchdog expires. The host does not see c finish, and a
// timeout is not a deadlock.
func (g *Graph) Linger(c *Command, limit time.Duration) {
	g.mu.Lock()
	defer g.leave()
	g.want(c)
	g.drive()
	if !unfinished(c) {
		return
	}
	if limit < shortestSleep {
		g.owed += limit
		if g.owed < shortestSleep {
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
