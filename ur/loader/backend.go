package loader

import (
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi/abi"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// Backend returns a further view of the driver, which keeps its objects in table and
// gives its findings to report. Give this method to urmock.WithBackend. A handle is
// good only in the view that made it.
func (l *Library) Backend(table *handles.Table, report func(finding.Finding)) ur.API {
	b := &backend{
		library: l, table: table, report: report,
		objects: map[identity]*object{}, allocations: map[uint64]*handles.Object{},
		loans: loans{library: l, queues: map[*object][]loan{}},
	}
	b.API = ur.Validated(ur.Handler(b.serve))
	return b
}

type backend struct {
	ur.API
	library *Library
	table   *handles.Table
	report  func(finding.Finding)
	loans   loans
	// launching is held from the first of the arguments of a launch until the launch.
	launching sync.Mutex

	mu      sync.Mutex
	objects map[identity]*object
	// allocations has the newest allocation at each address, freed or not.
	allocations map[uint64]*handles.Object
}

// call is one call to the driver, as package abi sees it.
type call struct {
	*backend
	fn ur.Function
	// subject is the first handle argument; made is the last new handle.
	subject, made *object
	// memory is the Go memory that the driver was given beyond the call.
	memory   []ur.Ptr
	callback *callback
}

func (b *backend) serve(p ur.Params) error {
	if isMade, err := b.adaptArguments(p); isMade {
		return err
	}
	if barrier, ok := p.(*ur.EnqueueEventsWaitWithBarrierExtParams); ok {
		b.keepOnlyReusable(barrier.Event)
	}
	c := &call{backend: b, fn: p.Function()}
	freed, err := b.toBeFreed(p)
	if err == nil {
		err = abi.Call(c, p)
	}
	if err != nil {
		c.callback.forget()
		return misuse.Refuse(b.report, c.fn, err)
	}
	c.lend(p)
	c.noteMemory(p, freed)
	for field, h := range ur.Handles(p) {
		if o := b.table.Find(h); field.Role == ur.RoleRetain {
			o.TryRetain()
		} else if field.Role == ur.RoleRelease {
			o.Release()
		}
	}
	return nil
}

// keepOnlyReusable clears a barrier's event unless it is one to signal again. A driver would
// take whatever the caller's variable last held for such a one.
func (b *backend) keepOnlyReusable(event *ur.Event) {
	if event == nil {
		return
	}
	if o := b.object(handles.Handle(*event)); o == nil || !o.isReusable || !o.Alive() {
		*event = 0
	}
}

// Forms implements [abi.Driver].
func (c *call) Forms(f ur.Function) ([]abi.Form, error) {
	function := c.library.functions[f]
	return function.forms, function.doubt
}

// Invoke implements [abi.Driver].
func (c *call) Invoke(form abi.Form, frame []uintptr) ur.Result {
	if c.fn == ur.FunctionQueueRelease && c.subject.RefCount() == 1 {
		c.loans.closeQueue(c.subject)
	}
	return c.library.call(form, frame...)
}
