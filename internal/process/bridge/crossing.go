package bridge

import (
	"errors"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

func (t *Test) openLine() (linePaths, error) {
	pipe, paths, err := newPipes(t.peer)
	if err == nil {
		go t.serveLine(newLine(t.peer, pipe))
	}
	return paths, err
}

// serveLine takes calls through the hooks until the process ends. A hook that ends the
// goroutine has the process stopped.
func (t *Test) serveLine(l *line) {
	defer l.pipe.Close() //nolint:errcheck // Closing a pipe loses nothing.
	for {
		r, err := receive[request](l)
		if err != nil {
			return
		}
		c := &crossing{Test: t, line: l, params: r.Function.NewParams(), first: r.Inputs}
		t.unpack(c.params, r.Inputs)
		c.deferred = pending(c.params) != nil
		t.latest.Store(c)
		t.owner.Active(t)
		c.run()
	}
}

// crossing is a call of the program's on its way through the hooks.
type crossing struct {
	*Test
	params ur.Params
	// first is the parameters as they came.
	first fields

	// mu has the hooks hand the call on once at a time.
	mu   sync.Mutex
	line *line
	// deferred is set while the program's destination is left for the device to fill.
	deferred, over bool
}

func (c *crossing) run() {
	err := callbacks.ErrAborted
	defer func() { c.end(err) }()
	c.guard(func() { err = friend.Of(c.mock).Serve(c.params, ur.Handler(c.handOn)) })
}

// handOn has the program's machine answer, with the inputs as the hooks have left them.
func (c *crossing) handOn(call ur.Params) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.over {
		return c.refuse(call, errors.New("a hook handed the call on after it had returned"))
	}
	changes, err := c.pack(call, func(field ur.Field, value reflect.Value) bool {
		return !isDestination(call, field) || !c.isOwnDestination(value.Bytes())
	})
	if later := pending(call); len(later) > 0 && !c.isOwnDestination(later) {
		err = ErrLocalMemory
	}
	if err != nil {
		return c.refuse(call, err)
	}
	if err := send(c.line, step{Kind: stepHandOn, Changes: changes.without(c.first)}); err != nil {
		return err
	}
	result, err := receive[outcome](c.line)
	if err != nil {
		return err
	}
	c.deferred = pending(call) != nil
	c.unpackOutputs(call, result.Outputs)
	return result.Err
}

// Describe asks the process about an address. Tracers do so for most calls, so it uses
// the line of a call that is waiting for its hooks, if there is one.
func (t *Test) Describe(address uint64) Place {
	if c := t.latest.Load(); c != nil && c.mu.TryLock() {
		defer c.mu.Unlock()
		if !c.over && send(c.line, step{Kind: stepDescribe, Address: address}) == nil {
			place, _ := receive[Place](c.line) // A process that has ended knows no address.
			return place
		}
	}
	return t.Machine.Describe(address)
}

// isOwnDestination reports whether dst stands for the slice that the program gave.
func (c *crossing) isOwnDestination(dst []byte) bool {
	own := effects.Of(c.params.Function()).Destination.In(c.params).Bytes()
	return len(dst) == len(own) && unsafe.SliceData(dst) == unsafe.SliceData(own)
}

func (c *crossing) end(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.over = true
	// The device may be filling a destination that no hook has written.
	isWritten := func(b byte) bool { return b != 0 }
	outputs, failure := c.packOutputs(c.params, !c.deferred || slices.ContainsFunc(pending(c.params), isWritten))
	if failure != nil {
		outputs, err = nil, c.refuse(c.params, failure)
	}
	_ = send(c.line, step{End: outcome{outputs, err}}) // It fails only if the caller is gone.
}
