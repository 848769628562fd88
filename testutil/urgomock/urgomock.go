// Package urgomock gives a mock gomock's EXPECT. It works with the controllers of
// both github.com/golang/mock and go.uber.org/mock.
//
//	m := urmock.New(t)
//	gm := urgomock.New(t, gomock.NewController(t), m)
//	gomock.InOrder(
//		gm.EXPECT().ProgramBuild(gomock.Any(), gomock.Any(), "-O2"),
//		gm.EXPECT().QueueFinish(gomock.Any()).Return(ur.ErrDeviceLost),
//	)
//
// Once an entry point has an expectation, every call to it must be expected. The
// back end answers all other entry points. It also answers an expected call that
// has no Return or DoAndReturn, or whose error is [callbacks.ErrPass].
//
// An expectation of EnqueueKernelLaunch is also met by EnqueueKernelLaunchWithArgsExp,
// which has replaced it, unless that has expectations of its own. So it is with
// each entry point that has a successor.
//
// Package testutil has matchers for handles, flags, wait lists and structs.
package urgomock

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/successor"
	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/testutil/internal/signature"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// Call is a *gomock.Call.
type Call[C any] interface {
	Return(results ...any) C
}

// Controller is a *gomock.Controller.
type Controller[C any] interface {
	RecordCallWithMethodType(receiver any, method string, methodType reflect.Type, args ...any) C
	Call(receiver any, method string, args ...any) []any
}

// Mock is a mock on which calls can be expected. C is *gomock.Call.
type Mock[C Call[C]] struct {
	*urmock.Mock
	recorder Recorder[C]
}

// Recorder has a method for each entry point, which takes a value or a matcher
// for each argument.
type Recorder[C Call[C]] struct {
	t          urmock.TB
	controller Controller[C]
	// receiver is the mock, under which the controller files the calls.
	receiver *urmock.Mock
	// mu lets one entry point be chosen at a time.
	mu sync.Mutex
	// hooks has the hook of each entry point that the controller answers, until a reset removes it.
	hooks sync.Map
}

// New returns a view of m that has [Mock.EXPECT]. The code under test may be given either.
func New[C Call[C]](t urmock.TB, controller Controller[C], m *urmock.Mock) *Mock[C] {
	return &Mock[C]{m, Recorder[C]{t: t, controller: controller, receiver: m}}
}

// EXPECT returns the recorder of expected calls.
func (m *Mock[C]) EXPECT() *Recorder[C] { return &m.recorder }

// Like expects a call whose arguments are [testutil.Like] the fields that want
// sets. The others may be anything.
func (r *Recorder[C]) Like(want ur.Params) C {
	args := signature.Arguments(want)
	for i, arg := range args {
		args[i] = testutil.Like(arg)
		if reflect.ValueOf(arg).IsZero() {
			args[i] = testutil.Where("is anything", func(any) bool { return true })
		}
	}
	method := r.choose(want.Function())
	return passOn(method, r.controller.RecordCallWithMethodType(r.receiver, method.Name, method.Type, args...))
}

// choose hands an entry point to the controller. Its caller must record the call
// itself, as gomock finds the line of an expectation by depth.
func (r *Recorder[C]) choose(f ur.Function) reflect.Method {
	r.mu.Lock()
	defer r.mu.Unlock()
	chosen := r.chosen()
	if slices.Contains(chosen, f) {
		return signature.Of(f)
	}
	chosen = append(chosen, f)
	for _, other := range chosen {
		if other == f || slices.Contains(successor.Of(other), f) {
			r.attach(other, chosen)
		}
	}
	return signature.Of(f)
}

// chosen returns the entry points that the controller answers.
func (r *Recorder[C]) chosen() (functions []ur.Function) {
	for f := range r.hooks.Range {
		functions = append(functions, f.(ur.Function))
	}
	return functions
}

// attach gives an entry point its hook, in place of any that it had. A call that the controller
// gets under its own name is not shown to it again under an older one.
func (r *Recorder[C]) attach(f ur.Function, chosen []ur.Function) {
	point := r.receiver.On.Function(f)
	if successor.Covered(f, chosen) {
		point = callbacks.Explicit(point)
	}
	hook := point.Replace(r.answer)
	hook.OnRemove(func() { r.hooks.CompareAndDelete(f, hook) })
	old, had := r.hooks.Swap(f, hook)
	if had {
		old.(*callbacks.Hook).Remove()
	}
}

func (r *Recorder[C]) answer(p ur.Params) error {
	var results []any
	site := handles.Stack()
	defer func() {
		// Gomock has ended the test, and can name no line but this file's.
		if results != nil {
			return
		}
		var lines strings.Builder
		for _, frame := range site.Frames() {
			lines.WriteString("\n    " + frame.String())
		}
		r.t.Logf("%v was called at%s", p.Function(), &lines)
	}()
	results = r.controller.Call(r.receiver, signature.Of(p.Function()).Name, signature.Arguments(p)...)
	return signature.Answer(p, results)
}

// typed gives each plain int the integer type of its parameter, as Go would an
// untyped constant. Gomock takes 0 and uint32(0) for different values.
func typed(method reflect.Method, args ...any) []any {
	for i, arg := range args {
		param := reflect.Zero(method.Type.In(i))
		if n, isInt := arg.(int); isInt &&
			(param.CanInt() && !param.OverflowInt(int64(n)) || param.CanUint() && n >= 0 && !param.OverflowUint(uint64(n))) {
			args[i] = reflect.ValueOf(n).Convert(param.Type()).Interface()
		}
	}
	return args
}

// passOn makes the back end answer the call, until a later action returns something.
func passOn[C Call[C]](method reflect.Method, call C) C {
	results := make([]any, method.Type.NumOut())
	for i := range results {
		results[i] = reflect.Zero(method.Type.Out(i)).Interface()
	}
	results[len(results)-1] = callbacks.ErrPass
	return call.Return(results...)
}
