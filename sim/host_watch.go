package sim

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/hostwatch"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/report/misuse"
)

// The host races with a command if it touches the command's memory after the command may have
// started, and before it has seen the command finish. This file decides which bytes to guard, and
// from when. Package hostwatch does the guarding.
//
// A copy's bytes are known when it is enqueued, but a kernel's only once it has run, and a trap
// needs them beforehand. So where there are traps, a kernel that is given host memory does its work
// ahead of the schedule, if no correct program can tell.

// maxAwaiting is how many commands may be waiting to be watched, and maxTries how often each is
// looked at.
const maxAwaiting, maxTries = 32, 256

// hostWatch watches the host's accesses under one machine's commands.
type hostWatch struct {
	hostwatch.Watcher
	// waiting is set while awaiting is not empty.
	waiting atomic.Bool
	// lastTalker is the ID of the latest command that may have signalled to the host as it ran. The
	// host may so have learnt that earlier ones are done.
	lastTalker atomic.Uint64

	mu sync.Mutex
	// awaiting are the commands that are to be guarded, once they may start and their uses are known.
	awaiting []*command
	updating bool
}

// watched is the state of a command whose host memory is watched.
type watched struct {
	hostwatch.Watch
	tries int
	// isFree is set once the command is known to end whatever the host does, and ranAhead
	// once its work and that of its ancestors is done. They spare later commands a walk of a long queue.
	isFree, ranAhead atomic.Bool
	// guessed is set once all the host memory that a kernel was given is guarded, for want of better.
	guessed bool

	// These are guarded by the lock of the [hostWatch]. A kernel's uses are known once it has run.
	uses  []hostwatch.Use
	known bool
	stage hostwatch.Stage
}

// result is that of work which was done ahead of the schedule.
type result struct {
	elapsed uint64
	err     error
}

// WatchHostBy gives the machine a way to catch the host's accesses as they happen. Call it before
// the machine is used.
func (f friends) WatchHostBy(means hostwatch.Means) { f.machine.means = means }

// consider decides whether to watch a command that is about to be submitted.
func (w *hostWatch) consider(c *command) {
	w.Budget.Earn(c.machine.submitTime())
	c.givenHostMemory = !c.blocking && c.work != nil && c.usesHostMemory()
	if !c.givenHostMemory {
		return
	}
	var uses useList
	_, isKernel := c.work.(*kernelLaunch)
	if !isKernel {
		if uses = c.hostUses(); uses == nil {
			return
		}
	}
	if watch, ok := w.Plan(c, c.origin().Fingerprint(), uses); ok {
		w.Budget.Spend(watchCost)
		c.watched = &watched{Watch: watch, uses: uses, known: !isKernel}
	}
}

// add begins to watch a command that [hostWatch.consider] chose, once it has been submitted.
func (w *hostWatch) add(c *command) {
	w.mu.Lock()
	hasRoom := len(w.awaiting) < maxAwaiting
	if hasRoom {
		w.awaiting = append(w.awaiting, c)
		w.waiting.Store(true)
	}
	w.mu.Unlock()
	if !hasRoom {
		w.NoteGap(hostwatch.LongQueues)
	}
}

// updateHostWatch is called when commands may have been added, run or seen to finish.
func (c *core) updateHostWatch() {
	w := &c.hostWatch
	if w.waiting.Load() {
		c.guardAwaiting()
	}
	if !w.IsIdle() {
		w.Update()
	}
}

// IsOver implements [hostwatch.Holder]. It reports whether the host may know that the command has
// finished, or cannot be blamed for not knowing.
func (c *command) IsOver() bool {
	core := c.machine.core()
	return c.ID() < core.hostWatch.lastTalker.Load() || c.ID() <= core.lastUses.forgottenUpTo.Load() || !core.graph.Unseen(&c.Command)
}

// Outlasts implements [hostwatch.Holder].
func (c *command) Outlasts(earlier hostwatch.Holder) bool {
	other, isCommand := earlier.(*command)
	return isCommand && other.ID() < c.ID() && c.machine.core().graph.Ordered(&other.Command, &c.Command)
}

// guardAwaiting guards the commands that can be by now. It may run kernels, which brings the graph
// to call it again.
func (c *core) guardAwaiting() {
	w := &c.hostWatch
	w.mu.Lock()
	if w.updating {
		w.mu.Unlock()
		return
	}
	awaiting := w.awaiting
	w.awaiting, w.updating = nil, true
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.awaiting, w.updating = append(awaiting, w.awaiting...), false
		w.waiting.Store(len(w.awaiting) > 0)
	}()
	w.Budget.Spend(time.Duration(len(awaiting)) * lookCost)
	awaiting = slices.DeleteFunc(awaiting, (*command).tryToGuard)
}

