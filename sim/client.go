package sim

import (
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/client"
	"github.com/urmock/urmock/internal/device/memory"
)

// SetClient tells the machine who calls it. Call it before the machine is used.
func (f friends) SetClient(caller client.Caller) { f.machine.client = caller }

// isMigration reports whether a command that is being enqueued may be a runtime's own copy
// of a buffer or an image. No such copy goes to USM that the program manages itself.
func (m *Machine) isMigration(t *transfer) bool {
	if m.client == nil || t.pattern != nil {
		return false
	}
	if _, toUSM := t.dst.view.Block.Owner().(*allocation); toUSM {
		return m.isRuntimesOwn(t.dst.view.Block) && m.client.MigratesBuffers()
	}
	return (slices.ContainsFunc(t.owners, isMem) || m.isRuntimesOwn(t.src.view.Block)) && m.client.MigratesBuffers()
}

// isRuntimesOwn reports whether a block is USM that the client's runtime has allocated for itself.
func (m *Machine) isRuntimesOwn(block *memory.Block) bool {
	a, isUSM := block.Owner().(*allocation)
	return isUSM && m.client != nil && m.client.OwnsUSM(a.Object)
}

// checkContexts reports a copy or a fill of another context's host or shared USM, if the client's
// API forbids that. To a copy of a buffer or an image, such memory is the host's like any other.
func (c *command) checkContexts(t *transfer) {
	m := c.machine
	if m.client == nil || c.migrates || slices.ContainsFunc(t.owners, isMem) {
		return
	}
	t.names(nil, func(block *memory.Block) {
		a, ok := block.Owner().(*allocation)
		if ok && !a.isRegistered() && !c.queue.context.is(a.context) && m.client.BindsUSMToContext() {
			c.checkContext(block)
		}
	})
}

func isMem(o *handles.Object) bool { return o.Handle().Kind() == handles.Mem }
