package sim

import (
	"fmt"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
)

// Nothing in this file runs a command, orders one or makes a finding of a bad handle.

// Command describes an entry of a queue.
type Command struct {
	// ID counts commands and hand-completed events from 1, in the order they were
	// made. It is zero for the predicate of a hold.
	ID    uint64
	Kind  ur.Command
	Queue ur.Queue
	// Event is null if none was asked for.
	Event ur.Event
	// Kernel is the name of the kernel that is launched.
	Kernel string
	// Bytes is the amount that is copied or filled.
	Bytes int
}

func (c *command) describe() Command {
	described := Command{ID: c.ID(), Kind: c.kind, Queue: ur.Queue(c.queue.Handle()), Event: c.event.handle()}
	switch w := c.work.(type) {
	case *kernelLaunch:
		described.Kernel = w.body.Info().Name
	case *transfer:
		described.Bytes = int(w.bytes())
	}
	return described
}

func describeAll(commands []*graph.Command) (described []Command) {
	for _, c := range commands {
		described = append(described, commandOf(c).describe())
	}
	return described
}

// Completed is a command that has run or failed.
type Completed struct {
	Command
	Device ur.Device
	// After holds the IDs of what it directly waited for, by its wait list or by the
	// order of its queue.
	After []uint64
	// The times are virtual nanoseconds, as profiling gives them.
	Queued, Start, End uint64
	// Raced is set if it had a data race with a command that ran before it.
	Raced bool
	// Footprint has the longest span that it read, and the longest that it wrote, of each
	// allocation, buffer and image. It is empty without [Machine.KeepFootprints].
	Footprint []Span
	// Err is nil unless it failed.
	Err error
}

// Observe calls observer for each command enqueued from now on, once it is done. No lock is
// held, so it may call the machine.
func (m *Machine) Observe(observer func(Completed)) (stop func()) {
	core := m.core()
	remove := core.observers.add(observer)
	core.rewireObservers()
	return m.relay(func() {
		remove()
		core.rewireObservers()
	}, func(c controls) func() { return c.Observe(observer) })
}

// rewireObservers gives the graph an observer only while the machine has one, which spares the
// graph its bookkeeping otherwise.
func (c *core) rewireObservers() {
	c.observers.mu.Lock()
	defer c.observers.mu.Unlock()
	if len(c.observers.all()) == 0 {
		c.graph.Observe(nil)
		return
	}
	c.graph.Observe(func(node *graph.Command, after []uint64) {
		done, status := commandOf(node), c.graph.Peek(node)
		for _, observer := range c.observers.all() {
			(*observer)(Completed{
				Command: done.describe(), Device: ur.Device(done.queue.device.Handle()), After: slices.Clone(after),
				Queued: status.Times.Queued, Start: status.Times.Start, End: status.Times.End,
				Raced: done.raced, Footprint: done.spans(), Err: status.Err,
			})
		}
	})
}

// Pending returns how many commands are unfinished, and says where the oldest of
// them, up to limit, came from.
func (f friends) Pending(limit int) (count int, oldest []finding.Note) {
	pending := f.machine.core().graph.Pending(0)
	for _, c := range pending[:min(limit, len(pending))] {
		oldest = append(oldest, commandOf(c).notes()...)
	}
	return len(pending), oldest
}

// Progress returns how many commands have finished, and whether one is running.
func (f friends) Progress() (finished uint64, running bool) { return f.machine.core().graph.Progress() }

// ShowLaunchesOn has the progress of long launches shown. Call it before the machine is used.
func (f friends) ShowLaunchesOn(display launch.Display) { f.machine.meter = launch.NewMeter(display) }

// Now returns the virtual time in nanoseconds. It advances as commands are enqueued
// and as the host sees them finish.
func (m *Machine) Now() uint64 { return m.core().graph.Now() }

