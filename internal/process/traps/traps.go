//go:build linux

// Package traps catches a native program's accesses to memory that a command is using. It is the
// [hostwatch.Means] of a process whose signal handlers urmock's library can stand in front of.
//
// Whole pages are protected, which stops every thread. A page that also holds other data cannot
// be, since a system call on that data would fail. So the ends of an area get the processor's
// watchpoints instead, which are few, cover one word each, and stop one thread.
package traps

import (
	"errors"
	"os"
	"slices"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/urmock/urmock/internal/device/hostwatch"
	"github.com/urmock/urmock/internal/device/memory"
)

// Slots is how many traps a process can have at once.
const Slots = 128

// idleThreads is how many threads keep their events open while they have no watchpoint.
const idleThreads = 4

// Handler is the signal handler that deals with a trap when it springs.
type Handler interface {
	// Expect tells it of the trap in a slot, before that is set. It must put back the pages'
	// protection when the program or the library touches them.
	Expect(slot int, bytes, pages memory.Range, protection int)
	// Forget tells it that the trap has been lifted.
	Forget(slot int)
	// NoteGap tells it, once, of each gap in the watch.
	NoteGap(hostwatch.Gap)
}

// Traps is a process's traps.
type Traps struct {
	handler Handler

	mu sync.Mutex
	// lacksWatchpoints is set once the system has refused one for good.
	lacksWatchpoints bool
	// caught is nil for each slot that is free.
	caught [Slots]func(hostwatch.Access)
	next   int
	// threads are the watchpoints of each thread that has had some lately, the newest last.
	threads  []*watchpoints
	mappings mappings
	gaps     []hostwatch.Gap
}

// New returns the traps of a process.
func New(handler Handler) *Traps { return &Traps{handler: handler} }

// Thread returns the calling thread's ID.
func (*Traps) Thread() int { return unix.Gettid() }

// Margin returns the most that can lie outside of an area's whole pages, at one end.
func (*Traps) Margin() int { return os.Getpagesize() }

// Set implements [hostwatch.Means].
func (t *Traps) Set(area hostwatch.Area, caught func(hostwatch.Access)) (lift func(), cost time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	slot, found := t.freeSlot()
	if !found {
		t.noteGap(hostwatch.LongQueues)
		return func() {}, 0
	}
	start := uint64(uintptr(unsafe.Pointer(unsafe.SliceData(area.Bytes))))
	bytes := memory.Range{Start: start, End: start + uint64(len(area.Bytes))}
	var pages memory.Range
	var protection int
	if !area.EndsOnly || t.lacksWatchpoints {
		pages, protection = t.mappings.pagesOf(area, bytes)
	}
	t.caught[slot] = caught
	t.handler.Expect(slot, bytes, pages, protection)

	forbidden := unix.PROT_WRITE
	if area.NoReads {
		forbidden |= unix.PROT_READ | unix.PROT_EXEC
	}
	protected := pages.Start < pages.End && protect(pages, protection&^forbidden)
	if protected {
		cost = protectionCost(pages)
	}
	// Programs read results from the front, or look at the last one. A source is rewritten or
	// freed from the front.
	words := make([]word, 0, 2)
	last := wordAt(bytes, bytes.End-1, area.NoReads)
	if area.NoReads && last.Start > bytes.Start && (!protected || last.End > pages.End) {
		words = append(words, last)
	}
	if !protected || bytes.Start < pages.Start {
		words = append(words, wordAt(bytes, bytes.Start, area.NoReads))
	}
	watching, watchingCost := t.watch(area.Thread, words)
	return func() {
		if protected {
			protect(pages, protection)
		}
		t.free(slot, bytes, watching)
	}, cost + watchingCost
}

// watch sets watchpoints on some words. It returns those of the thread, or nil if it set none.
func (t *Traps) watch(thread int, words []word) (w *watchpoints, cost time.Duration) {
	if len(words) == 0 || t.lacksWatchpoints {
		return nil, 0
	}
	w = t.watchpointsOf(thread)
	for _, word := range words {
		// Comparing still sees a write to a word that loses its watchpoint, but no read.
		if lost := w.want(word); lost.noReads {
			t.noteGap(hostwatch.LongQueues)
		}
	}
	return w, t.apply(w) + changeCost // Lifting takes a change too.
}

func (t *Traps) watchpointsOf(thread int) *watchpoints {
	if i := slices.IndexFunc(t.threads, func(known *watchpoints) bool { return known.thread == thread }); i >= 0 {
		return t.threads[i]
	}
	if i := slices.IndexFunc(t.threads, (*watchpoints).isIdle); i >= 0 && len(t.threads) >= idleThreads {
		t.threads[i].close()
		t.threads = slices.Delete(t.threads, i, i+1)
	}
	w := &watchpoints{thread: thread}
	t.threads = append(t.threads, w)
	return w
}

func (t *Traps) apply(w *watchpoints) time.Duration {
	cost, err := w.apply()
	if err != nil && !errors.Is(err, unix.ESRCH) { // That means only that the thread has ended.
		t.noteGap(hostwatch.PartialPages)
		// The processor's registers and the process's descriptors may be free again later.
		t.lacksWatchpoints = !errors.Is(err, unix.ENOSPC) && !errors.Is(err, unix.EMFILE)
	}
	return cost
}

// NoteGap implements [hostwatch.Means].
func (t *Traps) NoteGap(gap hostwatch.Gap) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.noteGap(gap)
}

func (t *Traps) noteGap(gap hostwatch.Gap) {
	if !slices.Contains(t.gaps, gap) {
		t.gaps = append(t.gaps, gap)
		t.handler.NoteGap(gap)
	}
}

// freeSlot takes the slots in turn, so that a late signal is unlikely to find its slot reused.
func (t *Traps) freeSlot() (slot int, found bool) {
	for range Slots {
		t.next = (t.next + 1) % Slots
		if t.caught[t.next] == nil {
			return t.next, true
		}
	}
	return 0, false
}

// free ends the trap in a slot, and its watchpoints if it has any.
func (t *Traps) free(slot int, bytes memory.Range, watching *watchpoints) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if watching != nil {
		watching.release(bytes)
		t.apply(watching)
	}
	t.handler.Forget(slot)
	t.caught[slot] = nil
}

// Spring reports an access that the handler has stopped at the trap in a slot.
func (t *Traps) Spring(slot int, access hostwatch.Access) {
	t.mu.Lock()
	caught := t.caught[slot]
	t.mu.Unlock()
	if caught != nil {
		caught(access)
	}
}
