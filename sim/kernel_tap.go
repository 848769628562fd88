package sim

import (
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur/info"
)

// tapping holds the witnesses of a [launch.Tap].
type tapping struct {
	tap launch.Tap

	mu sync.Mutex
	// witnesses has one for each command that was given one and has yet to end.
	witnesses map[*command]launch.Witness
}

// TapLaunches has a tap told of each launch. Call it before the machine is used.
func (f friends) TapLaunches(tap launch.Tap) {
	f.machine.tapping = &tapping{tap: tap, witnesses: map[*command]launch.Witness{}}
}

// offer tells the tap, if there is one, of a launch that is being enqueued.
func (t *tapping) offer(c *command, l *kernelLaunch) {
	if t == nil {
		return
	}
	if w := t.tap(l.body.Info()); w != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.witnesses[c] = w
	}
}

// witness returns the command's witness, or nil.
func (c *command) witness() launch.Witness {
	t := c.machine.tapping
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.witnesses[c]
}

func (t *tapping) forget(c *command) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.witnesses, c)
}

// beginWitness shows a launch to its witness, and returns what tells that of the end.
func (l *kernelLaunch) beginWitness(c *command, w launch.Witness, run *launch.Launch) (end func(*launch.Outcome)) {
	w.Begin(l.body, run, launch.Setting{
		Device: ask(l.device, info.DeviceName), Notes: c.notes(), IsNameless: isNameless,
		IsUnbounded: func(block *memory.Block) bool { return block.Owner() == hostMemory },
	})
	return func(out *launch.Outcome) {
		c.machine.tapping.forget(c)
		w.End(out)
	}
}

// tell reports a finding that the device has made about the command.
func (c *command) tell(f finding.Finding) {
	if w := c.witness(); w != nil {
		w.Reported(f)
	}
	c.machine.config.Report(f)
}

// DebugWith gives a debugger each launch of a SPIR-V kernel. Call it before the machine is used.
func (f friends) DebugWith(debugger launch.Debugger) { f.machine.debugger = debugger }