// Status returns an event's status. Unlike the query, it is not a poll.
func (m *Machine) Status(h ur.Event) (ur.EventStatus, error) {
	e, err := find(m, h, dummyEvent)
	if err != nil {
		return 0, err
	}
	return eventStatus(m.core().graph.Peek(&e.latest().Command)), nil
}

// DependsOn reports whether the command of one event is sure to start after that of
// another has finished: by wait lists, by the order of queues, or because the host
// waited in between. The events may have been released, if not long ago.
func (m *Machine) DependsOn(later, earlier ur.Event) (bool, error) {
	var commands []*graph.Command
	for _, h := range []ur.Event{earlier, later} {
		e, err := findRecent(m, h, dummyEvent)
		if err != nil {
			return false, err
		}
		commands = append(commands, &e.latest().Command)
	}
	return m.core().graph.Ordered(commands[0], commands[1]), nil
}

// Location is a place in the machine's memory. It holds no host address.
type Location struct {
	// Allocation is a name such as "usm#3".
	Allocation string
	// Offset may lie a little outside of the allocation.
	Offset int
	Freed  bool
}

// String returns the location as "usm#3+16".
func (l Location) String() string {
	if l.Offset == 0 {
		return l.Allocation
	}
	return fmt.Sprintf("%s%+d", l.Allocation, l.Offset)
}

// Locate describes a pointer into memory that the machine handed out, and reports
// false for any other.
func (m *Machine) Locate(ptr ur.Ptr) (Location, bool) {
	block := m.core().space.Find(ptr.Addr())
	if block == nil {
		return Location{}, false
	}
	return Location{nameOf(block), int(ptr.Addr() - block.Address()), isFreed(block)}, true
}

// Allocation returns the handle of the USM allocation or the virtual range that ptr
// points into, or null.
func (m *Machine) Allocation(ptr ur.Ptr) handles.Handle {
	if block := m.core().space.Find(ptr.Addr()); block != nil && !isNameless(block) {
		switch owner := block.Owner().(type) {
		case *allocation:
			return owner.Handle()
		case *reservation:
			return owner.Handle()
		}
	}
	return 0
}

// AddressOf returns where a buffer's bytes lie, which is its native handle on Level
// Zero. It reports false for an image, or what is no live buffer.
func (m *Machine) AddressOf(h ur.Mem) (uint64, bool) {
	b, err := find(m, h, dummyMem)
	if err != nil || b.image != nil {
		return 0, false
	}
	return b.view.Address(), true
}

// ReadUSM returns a copy of the size bytes at a pointer, as they are now.
func (m *Machine) ReadUSM(ptr ur.Ptr, size int) ([]byte, error) {
	block := m.core().space.Find(ptr.Addr())
	if block == nil || isFreed(block) {
		return nil, fmt.Errorf("%w: %v points into no live allocation", ur.ErrInvalidMemObject, ptr)
	}
	view, ok := block.At(ptr.Addr(), uint64(size))
	if !ok {
		return nil, fmt.Errorf("%w: %d bytes do not fit in %s", ur.ErrInvalidSize, size, nameOf(block))
	}
	return m.read(view)
}

// ReadMem returns a copy of the bytes of a buffer or an image, as they are now.
func (m *Machine) ReadMem(h ur.Mem) ([]byte, error) {
	b, err := find(m, h, dummyMem)
	if err != nil {
		return nil, err
	}
	return m.read(b.view)
}

func (m *Machine) read(view memory.View) (data []byte, err error) {
	if err := view.Check(false); err != nil {
		return nil, err
	}
	if !memory.HostHasRoom(view.Size) {
		return nil, ur.ErrOutOfHostMemory
	}
	data = make([]byte, view.Size)
	stuck := m.core().graph.Exclusively(call{what: label("reading memory")}, func() {
		m.core().hostWatch.Inspect(func() { err = view.Read(data) })
	})
	if stuck != nil {
		err = waitError(stuck)
	}
	if err != nil {
		return nil, err
	}
	return data, nil
}
