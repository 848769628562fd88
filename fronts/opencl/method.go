package opencl

import (
	"reflect"
	"strings"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/abi"
	"github.com/urmock/urmock/ur"
)

// entry is a slot of the dispatch table.
type entry struct {
	name string
	// body is a function of a *Driver and one parameter for each run of C
	// arguments: see [readerOf]. Its results give its [ending]. A nil body returns
	// CL_INVALID_OPERATION.
	body any
	// command is the type of the command that it enqueues, if any.
	command uint32
}

func (e *entry) String() string { return e.name }
func (e *entry) Releases() bool { return strings.HasPrefix(e.name, "clRelease") }

// ending is how a C function gives its results.
type ending int

const (
	// withStatus returns the status. Its body returns an error.
	withStatus ending = iota
	// withAnswer does too, after the last three arguments of a query. Its body returns
	// an [answer] and an error.
	withAnswer
	// withObject has its status in its last argument. Its body returns a handle or an
	// address, and an error.
	withObject
	// withoutStatus returns the address that its body does.
	withoutStatus
)

func (e *entry) ending() ending {
	switch signature := reflect.TypeOf(e.body); {
	case signature == nil || signature.Out(0).Kind() == reflect.Interface:
		return withStatus
	case signature.Out(0) == reflect.TypeFor[answer]():
		return withAnswer
	case signature.NumOut() == 2:
		return withObject
	}
	return withoutStatus
}

// method is an entry with the means to call it.
type method struct {
	*entry
	body    reflect.Value
	readers []reader
	// words counts the C arguments of the body's parameters.
	words int
	ends  ending
}

func bind(e *entry) *method {
	m := &method{entry: e, body: reflect.ValueOf(e.body), ends: e.ending()}
	if e.body == nil {
		m.body = reflect.ValueOf(func(*Driver) error { return cl.InvalidOperation })
	}
	signature := m.body.Type()
	for i := 1; i < signature.NumIn(); i++ {
		r := readerOf(signature.In(i))
		m.readers, m.words = append(m.readers, r), m.words+r.words
	}
	return m
}

// call is one call from C.
type call struct {
	*Driver
	method *method
	// queue and order are set by an entry point that enqueues.
	queue    ur.Queue
	order    order
	blocking bool
	result   uintptr
}

func (m *method) serve(d *Driver, words []uintptr) uintptr {
	c := &call{Driver: d, method: m}
	status := statusOf(abi.Guard(m.entry, d.mock.Report, func() error { return c.run(words) }))
	switch m.ends {
	case withStatus, withAnswer:
		return uintptr(status)
	case withObject:
		// A bad pointer is reported, and there is nowhere to say more.
		_ = abi.Guard(m.entry, d.mock.Report, func() error {
			store(abi.At[cl.Status](words[m.words]), status)
			return nil
		})
	}
	return c.result
}

func (c *call) run(words []uintptr) (err error) {
	m := c.method
	args := append(make([]reflect.Value, 0, len(m.readers)+1), reflect.ValueOf(c.Driver))
	for _, r := range m.readers {
		arg, err := r.read(c, words[:r.words])
		if err != nil {
			return err
		}
		args, words = append(args, arg), words[r.words:]
	}
	results := m.body.Call(args)
	err, _ = reflect.TypeAssert[error](results[len(results)-1])
	if m.command != 0 {
		err = c.finishEnqueue(err)
	}
	switch first := results[0]; {
	case m.ends == withAnswer && err == nil:
		return newReply(words).give(first.Bytes())
	case first.Kind() == reflect.Uintptr && err == nil:
		c.result = uintptr(first.Uint())
	case first.Kind() == reflect.Uint64 && first.Uint() != 0:
		// A link that fails still gives a program, which holds the log.
		c.result = c.cells.Address(handles.Handle(first.Uint()))
	}
	return err
}

// store writes an output that C may have declined.
func store[T any](to *T, value T) {
	if to != nil {
		*to = value
	}
}
