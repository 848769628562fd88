package hostwatch

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/urmock/urmock/internal/device/memory"
)

const (
	// maxGuards is how many guards a watcher keeps. A new one replaces the oldest.
	maxGuards = 32
	// maxArmings is how often a guard is set before it is given up, since each time takes system
	// calls, and a long queue of commands lifts it again and again.
	maxArmings = 8
)

// These are the estimates of the watcher's own time, for the [Budget].
const (
	armingCost = 300 * time.Nanosecond
	// checkCost is that of asking whether one guard is still needed.
	checkCost = 20 * time.Nanosecond
	// sampledPerNanosecond is how many bytes are both saved and compared in that time.
	sampledPerNanosecond = 8
)

// Watcher guards the memory of one machine's commands. It is safe for concurrent use once its
// fields are set.
type Watcher struct {
	// Means may be nil.
	Means  Means
	Budget Budget

	// active is set while there are guards, so that an idle watcher costs one load.
	active atomic.Bool
	// running is set while the device runs a command.
	running atomic.Bool

	mu     sync.Mutex
	guards []*guard // oldest first
	// settled is set while each guard that can be set is.
	settled bool
	// spare is the memory of lifted guards' samples, to be used again.
	spare [][]byte
	found []Violation
	gaps  []Gap
}

// Plan decides how to watch a holder that a place in the program makes on the calling thread. The
// uses are nil if they are not known yet. It returns false if the holder is to go unwatched.
func (w *Watcher) Plan(h Holder, site uint64, uses []Use) (watch Watch, ok bool) {
	needsTrap := w.Means != nil && (uses == nil || slices.ContainsFunc(uses, func(u Use) bool { return u.needsTrap(w.Means) }))
	watch = Watch{Holder: h, effort: w.Budget.effortFor(site, needsTrap)}
	if watch.effort == ignore {
		w.NoteGap(SomeCommands)
		return watch, false
	}
	if w.Means != nil && (needsTrap || watch.effort == locate) {
		watch.Thread = w.Means.Thread()
	}
	return watch, true
}

// Add guards some uses from the next [Watcher.Update] on.
func (w *Watcher) Add(watch Watch, uses []Use) {
	w.mu.Lock()
	defer w.unlock()
	// A thread that frees a block after newGuard has looked at it must not find the watcher idle.
	w.active.Store(true)
	for _, use := range uses {
		g := newGuard(watch, use, w.Means)
		if g == nil {
			continue
		}
		if g.endsOnly {
			w.noteGap(SomeCommands)
		}
		w.drop(g.supersedes)
		if len(w.guards) == maxGuards {
			// A guard without a trap is the smaller loss.
			w.giveUp(w.guards[max(0, slices.IndexFunc(w.guards, func(g *guard) bool { return !g.trapped }))])
		}
		w.guards, w.settled = append(w.guards, g), false
	}
}

// giveUp drops a guard before its time.
func (w *Watcher) giveUp(g *guard) {
	w.drop(func(other *guard) bool { return other == g })
	w.noteGap(LongQueues)
}

// Decide reports the host's changes to the [Possible] uses of a kernel that turn out to be in its
// real uses, and forgets the possible ones.
func (w *Watcher) Decide(h Holder, uses []Use) {
	w.mu.Lock()
	defer w.unlock()
	for _, g := range w.guards {
		if g.Holder != h {
			continue
		}
		// Writes come last, and are the better thing to name.
		for _, use := range slices.Backward(uses) {
			if offset, changed := g.changedIn(use.View); changed {
				w.note(Violation{holder: h, Use: use, Offset: offset, Deed: Wrote})
			}
		}
	}
	w.drop(func(g *guard) bool { return g.Holder == h })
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

// NoteGap notes that some accesses go unwatched.
func (w *Watcher) NoteGap(gap Gap) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.noteGap(gap)
}

func (w *Watcher) noteGap(gap Gap) {
	if slices.Contains(w.gaps, gap) {
		return
	}
	w.gaps = append(w.gaps, gap)
	if w.Means != nil {
		w.Means.NoteGap(gap)
	}
}

