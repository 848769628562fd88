package ze

import (
	"reflect"
	"slices"
	"sync"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/watchdog"
)

// Tracer is a Level Zero tracer. It starts disabled, and holds a prologue and an
// epilogue for each entry point: see [SetCallbacks].
//
// A call runs the prologues of the tracers that were enabled when it began, in the order
// in which they were enabled, and at its end their epilogues in that same order.
// Callbacks make their own calls on [Mock.Untraced].
type Tracer struct {
	mock *Mock

	// The rest is guarded by the lock of the mock's tracers.
	state tracerState
	// callbacks has the function that begins a call, by the type of its parameters.
	callbacks map[reflect.Type]beginCall
	// running counts the calls that began while the tracer was enabled.
	running int
	// idle is closed when the last of them ends, if the tracer was disabled before then.
	idle chan struct{}
}

// beginCall runs a prologue and returns its epilogue.
type beginCall func(Params) (end func(error))

type tracerState uint8

const (
	disabled tracerState = iota
	enabled
	// draining means disabled, with older calls still running. Only Destroy leaves this state.
	draining
	destroyed
)

// tracers holds all of a mock's tracers behind one hook, so that a call sees a consistent set.
type tracers struct {
	hooked sync.Once
	mu     sync.Mutex
	// enabled is replaced, never changed.
	enabled []*Tracer
}

// NewTracer returns a disabled tracer with no callbacks.
func (m *Mock) NewTracer() *Tracer {
	m.tracers.hooked.Do(func() {
		callbacks.Trace(m.On.All(), callbacks.Tracer[Params]{Prologue: m.tracers.begin, Epilogue: m.tracers.end})
	})
	return &Tracer{mock: m, callbacks: map[reflect.Type]beginCall{}}
}

// SetCallbacks gives a disabled tracer its callbacks for the entry point whose
// parameters are P. If P is [Params], they are for each one that has none of its own.
func SetCallbacks[P Params](t *Tracer, c callbacks.Tracer[P]) error {
	t.mock.tracers.mu.Lock()
	defer t.mock.tracers.mu.Unlock()
	if t.state != disabled {
		return ErrInvalidArgument
	}
	t.callbacks[reflect.TypeFor[P]()] = func(params Params) func(error) {
		call := &callbacks.Traced[P]{Params: params.(P)}
		if c.Prologue != nil {
			c.Prologue(call)
		}
		return func(err error) {
			call.Err = err
			if c.Epilogue != nil {
				c.Epilogue(call)
			}
		}
	}
	return nil
}

// SetEnabled turns a tracer on or off. One that is turned off while it traces a call
// can from then on only be destroyed.
func (t *Tracer) SetEnabled(enable bool) error {
	all := t.mock.tracers
	all.mu.Lock()
	defer all.mu.Unlock()
	switch {
	case t.state == destroyed:
		return ErrInvalidArgument
	case t.state == draining:
		return ErrHandleObjectInUse
	case enable && t.state == disabled:
		t.state, all.enabled = enabled, append(slices.Clip(all.enabled), t)
	case !enable && t.state == enabled:
		t.state, all.enabled = disabled, slices.DeleteFunc(slices.Clone(all.enabled), func(other *Tracer) bool { return other == t })
		if t.running > 0 {
			t.state, t.idle = draining, make(chan struct{})
		}
	}
	return nil
}

// Destroy waits for the calls that a disabled tracer still traces, and ends its life.
func (t *Tracer) Destroy() error {
	all := t.mock.tracers
	all.mu.Lock()
	state, idle := t.state, t.idle
	if state != enabled {
		t.state = destroyed
	}
	all.mu.Unlock()
	switch state {
	case enabled:
		return ErrHandleObjectInUse
	case destroyed:
		return ErrInvalidArgument
	case disabled:
		return nil
	}
	timer := watchdog.Start(t.mock.hub.Watchdog)
	defer timer.Stop()
	select {
	case <-idle:
		return nil
	case <-timer.C:
		m := t.mock.backend.ur
		m.Report(finding.Finding{
			Kind: finding.Deadlock, EntryPoint: "zelTracerDestroy",
			Message: "destroying a tracer waits for a call that does not end, such as the one whose callback destroys it",
			Notes:   misuse.At(nil, "it was destroyed", m.Handles.Here()),
		})
		return ErrHandleObjectInUse
	}
}

// tracedCall is the tracers of one call, and the epilogues of those that have begun it.
type tracedCall struct {
	tracers []*Tracer
	ends    []func(error)
}

func (all *tracers) begin(call *callbacks.Traced[Params]) {
	all.mu.Lock()
	traced := &tracedCall{tracers: all.enabled}
	for _, t := range traced.tracers {
		t.running++
	}
	all.mu.Unlock()
	// A prologue may panic, or end its goroutine with t.Fatal.
	defer func() {
		if call.Slot == nil {
			all.finish(traced, callbacks.ErrAborted)
		}
	}()
	for _, t := range traced.tracers {
		// The callbacks cannot change while a call is running.
		begin := t.callbacks[reflect.TypeOf(call.Params)]
		if begin == nil {
			begin = t.callbacks[reflect.TypeFor[Params]()]
		}
		if begin != nil {
			traced.ends = append(traced.ends, begin(call.Params))
		}
	}
	call.Slot = traced
}

func (all *tracers) end(call *callbacks.Traced[Params]) {
	all.finish(call.Slot.(*tracedCall), call.Err)
}

func (all *tracers) finish(traced *tracedCall, err error) {
	defer func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		for _, t := range traced.tracers {
			t.running--
			if t.running == 0 && t.idle != nil {
				close(t.idle)
			}
		}
	}()
	for _, end := range traced.ends {
		end(err)
	}
}