// tryToGuard guards the command's uses if it can, and reports whether there is no need to try again.
func (c *command) tryToGuard() (settled bool) {
	core, state := c.machine.core(), c.watched
	w := &core.hostWatch
	if c.IsOver() {
		return true
	}
	_, _, known := c.knownUses()
	wantsToRun := !known && w.Means != nil && c.mayRunAhead()
	if state.guessed && !known && !wantsToRun {
		return false // Nothing changes until the schedule has run it.
	}
	state.tries++
	if state.tries > maxTries {
		w.NoteGap(hostwatch.LongQueues)
		return true
	}
	ancestry, free := c.ancestry(wantsToRun)
	if !free {
		return false
	}
	state.isFree.Store(wantsToRun || !c.mayTalkToHost())
	mustWait := func(node *graph.Command) bool { return node != &c.Command && !commandOf(node).mayRunAhead() }
	if wantsToRun && !slices.ContainsFunc(ancestry, mustWait) {
		core.graph.RunAhead(ancestry, func(node *graph.Command) error { return commandOf(node).runAhead() })
	}
	watch := state.Watch
	uses, stage, known := c.knownUses()
	switch {
	case known:
		watch.Stage = stage
		w.Add(watch, uses)
	case !state.guessed:
		state.guessed, watch.Stage = true, hostwatch.Possible
		w.Add(watch, c.hostUses())
	}
	return known
}

// ancestry is as in [graph.Graph.Ancestry]. A kernel that may be waiting for the host also lets
// that decide when its successors start. The list is whole only if it is to be run.
func (c *command) ancestry(toRun bool) (commands []*graph.Command, free bool) {
	core := c.machine.core()
	commands, free = core.graph.Ancestry(&c.Command, func(node *graph.Command) bool {
		state := commandOf(node).watched
		return state != nil && (state.ranAhead.Load() || !toRun && state.isFree.Load())
	})
	core.hostWatch.Budget.Spend(time.Duration(len(commands)) * lookCost)
	return commands, free && !slices.ContainsFunc(commands, func(node *graph.Command) bool { return node != &c.Command && commandOf(node).mayTalkToHost() })
}

func (c *command) knownUses() (uses []hostwatch.Use, stage hostwatch.Stage, known bool) {
	w := &c.machine.core().hostWatch
	w.mu.Lock()
	defer w.mu.Unlock()
	return c.watched.uses, c.watched.stage, c.watched.known
}

// noteUses learns from the footprint of a watched kernel which host memory it uses.
func (c *command) noteUses(footprint []launch.Footprint) {
	w := &c.machine.core().hostWatch
	var uses []hostwatch.Use
	if c.talkedToHost() {
		w.NoteGap(hostwatch.Signals)
	} else {
		uses = usesIn(footprint)
	}
	w.Decide(c, uses)
	w.mu.Lock()
	defer w.mu.Unlock()
	c.watched.uses, c.watched.known = uses, true
	if c.ahead != nil {
		c.watched.stage = hostwatch.Concealed
	}
}

// runAhead does the command's work now, and keeps the result for when the schedule runs it.
func (c *command) runAhead() error {
	if c.work == nil {
		return nil
	}
	if c.ahead == nil {
		c.ahead = new(result)
		c.ahead.elapsed, c.ahead.err = c.doWork()
	}
	if c.watched != nil && c.ahead.err == nil {
		c.watched.ranAhead.Store(true)
	}
	return c.ahead.err
}

// doWork does the command's work, with the guards out of its way.
func (c *command) doWork() (elapsed uint64, err error) {
	core := c.machine.core()
	w := &core.hostWatch
	w.Pause()
	defer w.Resume()
	if (c.givenHostMemory || !w.IsIdle() || w.waiting.Load()) && c.mayTalkToHost() {
		w.lastTalker.Store(max(w.lastTalker.Load(), c.ID()))
		if !w.IsIdle() {
			w.NoteGap(hostwatch.Signals)
		}
	}
	clear(core.races)
	core.races = core.races[:0]
	elapsed, err = c.work.run(c)
	w.Budget.Earn(c.workTime())
	return elapsed, err
}

// Violated implements [hostwatch.Holder]. It reports an access by the host under the command.
func (c *command) Violated(v hostwatch.Violation) {
	m, block := c.machine, v.View.Block
	if v.Deed == hostwatch.Unmapped && m.core().graph.Peek(&c.Command).State != graph.Done {
		return // The command reports that itself when it runs.
	}
	if m.isRuntimesOwn(block) {
		return // Only the runtime can reach it, and may copy the same bytes there again.
	}
	m.core().hintCollector.forget(c, c)
	kind, host, device := finding.DataRace, "reads", "reads"
	switch {
	case v.Deed == hostwatch.Freed || v.Deed == hostwatch.Unmapped:
		kind, host = finding.UseAfterFree, "frees"
	case v.Deed == hostwatch.Wrote && block.IsWrapped() && m.client != nil: // C's free writes to the memory.
		host = "writes or frees"
	case v.Deed == hostwatch.Wrote:
		host = "writes"
	}
	if v.Writes {
		device = "writes"
	}
	message := misuse.Phrasef("the host %s byte %d of %s, which %v %s, before it has waited for that", host, v.Offset, named(block), c, device)
	m.config.Report(message.Finding(kind, slices.Concat(hostsLine(v), c.notes(), notesOn(block))))
}

func hostsLine(v hostwatch.Violation) []finding.Note {
	if notes := misuse.At(nil, "the host does so", v.Site); len(notes) > 0 {
		return notes
	}
	return []finding.Note{{Text: "the line that does so is not known, as only the change was seen"}}
}
