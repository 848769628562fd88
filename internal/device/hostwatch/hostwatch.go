// Package hostwatch finds the host's accesses to memory that a command is using.
//
// From the moment that a command may start until the host has seen it finish, the host must not
// write what the command reads, nor touch what it writes. No call tells of such an access, so a
// [Watcher] puts a guard on those bytes, which works in two ways:
//
//   - It keeps a copy of the bytes at both ends, and compares them when it is lifted. That finds a
//     write on any system, but not its line.
//   - It sets a trap, if the process has the [Means], which finds reads too and knows the line.
//
// Only bytes that no correct program touches are guarded, so a correct program meets no trap. The
// device itself must touch them, and so all guards are lifted while a command runs.
package hostwatch

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
)

const (
	// maxGuards is how many guards a watcher keeps. A new one replaces the oldest.
	maxGuards = 32
	// maxArmings is how often a guard is set before it is given up, since each time takes system
	// calls, and a long queue of commands lifts it again and again.
	maxArmings = 8
)

// Holder is what keeps the host from some memory: a command or, for coarse-grained memory, the
// time between two mappings. It is comparable.
type Holder interface {
	// IsOver reports whether the host may use the memory again. It must not call the watcher.
	IsOver() bool
	// Violated is called with no lock held, for the first access by the host that is too early.
	Violated(Violation)
}

// Use is a command's use of a run of host memory.
type Use struct {
	View   memory.View
	Writes bool

	bytes []byte
	room  memory.Range
	// borrowed is set if the bytes are the program's, and so outlive the view's block.
	borrowed bool
}

// NewUse returns the use of a view of a live host block. The caller sets borrowed if the block
// stands for the program's own memory during one command.
func NewUse(view memory.View, writes, borrowed bool) Use {
	return Use{view, writes, view.Block.Bytes()[view.Offset:][:view.Size], view.Room(), borrowed}
}

// Stage says how much is known of a command's uses.
type Stage uint8

// The stages.
const (
	// Certain uses are sure to happen, or have.
	Certain Stage = iota
	// Concealed uses have happened ahead of the schedule. The guard hides what was written, so
	// that an early read which meets no trap still gives wrong data.
	Concealed
	// Possible uses are all that a kernel was given, before it has run. Changes to them are only
	// noted, until [Watcher.Decide] is told which bytes the kernel touched.
	Possible
)

// Violation is an access by the host to memory that it must leave alone.
type Violation struct {
	holder Holder
	Use
	// Offset is that of one of the bytes in the use's block.
	Offset uint64
	// HostWrites is set unless the host only read. Unmapped is set if it gave the memory back to
	// the system.
	HostWrites, Unmapped bool
	// Site is zero if no trap caught the access.
	Site handles.Site
}

// Watcher guards the memory of one machine's commands. It is safe for concurrent use once its
// fields are set.
type Watcher struct {
	// Means may be nil.
	Means Means

	// active is set while there are guards, so that an idle watcher costs one load.
	active atomic.Bool
	// running is set while the device runs a command.
	running atomic.Bool
	// gaveUp is set once a guard has been dropped before its time.
	gaveUp atomic.Bool

	mu     sync.Mutex
	guards []*guard // oldest first
	found  []Violation
}

// Add guards the uses of a holder from the next [Watcher.Update] on. The thread is the one that
// made it, as [Means.Thread] named it.
func (w *Watcher) Add(h Holder, thread int, uses []Use, stage Stage) {
	w.mu.Lock()
	defer w.unlock()
	// A thread that frees a block after newGuard has looked at it must not find the watcher idle.
	w.active.Store(true)
	for _, use := range uses {
		if len(w.guards) == maxGuards {
			oldest := w.guards[0]
			w.drop(func(g *guard) bool { return g == oldest })
			w.gaveUp.Store(true)
		}
		if g := newGuard(h, thread, use, stage); g != nil {
			w.guards = append(w.guards, g)
		}
	}
}

// Decide reports the host's changes to the [Possible] uses of a kernel that turn out to be in its
// real uses, and forgets the possible ones.
func (w *Watcher) Decide(h Holder, uses []Use) {
	w.mu.Lock()
	defer w.unlock()
	for _, g := range w.guards {
		if g.holder != h {
			continue
		}
		// Writes come last, and are the better thing to name.
		for _, use := range slices.Backward(uses) {
			if offset, changed := g.changedIn(use.View); changed {
				w.note(Violation{holder: h, Use: use, Offset: offset, HostWrites: true})
			}
		}
	}
	w.drop(func(g *guard) bool { return g.holder == h })
}

// Pause lifts every guard until [Watcher.Resume], so that the device can run a command.
func (w *Watcher) Pause() {
	w.running.Store(true)
	if w.IsIdle() {
		return
	}
	w.mu.Lock()
	defer w.unlock()
	for _, g := range w.guards {
		w.lift(g)
	}
}

