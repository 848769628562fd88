package abi

import (
	"runtime"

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

// later returns a codec for the arguments of a callback, which flow as outputs do.
func (x *codec) later() *codec { return &codec{server: x.server, driver: x.driver, returning: true} }

func loggerCallback(x *codec, fn, data *word, g *ur.LoggerCallback) {
	switch c, d, log := *fn, *data, *g; {
	case x.toGo() && c != 0:
		*g = func(level ur.LoggerLevel, message string) {
			y := x.later()
			x.server.Call(c, word(level), word(lend(y, append([]byte(message), 0))), d)
			runtime.KeepAlive(y)
		}
	case log != nil:
		*fn, *data = x.driver.Export(Callback{Args: 2, Repeats: true, Func: func(level, message word) {
			log(ur.LoggerLevel(level), goString(ptr[byte](message)))
		}})
	}
}

func eventCallback(x *codec, fn, data *word, g *ur.EventCallback) {
	switch c, d, notify := *fn, *data, *g; {
	case x.toGo() && c != 0:
		*g = func(event ur.Event, status ur.ExecutionInfo) {
			var h word
			handle(x.later(), &h, &event)
			x.server.Call(c, h, word(status), d)
		}
	case notify != nil:
		*fn, *data = x.driver.Export(Callback{Args: 2, Func: func(h, status word) {
			var event ur.Event
			handle(x.later(), &h, &event)
			notify(event, ur.ExecutionInfo(status))
		}})
	}
}

func enqueueNativeCommandFunction(x *codec, fn, data *word, g *ur.EnqueueNativeCommandFunction) {
	switch c, d, enqueue := *fn, *data, *g; {
	case x.toGo() && c != 0:
		*g = func(queue ur.Queue) {
			var h word
			handle(x.later(), &h, &queue)
			x.server.Call(c, h, d, 0)
		}
	case enqueue != nil:
		*fn, *data = x.driver.Export(Callback{Args: 1, Func: func(h, _ word) {
			var queue ur.Queue
			handle(x.later(), &h, &queue)
			enqueue(queue)
		}})
	}
}

func contextExtendedDeleter(x *codec, fn, data *word, g *ur.ContextExtendedDeleter) {
	plainCallback(x, fn, data, (*func())(g))
}

func commandBufferNativeCommandFunction(x *codec, fn, data *word, g *ur.CommandBufferNativeCommandFunction) {
	plainCallback(x, fn, data, (*func())(g))
}

func plainCallback(x *codec, fn, data *word, g *func()) {
	switch c, d, f := *fn, *data, *g; {
	case x.toGo() && c != 0:
		*g = func() { x.server.Call(c, d, 0, 0) }
	case f != nil:
		*fn, *data = x.driver.Export(Callback{Func: func(_, _ word) { f() }})
	}
}
