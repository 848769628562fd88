package opencl

import (
	"slices"
	"strings"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

// entry is a slot of the dispatch table. The table is generated from the signatures of
// the entry points' bodies: see internal/gen/fronts/opencl.txt.
type entry struct {
	name string
	// words counts the C arguments, where they matter.
	words      int
	statusWord int
	// command is the type of the command that it enqueues, if any.
	command uint32
	serve   func(c *call, words []uintptr) error
}

func (e *entry) String() string { return e.name }
func (e *entry) Releases() bool { return strings.HasPrefix(e.name, "clRelease") }

// Slots is the length of the dispatch table.
const Slots = 149

// Slot returns the place in the dispatch table of an entry point such as
// "clFinish", or -1.
func Slot(name string) int {
	return slices.IndexFunc(entries[:], func(e entry) bool { return e.name == name })
}

// StatusWord returns the index of the argument through which the entry point in a
// slot gives its status. It is 0 if the status is returned, and -1 if there is none.
func StatusWord(slot int) int { return entries[slot].statusWord }

// Releases reports whether the entry point in a slot releases an object or frees memory.
func Releases(slot int) bool { return entries[slot].Releases() || entries[slot].name == "clSVMFree" }

// call is one call from C.
type call struct {
	*Driver
	entry *entry
	// result is what C gets, unless that is the status.
	result uintptr

	// The rest is set by an entry point that enqueues.
	queue    ur.Queue
	order    order
	event    ur.Event
	blocking bool
}

// Serve calls the entry point in a slot of the dispatch table. Each C argument is one
// of the words, of which there may be too many. It returns what C gets.
func (d *Driver) Serve(slot int, words []uintptr) uintptr {
	e := &entries[slot]
	c := &call{Driver: d, entry: e}
	status := statusOf(cabi.Guard(e, d.mock.Report, func() error {
		err := e.serve(c, words)
		if e.command != 0 {
			err = c.finishEnqueue(err)
		}
		return err
	}))
	if e.statusWord == 0 {
		return uintptr(status)
	}
	if e.statusWord > 0 && words[e.statusWord] != 0 {
		// A bad pointer is reported, and there is nowhere to say more.
		_ = cabi.Guard(e, d.mock.Report, func() error {
			*cabi.At[cl.Status](words[e.statusWord]) = status
			return nil
		})
	}
	return c.result
}

// give has C get an object. A link that fails still gives a program, which holds the log.
func (c *call) give(made handles.Handle, err error) error {
	if made != 0 {
		c.result = c.cells.Address(made)
	}
	return err
}

// store writes an output that C may have declined.
func store[T any](to *T, value T) {
	if to != nil {
		*to = value
	}
}
