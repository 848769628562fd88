package native

import (
	"slices"
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/process/bridge"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// machines sends each of the test's own calls to the right machine: the mock has one,
// and so has each process of the program.
type machines struct {
	mock *urmock.Mock
	// own is the mock's back end.
	own ur.API

	mu sync.Mutex
	// processes has the one that was last active at its end.
	processes []*bridge.Test
}

func (m *machines) Active(process *bridge.Test) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.processes = append(slices.DeleteFunc(m.processes, func(p *bridge.Test) bool { return p == process }), process)
}

// pick returns the process that made one of the objects, or nil if the mock's own
// machine did. Any other call is for the running process that was last active, if any.
func (m *machines) pick(objects ...handles.Handle) *bridge.Test {
	m.mu.Lock()
	defer m.mu.Unlock()
	var running *bridge.Test
	for _, process := range m.processes {
		if slices.ContainsFunc(objects, process.Identity.Owns) {
			return process
		}
		if !process.Ended() {
			running = process
		}
	}
	if slices.ContainsFunc(objects, friend.Of(m.mock.Handles).Owns) {
		return nil
	}
	return running
}

func (m *machines) Backend() ur.API {
	return ur.Handler(func(call ur.Params) error {
		var objects []handles.Handle
		for field, h := range ur.Handles(call) {
			if !field.Role.IsOutput() {
				objects = append(objects, h)
			}
		}
		if process := m.pick(objects...); process != nil {
			return process.Call(call)
		}
		return call.Call(m.own)
	})
}

func (m *machines) RefCount(h handles.Handle, kind handles.Kind) (int, error) {
	if process := m.pick(h); process != nil {
		return process.Machine.RefCount(h, kind)
	}
	o, err := m.mock.Handles.Lookup(h, kind)
	if err != nil {
		return 0, err
	}
	return o.RefCount(), nil
}

func (m *machines) ReadMem(buffer ur.Mem) ([]byte, error) {
	if process := m.pick(handles.Handle(buffer)); process != nil {
		return process.Machine.ReadMem(buffer)
	}
	return m.mock.Sim.ReadMem(buffer)
}

func (m *machines) DependsOn(later, earlier ur.Event) (bool, error) {
	if process := m.pick(handles.Handle(later), handles.Handle(earlier)); process != nil {
		return process.Machine.DependsOn(later, earlier)
	}
	return m.mock.Sim.DependsOn(later, earlier)
}

// pickFor is pick for a pointer, which does not say whose it is unless the test can follow it.
func (m *machines) pickFor(ptr ur.Ptr) *bridge.Test {
	if _, _, isHere := ptr.Host(); isHere || ptr.IsNil() {
		return nil
	}
	return m.pick()
}

func (m *machines) Locate(ptr ur.Ptr) (sim.Location, bool) {
	if process := m.pickFor(ptr); process != nil {
		place := process.Describe(ptr.Addr())
		return place.Location, place.InMachine
	}
	return m.mock.Sim.Locate(ptr)
}

func (m *machines) IsMapped(addr uint64) bool {
	if process := m.pick(); process != nil {
		return process.Describe(addr).Mapped
	}
	return memory.IsMapped(addr)
}

func (m *machines) Allocation(ptr ur.Ptr) handles.Handle {
	if process := m.pickFor(ptr); process != nil {
		return process.Describe(ptr.Addr()).Allocation
	}
	return m.mock.Sim.Allocation(ptr)
}

func (m *machines) ReadUSM(ptr ur.Ptr, size int) ([]byte, error) {
	if process := m.pickFor(ptr); process != nil {
		return process.Machine.ReadUSM(ptr, size)
	}
	return m.mock.Sim.ReadUSM(ptr, size)
}
