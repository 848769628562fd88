package graph

import "time"

// A host may poll shared memory for a kernel's store without making any call, so that nothing
// asks for the kernel to run. A real device would run it anyway. So a timer looks for such
// commands, and runs those that are still queued at its third tick. They are called overdue.
//
// It counts ticks and not elapsed time, so that a pause of the whole process, as under a
// debugger, does not make a command overdue.
const (
	overdueTicks = 3
	// firstTick is long enough that the timer runs nothing in an ordinary test. The interval
	// is halved each time that the timer does run a command, since a host that has polled once
	// will poll again.
	firstTick    = 250 * time.Millisecond
	shortestTick = 500 * time.Microsecond
)

// overdueTimer is the state of the timer that runs overdue commands.
type overdueTimer struct {
	running bool
	// hasDevice is set while the timer's goroutine runs a command.
	hasDevice bool
	// halvings counts the ticks that have run commands.
	halvings uint
}

// startTimer schedules a call of [Graph.tick], unless one is scheduled already. The timer is
// never stopped: it lapses when no command is left for it to watch.
func (g *Graph) startTimer() {
	if !g.timer.running {
		g.timer.running = true
		time.AfterFunc(max(firstTick>>g.timer.halvings, shortestTick), g.tick)
	}
}

// tick runs the commands that are overdue, on a goroutine of its own.
func (g *Graph) tick() {
	g.mu.Lock()
	defer g.leave()
	var overdue, waiting bool
	for c := g.pending.first; c != nil; c = c.links[inGraph].next {
		if c.ticksLeft == 0 || c.state != Queued {
			continue
		}
		// Time during which the device has other work does not count.
		if !g.busy {
			c.ticksLeft--
		}
		if c.ticksLeft > 0 {
			waiting = true
		} else {
			overdue = true
			g.want(c)
		}
	}
	if overdue {
		g.timer.halvings++
	}
	g.timer.running = false
	if waiting {
		g.startTimer()
	}
	if overdue {
		g.runOverdue()
	}
}

// runOverdue is [Graph.drive] for the timer's goroutine.
func (g *Graph) runOverdue() {
	for g.canRun() && g.ready[0].state == Submitted {
		func() {
			g.timer.hasDevice = true
			defer func() { g.timer.hasDevice = false }()
			g.run(g.choose())
		}()
	}
	g.drive()
}

// HostCanAct reports whether the host may still do something that the running task, which
// is the caller, is waiting for.
func (g *Graph) HostCanAct() bool {
	blocked := g.countBlocked(nil)
	g.mu.Lock()
	if !g.timer.hasDevice {
		blocked++ // The task is running on the thread of a host call.
	}
	g.mu.Unlock()
	if g.config.HostCanAct != nil {
		return g.config.HostCanAct(blocked)
	}
	return blocked == 0
}
