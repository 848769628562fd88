package sim

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/race"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// work is what a command does. It does not change once it is made, so it may run
// more than once.
type work interface {
	// run does the work for c, and returns the virtual nanoseconds that it took. It
	// tells [command.touch] of the bytes that it reads and writes.
	run(c *command) (elapsed uint64, err error)
	// objects returns what must not die before the work has run.
	objects() []*handles.Object
	// names visits the blocks that the work is given.
	names(space *memory.Space, visit func(*memory.Block))
}

// command is one entry of a queue or, with no queue, an event that the test
// completes by hand.
type command struct {
	graph.Command
	machine *Machine
	queue   *queue
	// work is nil for a command that only waits.
	work work
	// event is nil if none was asked for.
	event *event
	// footprint is nil unless it is kept. It is a pointer to keep commands small.
	footprint *[]Span
	// watched is nil unless the host's accesses to its memory are.
	watched *watched
	// ahead is nil unless the work was done before the schedule asked for it.
	ahead *result
	// site is zero if the command's event holds it instead.
	site handles.Site
	// unreset is the handle of a pool event that the command signals, if a wait that was meant for
	// the command has found that event still signaled. Otherwise it is zero.
	unreset atomic.Uint64
	fn      ur.Function
	kind    ur.Command
	// fatal makes the command lose its device.
	fatal bool
	// blocking is set if the call that enqueued it waits for it.
	blocking bool
	// beforeFailure is set if the command is known to have been enqueued before its test failed.
	beforeFailure bool
	// replayed is set if the work was recorded, and will run again.
	replayed bool
	// raced is set once a race with an earlier command has been reported.
	raced bool
	// usedHostAtomics is set once a kernel has accessed host memory atomically.
	usedHostAtomics bool
	// givenHostMemory is set if the command does not block, and is given memory that the host can touch.
	givenHostMemory bool
	// migrates is set if the work may be a copy that the client's runtime makes by itself.
	migrates bool
}

func commandOf(c *graph.Command) *command { return c.Task().(*command) }

func unholdAll(objects []*handles.Object) {
	for _, o := range objects {
		o.Unhold()
	}
}

func (c *command) engine() *graph.Engine {
	switch c.work.(type) {
	case nil, *hostTask:
		return nil
	case *transfer, mapWork:
		return &c.queue.device.silicon.copier
	}
	return &c.queue.device.silicon.compute
}

// Run implements [graph.Task].
func (c *command) Run(inherited error) (elapsed uint64, err error) {
	if c.work != nil {
		defer c.letGo()
	}
	q := c.queue
	if c.fatal && !q.context.hasLost(q.device) {
		c.machine.lose(q.device.silicon)
	}
	switch {
	case q.context.hasLost(q.device):
		return 0, ur.ErrDeviceLost
	case inherited != nil || c.work == nil:
		return 0, inherited
	case c.ahead != nil:
		return c.ahead.elapsed, c.ahead.err
	}
	return c.doWork()
}

// letGo releases what the work needed, since the command itself may be remembered for a long
// time.
func (c *command) letGo() {
	if t, ok := c.work.(*transfer); ok && !c.replayed {
		for _, block := range [...]*memory.Block{t.dst.view.Block, t.src.view.Block} {
			if block != nil && block.Owner() == hostMemory {
				c.machine.core().space.Free(block)
			}
		}
	}
	if w, ok := c.work.(mapWork); ok && w.direction == toDevice {
		w.discard()
	}
	if core := c.machine.core(); core.lastUses.announcesEnds.Load() {
		// The program may hear of an object's end, and must then find the command finished.
		objects := c.work.objects()
		core.graph.Defer(&c.Command, func() { unholdAll(objects) })
		return
	}
	unholdAll(c.work.objects())
}

// waitError returns the error for a wait that ended with the graph's err.
func waitError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ur.ErrDeviceLost):
		return ur.ErrDeviceLost
	case errors.Is(err, graph.ErrDeadlock):
		// This is the error that a driver gives when a device hangs.
		return fmt.Errorf("%w: %w", ur.ErrDeviceLost, err)
	}
	return fmt.Errorf("%w: %w", ur.ErrInEventListExecStatus, err)
}

func labelOf(node *graph.Command) race.Label {
	c := commandOf(node)
	label := race.Label{Name: c.fn.String(), Site: c.origin().Fingerprint()}
	if l, ok := c.work.(*kernelLaunch); ok {
		label.Name = l.body.Info().Name
	}
	return label
}

// origin returns where the command was enqueued.
func (c *command) origin() handles.Site {
	if c.site.IsZero() && c.event != nil {
		made, _ := c.event.Sites()
		return made
	}
	return c.site
}

func (c *command) String() string { return c.Phrase().Text }

// Phrase names the command in a report.
func (c *command) Phrase() misuse.Phrase {
	if c.queue == nil {
		return misuse.Phrasef("%v", c.event)
	}
	var itself misuse.Phrase
	// A command has no ID until it is submitted.
	if c.ID() != 0 {
		itself.Commands = []uint64{c.ID()}
	}
	if l, ok := c.work.(*kernelLaunch); ok {
		return misuse.Phrasef("kernel %v on %v", misuse.Kernel(kernelname.Short(l.body.Info().Name)), c.queue).About(c.fn, itself)
	}
	return misuse.Phrasef("%v on %v", c.fn, c.queue).About(itself)
}

// notes say where the command came from. They leave out its event, so that the
// findings of a loop are alike and fold into one.
func (c *command) notes() []finding.Note {
	site := c.origin()
	if c.queue == nil {
		return misuse.At(nil, c.String()+" was made", site)
	}
	notes := misuse.At(nil, c.String()+" was enqueued", site)
	if l, ok := c.work.(*kernelLaunch); ok && len(notes) > 0 {
		notes[0].Kernel, notes[0].Symbol = kernelname.Short(l.body.Info().Name), l.body.Info().Name
	}
	if e := handles.Handle(c.unreset.Load()); e != 0 {
		notes = append(notes, finding.Note{Text: fmt.Sprintf("it signals %v, but that had not been reset and was still signaled, so a wait for it ended at once", e)})
	}
	return notes
}

// report reports a misuse that came to light while the command ran.
func (c *command) report(kind finding.Kind, notes []finding.Note, format string, args ...any) {
	message := misuse.Phrasef("%v %v", c, misuse.Phrasef(format, args...))
	c.tell(message.Finding(kind, append(c.notes(), notes...)))
}
