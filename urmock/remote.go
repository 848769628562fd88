package urmock

import (
	"errors"
	"slices"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
)

// Inspector looks at a simulated machine, as the methods of [sim.Machine] do.
type Inspector interface {
	Locate(ur.Ptr) (sim.Location, bool)
	Allocation(ur.Ptr) handles.Handle
	ReadUSM(ptr ur.Ptr, size int) ([]byte, error)
	ReadMem(ur.Mem) ([]byte, error)
	DependsOn(later, earlier ur.Event) (bool, error)
}

// program is a native program, whose objects are on a machine in its own process.
// Package native starts one.
type program interface {
	Inspector
	// Backend returns its machine.
	Backend() ur.API
	// Mirror returns what its processes see of an entry point's hooks.
	Mirror(ur.Function) *callbacks.Mirror
	// RefCount returns the references to one of its objects, or why h names no valid one.
	RefCount(h handles.Handle, kind handles.Kind) (int, error)
	// IsMapped reports whether an address is in its memory.
	IsMapped(addr uint64) bool
	// Leaks returns what it left at exit, or why that is not known.
	Leaks() ([]finding.Finding, error)
	// Orphans names the processes that it left running, whose later calls are not checked.
	Orphans() []string
	// Stop ends it, and returns when it is detached.
	Stop()
}

// attachment is the program that was last attached to a mock.
type attachment struct {
	program
	running bool
	// orphans are those of every program that has ended on the mock.
	orphans []string
}

// Attach puts the mock's hooks in front of a program's machine until detach is called.
// Closing the mock stops the program.
func (f friends) Attach(started program) (detach func(), err error) {
	f.mock.mu.Lock()
	defer f.mock.mu.Unlock()
	switch last := f.mock.attached.Load(); {
	case f.mock.closing:
		return nil, ErrClosed
	case last != nil && last.running:
		return nil, errors.New("another program is running on the mock; give each its own")
	}
	earlier := f.mock.orphans()
	f.mock.attached.Store(&attachment{started, true, earlier})
	f.mock.hub.Divert(started.Backend())
	for _, fn := range ur.AllFunctions() {
		callbacks.Reflect(f.mock.On.Function(fn), started.Mirror(fn))
	}
	return func() {
		for _, fn := range ur.AllFunctions() {
			callbacks.Reflect(f.mock.On.Function(fn), nil)
		}
		f.mock.hub.Divert(nil)
		f.mock.attached.Store(&attachment{started, false, slices.Concat(earlier, started.Orphans())})
	}, nil
}

// Serve takes a call of the attached program through the hooks, to backend.
func (f friends) Serve(p ur.Params, backend ur.API) error {
	view := *f.mock
	view.backend, view.mode = backend, f.mock.mode|callbacks.Direct
	return p.Call(&view)
}

// Program returns the native program that was last started on the mock, or nil.
func (f friends) Program() program {
	if last := f.mock.attached.Load(); last != nil {
		return last.program
	}
	return nil
}

// orphans names the processes that the mock's programs have left running.
func (m *Mock) orphans() []string {
	if last := m.attached.Load(); last != nil {
		return last.orphans
	}
	return nil
}

// Inspect returns a view of the machine that answers the calls: that of a native
// program while one runs, and otherwise [Mock.Sim]. It returns nil for another back end.
func (m *Mock) Inspect() Inspector {
	if m.Sim == nil {
		return nil
	}
	if program := friend.Of(m).Program(); program != nil {
		return program
	}
	return m.Sim
}

// IsValid reports whether h names a valid object, here or in the native program that runs.
func (f friends) IsValid(h handles.Handle, kind handles.Kind) bool {
	_, err := f.mock.refCount(h, kind)
	return err == nil
}

// refCount returns the references to an object, here or in the native program that
// runs, or why h names no valid one.
func (m *Mock) refCount(h handles.Handle, kind handles.Kind) (int, error) {
	o, err := m.Handles.Lookup(h, kind)
	if err == nil {
		return o.RefCount(), nil
	}
	if program := m.running(); program != nil {
		return program.RefCount(h, kind)
	}
	return 0, err
}

// running returns the program that is attached now, or nil.
func (m *Mock) running() program {
	if last := m.attached.Load(); last != nil && last.running {
		return last.program
	}
	return nil
}

// stopProgram ends the program that is running, and lets no other start.
func (m *Mock) stopProgram() {
	m.mu.Lock()
	m.closing = true
	m.mu.Unlock()
	if program := m.running(); program != nil {
		program.Stop()
	}
}
