package callbacks

import "errors"

// Bypass reports whether a call may go straight to the back end, and if so counts
// it. Otherwise the mock must use [Begin] and [Run].
func Bypass[P any](p *Point[P]) bool {
	s := p.state.Load()
	if s == nil || !s.idle.Load() {
		return false
	}
	s.bypassed.Add(1)
	return true
}

// Ticket stands for a call that has begun.
type Ticket struct{ state *state }

// chunkSize is how many parameter structs are allocated at once for a busy point.
// A struct is never reused, since a hook may have kept it.
const chunkSize = 32

type chunk[S any] struct {
	// first is the number of the call that gets the first struct.
	first   uint64
	structs [chunkSize]S
}

// Begin counts a call, and returns a zeroed parameter struct for the mock to fill
// and hand to [Run] with the ticket.
func Begin[S any](p *Point[*S]) (*S, Ticket) {
	s := p.state.Load()
	if s == nil {
		s = p.get()
	}
	// Each call has its own number, which spares the chunk a counter.
	n := s.begun.Add(1)
	if c, _ := s.chunk.Load().(*chunk[S]); c != nil && n-c.first < chunkSize {
		return &c.structs[n-c.first], Ticket{s}
	}
	if n <= chunkSize {
		return new(S), Ticket{s}
	}
	c := &chunk[S]{first: n}
	s.chunk.Store(c)
	return &c.structs[0], Ticket{s}
}

// Mode is a set of options for [Run].
type Mode uint8

// The options.
const (
	// Untraced skips tracers, for calls that a tracer makes.
	Untraced Mode = 1 << iota
	// Undoable asks for [Owner.Checkpoint].
	Undoable
	// Direct takes no notice of [Hub.Divert].
	Direct
)

// Params is a parameter struct that can make its call on a back end of type B.
type Params[B any] interface {
	Call(backend B) error
}

// Run takes a call through the hooks of its point and the back end.
func Run[B any](hub *Hub, ticket Ticket, params Params[B], backend B, mode Mode) error {
	s := ticket.state
	if s.hub.Load() == nil {
		hub.adopt(s)
	}
	defer hub.end(s)
	if detour := hub.detour.Load(); detour != nil && mode&Direct == 0 {
		backend = (*detour).(B)
	}
	hooks := s.hooks.Load()
	switch {
	case hub.closed.Load():
		return hub.Owner.Closed(params)
	case hooks == nil:
		return params.Call(backend)
	case len(hooks[trace]) > 0:
		return traced(hooks[trace], params, mode, func() error {
			return hub.verify(hooks, params, runHooks(hub, hooks, params, backend, mode))
		})
	}
	return runHooks(hub, hooks, params, backend, mode)
}

func runHooks[B any](hub *Hub, hooks *snapshot, params Params[B], backend B, mode Mode) (err error) {
	if len(hooks[before]) > 0 {
		if err := hub.runBefore(hooks[before], params); err != nil {
			return err
		}
	}
	if len(hooks[replace]) > 0 {
		err = answer(hub, hooks[replace], params, backend, mode)
	} else {
		err = params.Call(backend)
	}
	switch {
	case err != nil && (len(hooks[after]) == 0 || !hub.reconsiders(params, err)):
		return err
	case mode&Undoable != 0 && len(hooks[after]) > 0:
		return hub.runUndoable(hooks[after], params)
	}
	return runAfter(hooks[after], params)
}

func (h *Hub) runBefore(hooks []*Hook, params any) (err error) {
	for _, hook := range hooks {
		switch {
		case err != nil && hook.counts:
			_ = hook.run(params) // The earlier error stands.
		case err != nil:
		case hook.gate != nil:
			err = hook.gate.hold(h, params)
		default:
			err = hook.run(params)
		}
		if err != nil && !fails(err) {
			err = nil
		}
	}
	return err
}

// fails reports whether an error from a hook is meant as one.
func fails(err error) bool {
	code, isCode := err.(interface{ Succeeded() bool })
	return (!isCode || !code.Succeeded()) && !errors.Is(err, ErrPass)
}

// answer asks the replace hooks, newest first, and then the back end.
func answer[B any](hub *Hub, hooks []*Hook, params Params[B], backend B, mode Mode) error {
	if len(hooks) == 0 {
		return params.Call(backend)
	}
	hook, older := hooks[len(hooks)-1], hooks[:len(hooks)-1]
	var err error
	if hook.around == nil {
		err = hook.run(params)
	} else {
		var handedOn bool
		next := func() error { return answer(hub, older, params, backend, mode) }
		if handedOn, err = hub.runAround(hook, params, mode, next); handedOn {
			return err
		}
	}
	switch {
	case errors.Is(err, ErrPass):
		return answer(hub, older, params, backend, mode)
	case err != nil && fails(err):
		return err
	}
	hub.Owner.Replaced(params, hook.installer)
	return nil
}

// runAround reports whether the hook called next, and if so the call's outcome.
func (h *Hub) runAround(hook *Hook, params any, mode Mode, next func() error) (handedOn bool, err error) {
	var (
		undos    []func()
		answered error
	)
	err = ErrAborted
	defer func() {
		for i := 0; err != nil && i < len(undos); i++ {
			undos[i]()
		}
	}()
	err = hook.around(params, func() error {
		handedOn = true
		if answered = next(); answered == nil && mode&Undoable != 0 {
			undos = append(undos, h.Owner.Checkpoint(params))
		}
		return answered
	})
	switch {
	case handedOn && errors.Is(err, ErrPass):
		err = answered
	case handedOn && err != nil && !fails(err):
		err = nil
	}
	return handedOn, err
}

func runAfter(hooks []*Hook, params any) error {
	for _, hook := range hooks {
		if err := hook.run(params); err != nil && fails(err) {
			return err
		}
	}
	return nil
}

func (h *Hub) runUndoable(hooks []*Hook, params any) (err error) {
	undo := h.Owner.Checkpoint(params)
	err = ErrAborted
	defer func() {
		if err != nil {
			undo()
		}
	}()
	return runAfter(hooks, params)
}
