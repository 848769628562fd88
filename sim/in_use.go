package sim

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// lastUses holds, for some objects, the latest command that needs each. UR keeps an object
// alive for its commands, but Level Zero forbids destroying it before the host has seen them
// end.
type lastUses struct {
	mu       sync.Mutex
	commands map[ur.Object]*command
	// forgottenUpTo is the ID of the last command whose use of memory is no longer held against the host.
	forgottenUpTo atomic.Uint64
	// announcesEnds is set once the host is to be told of the end of some buffer or image.
	announcesEnds atomic.Bool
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
	if core := m.started.Load(); core != nil {
		core.forgetUses()
	}
	return nil
}

func (c *core) forgetUses() {
	latest, _ := c.graph.Latest()
	uses := &c.lastUses
	uses.mu.Lock()
	clear(uses.commands)
	uses.forgottenUpTo.Store(latest)
	uses.mu.Unlock()
	c.updateHostWatch()
}

// MemAnnounceEndExt implements [ur.ExtensionAPI].
func (m *Machine) MemAnnounceEndExt(h ur.Mem) error {
	b, err := m.mem(ur.FunctionMemAnnounceEndExt, h)
	if err != nil {
		return err
	}
	m.core().lastUses.announcesEnds.Store(true)
	b.announcer.Store(m.core())
	return nil
}

// announceEnd lets the host know that the commands which used a dying object are done, if it has
// asked to hear of that.
func (b *mem) announceEnd() {
	if core := b.announcer.Load(); core != nil && b.view.Block != nil {
		core.graph.SeeDone(core.history.Users(b.view.Addresses()))
	}
}

// USMEndUseExt implements [ur.ExtensionAPI]. It leaves a bad pointer for the free to report.
func (m *Machine) USMEndUseExt(ptr ur.Ptr) error {
	a := m.allocationAt(ptr)
	if a == nil || a.isRegistered() || ptr.Addr() != a.block.Address() || !a.Hold() {
		return nil
	}
	site := m.table.Here()
	check := func() {
		users := m.core().history.Release(a.block.Addresses())
		m.checkAwaited(a, site, append(users, a.unmaps.all()...))
	}
	// Only a kernel that has run is known to use the memory, and some cannot run yet.
	m.afterUsers(a, func() {
		check()
		a.Unhold()
	})
	check()
	return nil
}

// checkAwaited reports memory that is freed at site before the host has waited for its users.
func (m *Machine) checkAwaited(freed memory.Owner, site handles.Site, users []*graph.Command) {
	users = slices.DeleteFunc(users, func(user *graph.Command) bool { return !commandOf(user).mayStillUseMemory() })
	if len(users) == 0 {
		return
	}
	// A kernel or a copy says more than the unmap that came before it.
	i := max(0, slices.IndexFunc(users, func(user *graph.Command) bool {
		_, isMap := commandOf(user).work.(mapWork)
		return !isMap
	}))
	core, c := m.core(), commandOf(users[i])
	core.hintCollector.forget(c, c)
	core.forgetUses() // One missing wait gets one report, however much is freed after it.
	message := misuse.Phrasef("the host frees %s, which %v uses, before it has waited for that", ownerNamed(freed), c)
	notes := slices.Concat(misuse.At(nil, "the host does so", site), c.notes())
	// The memory's own notes may already end with the free, which has just been given.
	if history := freed.Notes(); len(history) > 0 {
		notes = append(notes, history[0])
	}
	m.config.Report(message.Finding(finding.UseAfterFree, notes))
}

// mayStillUseMemory reports whether, for all that the host knows, the command is not done with its
// memory. A kernel that signals to the host may have told it so. The mappings of a buffer that lies
// in the memory do not count, as a runtime makes those by itself.
func (c *command) mayStillUseMemory() bool {
	if w, isMap := c.work.(mapWork); isMap && w.device.owner.Handle().Kind() != handles.USM {
		return false
	}
	return !c.IsOver() && !c.talkedToHost()
}
