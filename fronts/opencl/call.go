package opencl

import (
	"slices"
	"strings"
	"sync"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

// word is a C argument, handle or void pointer.
type word = uintptr

// entry is a slot of the dispatch table. The table is generated from OpenCL's description
// and the signatures of the entry points' bodies: see internal/gen/fronts/opencl.go.
type entry struct {
	name       string
	statusWord int
	// command is the type of the command that it enqueues, if any.
	command uint32
	serve   func(c *call, words []uintptr) error
}

func (e *entry) String() string { return e.name }
func (e *entry) Releases() bool { return strings.HasPrefix(e.name, "clRelease") }
func (e *entry) isQuery() bool  { return strings.HasPrefix(e.name, "clGet") }

// Slot returns the place in the dispatch table of an entry point such as
// "clFinish", or -1.
func Slot(name string) int {
	return slices.IndexFunc(entries[:], func(e entry) bool { return e.name == name })
}

// StatusWord returns the index of the argument through which the entry point in a
// slot gives its status. It is 0 if the status is returned, and -1 if there is none.
func StatusWord(slot int) int { return entries[slot].statusWord }

// call is one call from C.
type call struct {
	*Driver
	codec cabi.Codec
	entry *entry
	// result is what C gets, unless that is the status.
	result uintptr

	// The rest is set by an entry point that enqueues.
	queue    ur.Queue
	order    order
	blocking bool
}

// idleCalls recycles calls, to save an allocation on each. Nothing may keep a call once it has returned.
var idleCalls = sync.Pool{New: func() any { return new(call) }}

// Serve calls the entry point in a slot of the dispatch table. Each C argument is one
// of the words, of which there may be too many. It returns what C gets.
func (d *Driver) Serve(slot int, words []uintptr) uintptr {
	e := &entries[slot]
	c := idleCalls.Get().(*call)
	c.Driver, c.entry, c.codec.Peer = d, e, (*peer)(c)
	status := statusOf(cabi.Guard(e, d.mock.Report, func() error {
		err := c.serve(words)
		if e.command != 0 {
			err = c.finishEnqueue(err)
		}
		c.noteRefusal(err)
		return err
	}))
	result := c.result
	*c = call{}
	idleCalls.Put(c)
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
	return result
}

func (c *call) serve(words []uintptr) (err error) {
	defer catchFailedQuery(&err)
	return c.entry.serve(c, words)
}

// noteRefusal passes on an error of the driver's own. Programs ask what a device lacks all the
// time, and then do without.
func (c *call) noteRefusal(err error) {
	status, isOwn := err.(cl.Status) //nolint:errorlint // The driver never wraps its own statuses.
	if isOwn && c.config.Refused != nil && !c.entry.isQuery() {
		c.config.Refused(c.entry.name + " failed with " + status.Error())
	}
}

func unsupported(c *call, _ []word) error { return c.refuse() }

// give returns an object to C. A link that fails still gives a program, which holds the log.
func (c *call) give(made handles.Handle, err error) error {
	if made != 0 {
		c.result = c.cells.Address(made)
	}
	return err
}

// store writes an output, unless C passed null for it.
func store[T any](to *T, value T) {
	if to != nil {
		*to = value
	}
}