// Resume lets the next [Watcher.Update] set the guards again.
func (w *Watcher) Resume() { w.running.Store(false) }

// Inspect calls look with the traps lifted, for a test that wants to see memory as it is. What is
// concealed stays so. The function must not call the watcher.
func (w *Watcher) Inspect(look func()) {
	w.mu.Lock()
	defer w.unlock()
	for _, g := range w.guards {
		if g.liftTrap != nil {
			g.liftTrap()
			defer w.setTrap(g)
		}
	}
	look()
}

// IsIdle reports whether there are no guards.
func (w *Watcher) IsIdle() bool { return !w.active.Load() }

// GaveUp reports whether a guard has been dropped while its command was still pending.
func (w *Watcher) GaveUp() bool { return w.gaveUp.Load() }

// Update drops the guards of the holders that are over, and sets the others.
func (w *Watcher) Update() {
	w.mu.Lock()
	defer w.unlock()
	w.drop(func(g *guard) bool { return g.holder.IsOver() })
	w.arm()
}

// Clear drops all guards.
func (w *Watcher) Clear() { w.Forget(memory.Range{End: math.MaxUint64}) }

// Forget drops the guards in a range of addresses that the machine is about to free.
func (w *Watcher) Forget(addresses memory.Range) {
	if w.IsIdle() {
		return
	}
	w.mu.Lock()
	defer w.unlock()
	w.drop(func(g *guard) bool { return g.overlaps(addresses) })
}

// Guards reports whether an address is guarded, and so is readable memory that must not be probed.
func (w *Watcher) Guards(address uint64) bool {
	if w.IsIdle() {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.ContainsFunc(w.guards, func(g *guard) bool {
		return g.armed && g.overlaps(memory.Range{Start: address, End: address + 1})
	})
}

// unlock releases the lock, and then reports what was found under it.
func (w *Watcher) unlock() {
	found := w.found
	w.found = nil
	for _, v := range found {
		w.drop(func(g *guard) bool { return g.holder == v.holder })
	}
	w.found = nil // What the holder's other guards have seen is the same mistake.
	w.active.Store(len(w.guards) > 0)
	w.mu.Unlock()
	for _, v := range found {
		v.holder.Violated(v)
	}
}

func (w *Watcher) note(v Violation) {
	if !slices.ContainsFunc(w.found, func(known Violation) bool { return known.holder == v.holder }) {
		w.found = append(w.found, v)
	}
}

func (w *Watcher) drop(matches func(*guard) bool) {
	w.guards = slices.DeleteFunc(w.guards, func(g *guard) bool {
		if !matches(g) {
			return false
		}
		w.lift(g)
		return true
	})
}

func (w *Watcher) lift(g *guard) {
	if v, violated := g.lift(); violated {
		w.note(v)
	}
}

// arm sets the guards that are not set. Two that overlap would take each other's work for the
// host's, so only the stricter or newer of them is set at a time.
func (w *Watcher) arm() {
	if w.running.Load() {
		return
	}
	ranked := slices.Clone(w.guards)
	slices.SortStableFunc(ranked, func(a, b *guard) int { return a.strictness() - b.strictness() })
	var chosen []*guard
	for _, g := range slices.Backward(ranked) {
		if slices.ContainsFunc(chosen, func(other *guard) bool { return g.overlaps(other.addresses()) }) {
			w.lift(g)
		} else {
			chosen = append(chosen, g)
		}
	}
	// The last to be set gets the scarce traps.
	for _, g := range slices.Backward(chosen) {
		switch {
		case g.armed:
		case g.armings == maxArmings:
			w.drop(func(other *guard) bool { return other == g })
			w.gaveUp.Store(true)
		default:
			g.arm(w.Means)
			w.setTrap(g)
		}
	}
}

// setTrap sets a guard's trap, if it is to have one.
func (w *Watcher) setTrap(g *guard) {
	if w.Means != nil && g.armed && g.stage != Possible {
		area := Area{Bytes: g.bytes, Room: g.room, NoReads: g.Writes, Foreign: g.View.Block.IsWrapped(), Thread: g.thread}
		g.liftTrap = w.Means.Set(area, func(a Access) { w.caught(g, a) })
	}
}

// caught deals with an access that a guard's trap has stopped.
func (w *Watcher) caught(g *guard, a Access) {
	w.mu.Lock()
	defer w.unlock()
	if !g.armed {
		return
	}
	_, changed := g.lift()
	if a.Doubtful && !changed {
		w.arm()
		return
	}
	offset := a.Address - g.View.Block.Address()
	w.note(Violation{holder: g.holder, Use: g.Use, Offset: offset, HostWrites: a.Writes || changed || !g.Writes, Site: a.Site})
}
