package bridge

import (
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// Owner is told what becomes of a [Test].
type Owner interface {
	// Active says that a process has joined, or begun a call that has hooks.
	Active(*Test)
	// Abort says that a hook has panicked, or ended its goroutine as t.Fatal does.
	Abort()
}

// Test is the test's end of the connection to one process.
type Test struct {
	*peer
	// Machine is set before the owner first hears of the process.
	Machine  Machine
	Identity handles.Identity

	mock   *urmock.Mock
	owner  Owner
	number atomic.Uint64
	// calls holds each *crossing by its number.
	calls sync.Map
}

// NewTest returns the end for a process that has just connected.
func NewTest(m *urmock.Mock, owner Owner, send func(message []byte) error) *Test {
	t := &Test{Identity: m.Handles.StandIn(), mock: m, owner: owner}
	t.peer = newPeer(testSide, send, t.guard)
	t.export(reflect.ValueOf(join(t.join)))
	return t
}

// Ended reports whether the process is gone.
func (t *Test) Ended() bool {
	select {
	case <-t.ended:
		return true
	default:
		return false
	}
}

func (t *Test) join(machine Machine) (hooks, error) {
	t.Machine = machine
	machine.Assume(t.Identity)
	stop := t.mock.Sim.Lead(machine.Controls)
	go func() {
		<-t.ended
		stop()
	}()
	t.owner.Active(t)
	return hooks{t.begin, t.resume, t.mock.Sim.Config().Skip}, nil
}

// guard runs the test's own code, where no caller would see it panic or exit.
func (t *Test) guard(f func()) {
	returned := false
	defer func() {
		if cause := recover(); cause != nil {
			t.mock.Report(finding.Finding{
				Kind: finding.Panic, Message: fmt.Sprintf("a hook on a native program panicked: %v", cause),
				Notes: []finding.Note{{Text: string(debug.Stack())}},
			})
		}
		if !returned {
			t.owner.Abort()
		}
	}()
	f()
	returned = true
}

// Call makes a call on the process's machine.
func (t *Test) Call(call ur.Params) error {
	inputs, err := t.pack(call, everything)
	if len(pending(call)) > 0 {
		err = ErrLocalMemory
	}
	if err != nil {
		return t.refuse(call, err)
	}
	result, err := t.Machine.Call(call.Function(), inputs)
	if err != nil {
		return err
	}
	t.unpackOutputs(call, result.Outputs)
	return result.Err
}

// refuse reports a call that cannot cross, as its caller may drop the error.
func (t *Test) refuse(call ur.Params, err error) error {
	t.mock.Report(finding.Finding{Kind: finding.Unsupported, Message: fmt.Sprintf("%v: %v", call.Function(), err)})
	return err
}

// crossing is a call of the program's on its way through the hooks.
type crossing struct {
	*Test
	number uint64
	params ur.Params
	// first is the parameters as they came.
	first    fields
	steps    chan step
	outcomes chan outcome

	// mu has the hooks hand the call on once at a time.
	mu sync.Mutex
	// deferred is set while the program's destination is left for the device to fill.
	deferred, over bool
}

func (t *Test) begin(f ur.Function, inputs fields) (step, error) {
	c := &crossing{
		Test: t, number: t.number.Add(1), params: f.NewParams(), first: inputs,
		steps: make(chan step), outcomes: make(chan outcome, 1),
	}
	t.unpack(c.params, inputs)
	c.deferred = pending(c.params) != nil
	t.calls.Store(c.number, c)
	t.owner.Active(t)
	go c.run()
	return c.await()
}

func (t *Test) resume(number uint64, result outcome) (step, error) {
	found, ok := t.calls.Load(number)
	if !ok {
		return step{}, ErrEnded
	}
	c := found.(*crossing)
	c.outcomes <- result
	return c.await()
}

func (c *crossing) await() (step, error) {
	select {
	case s := <-c.steps:
		return s, nil
	case <-c.ended:
		return step{}, ErrEnded
	}
}

func (c *crossing) run() {
	err := callbacks.ErrAborted
	defer func() { c.end(err) }()
	c.guard(func() { err = c.mock.Serve(c.params, ur.Handler(c.handOn)) })
}

// handOn has the program's machine answer, with the inputs as the hooks have left them.
func (c *crossing) handOn(call ur.Params) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.over {
		return c.refuse(call, errors.New("a hook handed the call on after it had returned"))
	}
	changes, err := c.pack(call, func(field ur.Field, value reflect.Value) bool {
		return !isDestination(field, value) || !c.isOwnDestination(value.Bytes())
	})
	if later := pending(call); len(later) > 0 && !c.isOwnDestination(later) {
		err = ErrLocalMemory
	}
	if err != nil {
		return c.refuse(call, err)
	}
	c.take(step{HandOn: c.number, Changes: changes.without(c.first)})
	select {
	case result := <-c.outcomes:
		c.deferred = pending(call) != nil
		c.unpackOutputs(call, result.Outputs)
		return result.Err
	case <-c.ended:
		return ErrEnded
	}
}

// isOwnDestination reports whether dst stands for the slice that the program gave.
func (c *crossing) isOwnDestination(dst []byte) bool {
	own := reflect.ValueOf(c.params).Elem().FieldByName("Dst").Bytes()
	return len(dst) == len(own) && unsafe.SliceData(dst) == unsafe.SliceData(own)
}

func (c *crossing) end(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.over = true
	c.calls.Delete(c.number)
	// The device may be filling a destination that no hook has written.
	isWritten := func(b byte) bool { return b != 0 }
	outputs, failure := c.packOutputs(c.params, !c.deferred || slices.ContainsFunc(pending(c.params), isWritten))
	if failure != nil {
		outputs, err = nil, c.refuse(c.params, failure)
	}
	c.take(step{End: outcome{outputs, err}})
}

func (c *crossing) take(s step) {
	select {
	case c.steps <- s:
	case <-c.ended:
	}
}
