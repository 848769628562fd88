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
		var handedOn bool
		next := func() error { return answer(hub, older, params, backend, mode) }
		handedOn, err = hub.runAround(hook, params, mode, next)
		if handedOn {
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
		answered = next()
		if answered == nil && mode&Undoable != 0 {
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