// Gaps returns those that have been noted.
func (w *Watcher) Gaps() []Gap {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.gaps)
}

// Update drops the guards of the holders that are over, and sets the others.
func (w *Watcher) Update() {
	w.mu.Lock()
	defer w.unlock()
	w.Budget.Spend(time.Duration(len(w.guards)) * checkCost)
	w.drop(func(g *guard) bool { return g.Holder.IsOver() })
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
	return w.isArmed(memory.Range{Start: address, End: address + 1})
}

func (w *Watcher) isArmed(addresses memory.Range) bool {
	return slices.ContainsFunc(w.guards, func(g *guard) bool { return g.armed && g.overlaps(addresses) })
}

// peek is the [Peek] for the means. The caller holds the lock.
func (w *Watcher) peek(address uint64) (word uint64, ok bool) {
	if w.isArmed(memory.Range{Start: address, End: address + 8}) {
		return 0, false
	}
	return memory.HostWord(address)
}

// unlock releases the lock, and then reports what was found under it.
func (w *Watcher) unlock() {
	found := w.found
	w.found = nil
	for _, v := range found {
		w.drop(func(g *guard) bool { return g.Holder == v.holder })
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
	w.settled = false
	if v, violated := g.lift(); violated {
		w.note(v)
	}
	if g.saved != nil {
		w.spare, g.saved = append(w.spare, g.saved), nil
	}
}

// arm sets the guards that are not set. Two that overlap would take each other's work for the
// host's, so only the stricter or newer of them is set at a time.
func (w *Watcher) arm() {
	if w.settled || w.running.Load() {
		return
	}
	ranked := append(make([]*guard, 0, maxGuards), w.guards...)
	slices.SortStableFunc(ranked, func(a, b *guard) int { return a.strictness() - b.strictness() })
	chosen := make([]*guard, 0, maxGuards)
	for _, g := range slices.Backward(ranked) {
		if slices.ContainsFunc(chosen, func(other *guard) bool { return g.overlaps(other.View.Addresses()) }) {
			w.lift(g)
		} else {
			chosen = append(chosen, g)
		}
	}
	w.Budget.Spend(time.Duration(len(ranked)*len(chosen)/8) * checkCost)
	// The last to be set gets the scarce traps.
	settled := true
	for _, g := range slices.Backward(chosen) {
		switch {
		case g.armed:
		case g.armings == maxArmings:
			w.giveUp(g)
			settled = false // A guard that it overlapped can now be set.
		default:
			w.set(g)
		}
	}
	w.settled = settled
}

func (w *Watcher) set(g *guard) {
	var spare []byte
	if last := len(w.spare) - 1; last >= 0 {
		spare, w.spare = w.spare[last], w.spare[:last]
	}
	g.arm(spare)
	w.Budget.Spend(armingCost + time.Duration(len(g.saved)/sampledPerNanosecond))
	if !g.armed {
		return
	}
	if w.Means != nil && g.Stage != Possible && g.View.Block.IsWrapped() {
		g.isFreed = w.Means.Allocation(g.View.Address(), w.peek)
	}
	if g.trapped {
		w.setTrap(g)
	}
}

func (w *Watcher) setTrap(g *guard) {
	area := Area{Bytes: g.bytes, Room: g.room, NoReads: g.Writes, EndsOnly: g.endsOnly, Foreign: g.View.Block.IsWrapped(), Thread: g.Thread}
	lift, cost := w.Means.Set(area, func(a Access) { w.caught(g, a) })
	g.liftTrap = lift
	w.Budget.spendOnTrap(cost)
}

// caught deals with an access that a guard's trap has stopped.
func (w *Watcher) caught(g *guard, a Access) {
	w.mu.Lock()
	defer w.unlock()
	if !g.armed {
		return
	}
	_, changed := g.lift()
	w.settled = false
	if a.Doubtful && !changed {
		w.arm()
		return
	}
	v := Violation{holder: g.Holder, Use: g.Use, Offset: a.Address - g.View.Block.Address(), Site: a.Site}
	if a.Writes || changed || !g.Writes {
		v.Deed = Wrote
	}
	w.note(v)
}
