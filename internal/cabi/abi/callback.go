package abi

import (
	"runtime"

	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

// Callback is a Go function for a driver to call.
type Callback struct {
	// Args is the number of C arguments ahead of the user data.
	Args int
	// Repeats is set if it may be called more than once.
	Repeats bool
	Func    func(a, b uintptr)
}

// exporter is the peer of a call whose arguments Go hands to C.
type exporter interface {
	// Export returns a C function and user data that stand for a callback.
	Export(Callback) (fn, data uintptr)
}

// lasting is what a callback keeps of a call's codec, which may serve another call by then.
type lasting struct {
	peer    cabi.Peer
	calling bool
}

func lastingOf(x *cabi.Codec) lasting { return lasting{x.Peer, x.Calling} }

// codec returns a codec for the arguments of a callback, which flow as outputs do.
func (l lasting) codec() *cabi.Codec {
	return &cabi.Codec{Peer: l.peer, Calling: l.calling, Returning: true}
}

// call calls a C function of the program's.
func (l lasting) call(fn, a, b, c word) { l.peer.(*Server).Call(fn, a, b, c) }

func loggerCallback(x *cabi.Codec, fn, data *word, g *ur.LoggerCallback) {
	later := lastingOf(x)
	switch c, d, log := *fn, *data, *g; {
	case x.ToGo() && c != 0:
		*g = func(level ur.LoggerLevel, message string) {
			y := later.codec()
			later.call(c, word(level), word(cabi.Lend(y, append([]byte(message), 0))), d)
			runtime.KeepAlive(y)
		}
	case log != nil:
		*fn, *data = x.Peer.(exporter).Export(Callback{Args: 2, Repeats: true, Func: func(level, message word) {
			log(ur.LoggerLevel(level), cabi.String(message))
		}})
	}
}

func eventCallback(x *cabi.Codec, fn, data *word, g *ur.EventCallback) {
	later := lastingOf(x)
	switch c, d, notify := *fn, *data, *g; {
	case x.ToGo() && c != 0:
		*g = func(event ur.Event, status ur.ExecutionInfo) {
			var h word
			cabi.Handle(later.codec(), &h, &event)
			later.call(c, h, word(status), d)
		}
	case notify != nil:
		*fn, *data = x.Peer.(exporter).Export(Callback{Args: 2, Func: func(h, status word) {
			var event ur.Event
			cabi.Handle(later.codec(), &h, &event)
			notify(event, ur.ExecutionInfo(status))
		}})
	}
}

func enqueueNativeCommandFunction(x *cabi.Codec, fn, data *word, g *ur.EnqueueNativeCommandFunction) {
	later := lastingOf(x)
	switch c, d, enqueue := *fn, *data, *g; {
	case x.ToGo() && c != 0:
		*g = func(queue ur.Queue) {
			var h word
			cabi.Handle(later.codec(), &h, &queue)
			later.call(c, h, d, 0)
		}
	case enqueue != nil:
		*fn, *data = x.Peer.(exporter).Export(Callback{Args: 1, Func: func(h, _ word) {
			var queue ur.Queue
			cabi.Handle(later.codec(), &h, &queue)
			enqueue(queue)
		}})
	}
}

func contextExtendedDeleter(x *cabi.Codec, fn, data *word, g *ur.ContextExtendedDeleter) {
	plainCallback(x, fn, data, (*func())(g))
}

func commandBufferNativeCommandFunction(x *cabi.Codec, fn, data *word, g *ur.CommandBufferNativeCommandFunction) {
	plainCallback(x, fn, data, (*func())(g))
}

func hostTaskFunction(x *cabi.Codec, fn, data *word, g *ur.HostTaskFunction) {
	// A graph runs the tasks that it has captured each time that it is launched.
	if task := *g; !x.ToGo() && task != nil {
		*fn, *data = x.Peer.(Driver).Export(Callback{Repeats: true, Func: func(_, _ word) { task() }})
		return
	}
	plainCallback(x, fn, data, (*func())(g))
}

func graphDestructionCallback(x *cabi.Codec, fn, data *word, g *ur.GraphDestructionCallback) {
	plainCallback(x, fn, data, (*func())(g))
}

func plainCallback(x *cabi.Codec, fn, data *word, g *func()) {
	later := lastingOf(x)
	switch c, d, f := *fn, *data, *g; {
	case x.ToGo() && c != 0:
		*g = func() { later.call(c, d, 0, 0) }
	case f != nil:
		*fn, *data = x.Peer.(exporter).Export(Callback{Func: func(_, _ word) { f() }})
	}
}
