package sim

import (
	"time"

	"github.com/urmock/urmock/internal/spirv"
	"github.com/urmock/urmock/ur"
)

// Linger runs what an event needs. If that is stuck, it blocks until another goroutine
// lifts it, but no longer than limit or the watchdog. Unlike a wait, it orders nothing.
func (m *Machine) Linger(h ur.Event, limit time.Duration) error {
	e, err := find(m, h, dummyEvent)
	if err == nil {
		m.core().graph.Linger(&e.command.Command, limit)
	}
	return err
}

// Work is the command of an event. It stays usable after the event, and keeps no object alive.
type Work struct{ command *command }

// WorkOf returns the command of an event, or the zero Work if it has none.
func (m *Machine) WorkOf(h ur.Event) Work {
	if e, err := find(m, h, dummyEvent); err == nil {
		return Work{e.command}
	}
	return Work{}
}

// Outstanding reports whether the command has not failed, and the host has yet to learn
// that it has ended, by a wait or a poll of it or of what follows it.
func (w Work) Outstanding() bool {
	if w.command == nil {
		return false
	}
	g := w.command.machine.core().graph
	return g.Unseen(&w.command.Command) && g.Peek(&w.command.Command).Err == nil
}

// GlobalsSize returns the bytes of a program's variables in global memory, as built for a
// device. It is zero until then.
func (m *Machine) GlobalsSize(h ur.Program, device ur.Device) (size int, err error) {
	p, d, err := m.programDevice(ur.FunctionProgramGetBuildInfo, h, device)
	if err != nil {
		return 0, err
	}
	e, _ := p.executableOn(d)
	if l, ok := e.(*linked); ok {
		for _, module := range l.modules {
			for _, v := range module.Globals {
				if v.Type.Storage == spirv.StorageClassCrossWorkgroup {
					size += v.Type.Elem.Size
				}
			}
		}
	}
	return size, nil
}
