package sim

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/hostwatch"
	"github.com/urmock/urmock/internal/device/memory"
)

// Not every read by the host can be caught, so a missing wait may show only as wrong data. This
// file collects hints that may explain such data. It watches only as many commands as an ordinary
// test has, so that a long run pays nothing.
const (
	watchedCommands = 256
	// keptHints is how many of the latest hints are given.
	keptHints = 4
)

// hintCollector watches the commands that write host memory asynchronously, to collect hints.
type hintCollector struct {
	// commands counts those that were watched, and enqueued all, up to the limit.
	commands, enqueued atomic.Int32

	mu sync.Mutex
	// These are the commands that wrote host memory after their call had returned. It is too late
	// to wait for the unawaited ones, and the program may yet wait for the undecided.
	unawaited, undecided []hint
}

// failer is a test that can tell whether it has failed so far.
type failer interface{ Failed() bool }

// SetTest tells the machine which test it belongs to. Call it before the machine is used.
func (f friends) SetTest(test failer) { f.machine.test = test }

type hint struct {
	command *command
	// ranIn is the call in which the command ran.
	ranIn handles.Site
}

// Hints returns what may explain wrong data on the host: the commands that wrote host memory and
// were not waited for in time. A correct program may have those, so they are for a test that has failed.
func (f friends) Hints() (notes []finding.Note) {
	c := f.machine.started.Load()
	if c == nil {
		return nil
	}
	h := &c.hintCollector
	h.dropAwaited(c.graph)
	h.mu.Lock()
	defer h.mu.Unlock()
	stale := slices.Clone(h.unawaited)
	for _, hint := range h.undecided {
		stale = withHint(stale, hint)
	}
	for _, hint := range stale {
		notes = append(notes, hint.notes()...)
	}
	// The launcher of a native program tells of its gaps by itself.
	if f.machine.client == nil && slices.Contains(c.hostWatch.Gaps(), hostwatch.SomeCommands) {
		notes = append(notes, finding.Note{Text: "the test " + hostwatch.SomeCommands.Explanation()})
	}
	return notes
}

func (h hint) notes() []finding.Note {
	if h.command.ahead != nil {
		text := fmt.Sprintf("%v did not block, and the host must not read what it writes before a wait; it was enqueued at", h.command)
		return []finding.Note{{Text: text, Stack: h.command.origin().Frames()}}
	}
	ran := finding.Note{Text: "it ran only during the call at", Stack: h.ranIn.Frames()}
	if len(ran.Stack) == 0 {
		ran.Text = "nobody waited for it"
	}
	text := fmt.Sprintf("%v did not block, and until it ran, the host would have read the old bytes; it was enqueued at", h.command)
	return []finding.Note{{Text: text, Stack: h.command.origin().Frames()}, ran}
}

func (h *hintCollector) isSpent() bool { return h.commands.Load() >= watchedCommands }

// isLate reports whether the command may run after its call has returned.
func (c *command) isLate() bool { return !c.blocking && c.machine.schedule().isLate() }

// noteWrite is called when the running command writes to a block.
func (c *command) noteWrite(block *memory.Block) {
	if block.Kind() != memory.Host {
		return
	}
	h := &c.machine.core().hintCollector
	if !c.isLate() || h.isSpent() || c.raced {
		return
	}
	h.commands.Add(1)
	written := hint{c, handles.Stack()}
	// A test that failed while the command was pending cannot have waited for it first.
	tooLate := c.beforeFailure && c.machine.test.Failed()
	h.mu.Lock()
	defer h.mu.Unlock()
	if tooLate {
		h.unawaited = withHint(h.unawaited, written)
	} else {
		h.undecided = append(h.undecided, written)
	}
}

// noteEnqueued records whether the test has failed yet.
func (h *hintCollector) noteEnqueued(c *command) {
	if test := c.machine.test; test != nil && h.enqueued.Load() < watchedCommands {
		h.enqueued.Add(1)
		c.beforeFailure = !test.Failed()
	}
}

// dropAwaited forgets the writes that the host has seen finish.
func (h *hintCollector) dropAwaited(g *graph.Graph) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.undecided = slices.DeleteFunc(h.undecided, func(written hint) bool { return !g.Unseen(&written.command.Command) })
}

// keepUnawaited is called after a call that waits only as a side effect, as a free does, and
// [hintCollector.dropAwaited] before it. The program itself never waited for what that call saw finish.
func (h *hintCollector) keepUnawaited(g *graph.Graph) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.undecided = slices.DeleteFunc(h.undecided, func(written hint) bool {
		seen := !g.Unseen(&written.command.Command)
		if seen {
			h.unawaited = withHint(h.unawaited, written)
		}
		return seen
	})
}

// forget drops the hints on two commands that race, as the finding says more.
func (h *hintCollector) forget(a, b *command) {
	isRacer := func(old hint) bool { return old.command == a || old.command == b }
	h.mu.Lock()
	defer h.mu.Unlock()
	h.unawaited, h.undecided = slices.DeleteFunc(h.unawaited, isRacer), slices.DeleteFunc(h.undecided, isRacer)
}

// withHint adds a hint to a list. It replaces one from the same line, or else the oldest if the
// list is full.
func withHint(list []hint, added hint) []hint {
	place := added.command.origin().Fingerprint()
	list = slices.DeleteFunc(list, func(old hint) bool { return old.command.origin().Fingerprint() == place })
	return append(slices.Delete(list, 0, max(0, len(list)-keptHints+1)), added)
}
