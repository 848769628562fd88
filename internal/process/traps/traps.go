//go:build linux

// Package traps catches a native program's accesses to memory that a command is using. It is the
// [hostwatch.Means] of a process whose signal handlers urmock's library can stand in front of.
//
// Whole pages are protected, which stops every thread. A page that also holds other data cannot
// be, since a system call on that data would fail. So the ends of an area get the processor's
// watchpoints instead, which are few, cover one word each, and stop one thread.
package traps

import (
	"os"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/urmock/urmock/internal/device/hostwatch"
	"github.com/urmock/urmock/internal/device/memory"
)

// Slots is how many traps a process can have at once.
const Slots = 128

// Handler is the signal handler that deals with a trap when it springs.
type Handler interface {
	// Expect tells it of the trap in a slot, before that is set. It must put back the pages'
	// protection when the program or the library touches them.
	Expect(slot int, bytes, pages memory.Range, protection int)
	// Forget tells it that the trap has been lifted.
	Forget(slot int)
	// LacksWatchpoints tells it, once, that the system has no watchpoints to give.
	LacksWatchpoints()
}

// Traps is a process's traps.
type Traps struct {
	handler Handler

	mu sync.Mutex
	// lacksWatchpoints is set once the system has refused one.
	lacksWatchpoints bool
	// caught is nil for each slot that is free.
	caught [Slots]func(hostwatch.Access)
	next   int
	// watchpoints are those that are set, with the first to give up first.
	watchpoints []*watchpoint
}

// New returns the traps of a process.
func New(handler Handler) *Traps { return &Traps{handler: handler} }

// Thread returns the calling thread's ID.
func (*Traps) Thread() int { return unix.Gettid() }

// Margin returns the most that can lie outside of an area's whole pages, at one end.
func (*Traps) Margin() int { return os.Getpagesize() }

// Set implements [hostwatch.Means].
func (t *Traps) Set(area hostwatch.Area, caught func(hostwatch.Access)) (lift func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	slot, found := t.freeSlot()
	if !found {
		return func() {}
	}
	start := uint64(uintptr(unsafe.Pointer(unsafe.SliceData(area.Bytes))))
	bytes := memory.Range{Start: start, End: start + uint64(len(area.Bytes))}
	pages, protection := pagesOf(area, bytes)
	t.caught[slot] = caught
	t.handler.Expect(slot, bytes, pages, protection)

	forbidden := unix.PROT_WRITE
	if area.NoReads {
		forbidden |= unix.PROT_READ | unix.PROT_EXEC
	}
	protected := protect(pages, protection&^forbidden)
	// Programs read results from the front, or look at the last one. A source is rewritten or
	// freed from the front.
	last := wordAt(bytes, bytes.End-1)
	if area.NoReads && last.Start > bytes.Start && (!protected || last.End > pages.End) {
		t.watch(slot, area, last)
	}
	if !protected || bytes.Start < pages.Start {
		t.watch(slot, area, wordAt(bytes, bytes.Start))
	}
	return func() {
		if protected {
			protect(pages, protection)
		}
		t.free(slot)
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

func (t *Traps) free(slot int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watchpoints = slices.DeleteFunc(t.watchpoints, func(w *watchpoint) bool {
		if w.slot == slot {
			w.remove()
		}
		return w.slot == slot
	})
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
