package callbacks

import "errors"

// Mode is a set of options for [Run].
type Mode uint8

// The options.
const (
	// Untraced skips tracers, for calls that a tracer makes.
	Untraced Mode = 1 << iota
	// Undoable asks for [Owner.Checkpoint].
	Undoable
	// Direct ignores [Hub.Divert].
	Direct
)

// Params is a parameter struct that can make its call on a back end of type B.
type Params[B any] interface {
	Call(backend B) error
}

// Run takes a call through the hooks of its point and the back end.
func Run[B any](hub *Hub, call Ticket, params Params[B], backend B, mode Mode) error {
	if call.state.hub.Load() == nil {
		hub.adopt(call.state)
	}
	defer hub.end(call)
	if detour := hub.diverted.Load(); detour != nil && mode&Direct == 0 {
		backend = (*detour).(B)
	}
	hooks := call.state.hooks.Load()
	switch {
	case hub.closed.Load():
		return hub.Owner.Closed(params)
	case hooks == nil:
		return params.Call(backend)
	case len(hooks[trace]) > 0:
		return runTraced(hub, hooks, params, backend, mode)
	}
	return runHooks(hub, hooks, params, backend, mode)
}

// runTraced runs the other hooks between the tracers' prologues and epilogues.
func runTraced[B any](hub *Hub, hooks *snapshot, params Params[B], backend B, mode Mode) (err error) {
	var few [4]epilogue
	epilogues := few[:0]
	err = ErrAborted
	defer func() {
		for _, e := range epilogues {
			e.end(params, err)
		}
	}()
	for _, hook := range hooks[trace] {
		if mode&Untraced == 0 || hook.tracer.always {
			epilogues = append(epilogues, hook.tracer.begin(params))
		}
	}
	return hub.verify(hooks, params, runHooks(hub, hooks, params, backend, mode))
}

func runHooks[B any](hub *Hub, hooks *snapshot, params Params[B], backend B, mode Mode) (err error) {
	if len(hooks[before]) > 0 {
		if err := hub.runInOrder(hooks[before], params); err != nil {
			miss(hooks[replace], params)
			miss(hooks[after], params)
			return err
		}
	}
	if len(hooks[replace]) > 0 {
		err = answer(hub, hooks[replace], params, backend, mode)
	} else {
		err = params.Call(backend)
	}
	switch {
	case len(hooks[after]) == 0:
		return err
	case err != nil && !hub.reconsiders(params, err):
		miss(hooks[after], params)
		return err
	case mode&Undoable != 0:
		return hub.runUndoable(hooks[after], params)
	}
	return hub.runInOrder(hooks[after], params)
}

// runInOrder runs before or after hooks until one fails the call.
func (h *Hub) runInOrder(hooks []*Hook, params any) (err error) {
	for i, hook := range hooks {
		if hook.gate != nil {
			err = hook.gate.hold(h, params)
		} else {
			err = hook.run(params)
		}
		if err != nil && fails(err) {
			miss(hooks[i+1:], params)
			return err
		}
	}
	return nil
}

// fails reports whether an error from a hook fails the call. [ErrPass] and a success code do
// not.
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
		call := &aroundCall[B]{hub: hub, older: older, params: params, backend: backend, mode: mode}
		err = call.run(hook)
		if call.handedOn {
			return err
		}
	}
	if errors.Is(err, ErrPass) {
		return answer(hub, older, params, backend, mode)
	}
	miss(older, params)
	if err != nil && fails(err) {
		return err
	}
	hub.Owner.Replaced(params, hook.origin)
	return nil
}

// aroundCall is a call as an around hook has it.
type aroundCall[B any] struct {
	hub *Hub
	// older are the replace hooks that the call is handed on to.
	older   []*Hook
	params  Params[B]
	backend B
	mode    Mode

	handedOn bool
	answered error
	undos    []func()
}

func (c *aroundCall[B]) next() error {
	c.handedOn = true
	c.answered = answer(c.hub, c.older, c.params, c.backend, c.mode)
	if c.answered == nil && c.mode&Undoable != 0 {
		c.undos = append(c.undos, c.hub.Owner.Checkpoint(c.params))
	}
	return c.answered
}

// run returns the hook's error or, if the hook has called next, the call's outcome.
func (c *aroundCall[B]) run(hook *Hook) (err error) {
	err = ErrAborted
	defer func() {
		for i := 0; err != nil && i < len(c.undos); i++ {
			c.undos[i]()
		}
	}()
	err = hook.around(c.params, c.next)
	switch {
	case c.handedOn && errors.Is(err, ErrPass):
		err = c.answered
	case c.handedOn && err != nil && !fails(err):
		err = nil
	}
	return err
}

func (h *Hub) runUndoable(hooks []*Hook, params any) (err error) {
	undo := h.Owner.Checkpoint(params)
	err = ErrAborted
	defer func() {
		if err != nil {
			undo()
		}
	}()
	return h.runInOrder(hooks, params)
}
