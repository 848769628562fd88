package sim

import (
	"time"

	"github.com/urmock/urmock/internal/device/launch"
)

// This file estimates real times for the budget of the watch on the host. Each is the least that a
// fast machine takes, so that the watch stays within its share on any.

// These are the watch's own time for each command that it takes on, and for each look at one.
const watchCost, lookCost = 250 * time.Nanosecond, 60 * time.Nanosecond

// submitTime is the time that a command takes apart from its work.
func (m *Machine) submitTime() time.Duration {
	const own = 500 * time.Nanosecond
	if m.client == nil {
		return own
	}
	return own + m.client.CommandTime()
}

// workTime is the time of the work that the command has just done.
func (c *command) workTime() time.Duration {
	const (
		bytesPerNanosecond = 64
		// These are for compiled kernels. A step of one in Go takes a nanosecond.
		launchTime                             = 3 * time.Microsecond
		stepsPerNanosecond, itemsPerNanosecond = 32, 2
	)
	switch w := c.work.(type) {
	case *transfer:
		return time.Duration(w.bytes() / bytesPerNanosecond)
	case *kernelLaunch:
		steps := c.machine.core().outcome.Work
		if _, compiled := w.body.(launch.Predictable); compiled {
			return launchTime + time.Duration(max(steps/stepsPerNanosecond, min(steps, volume(w.global)/itemsPerNanosecond)))
		}
		return time.Duration(steps)
	}
	return 0
}
