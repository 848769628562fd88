package sim

import (
	"sync"

	"github.com/urmock/urmock/ur"
)

// lastUses holds, for some objects, the latest command that needs each. UR keeps an object
// alive for its commands, but Level Zero forbids destroying it before the host has seen them
// end.
type lastUses struct {
	mu       sync.Mutex
	commands map[ur.Object]*command
}

// EventNoteUseExt implements [ur.ExtensionAPI]. It keeps no object alive.
func (m *Machine) EventNoteUseExt(h ur.Event, objects []ur.Object) error {
	e, err := m.event(ur.FunctionEventNoteUseExt, h)
	if err != nil {
		return err
	}
	uses := &m.core().lastUses
	uses.mu.Lock()
	defer uses.mu.Unlock()
	if uses.commands == nil {
		uses.commands = map[ur.Object]*command{}
	}
	for _, object := range objects {
		uses.commands[object] = e.latest()
	}
	return nil
}

// ObjectEndUseExt implements [ur.ExtensionAPI]. The host sees a command end by a wait or a
// poll of it, or of one that follows it. A command that has failed needs nothing.
func (m *Machine) ObjectEndUseExt(object ur.Object) (inUse bool, err error) {
	core := m.core()
	core.lastUses.mu.Lock()
	c := core.lastUses.commands[object]
	delete(core.lastUses.commands, object)
	core.lastUses.mu.Unlock()
	return c != nil && core.graph.Unseen(&c.Command) && core.graph.Peek(&c.Command).Err == nil, nil
}

// AdapterForgetUsesExt implements [ur.ExtensionAPI].
func (m *Machine) AdapterForgetUsesExt() error {
	uses := &m.core().lastUses
	uses.mu.Lock()
	defer uses.mu.Unlock()
	clear(uses.commands)
	return nil
}
