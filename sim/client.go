package sim

import (
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/client"
)

// SetClient tells the machine who calls it. Call it before the machine is used.
func (f friends) SetClient(caller client.Caller) { f.machine.client = caller }

// isMigration reports whether a command that is being enqueued may be a runtime's own copy
// of a buffer or an image. No such copy goes to USM that the program manages itself.
func (m *Machine) isMigration(t *transfer) bool {
	if m.client == nil || t.pattern != nil {
		return false
	}
	if to, toUSM := t.dst.view.Block.Owner().(*allocation); toUSM {
		return m.client.OwnsUSM(to.Object) && m.client.MigratesBuffers()
	}
	isBuffer := func(o *handles.Object) bool { return o.Handle().Kind() == handles.Mem || m.client.OwnsUSM(o) }
	return slices.ContainsFunc(t.owners, isBuffer) && m.client.MigratesBuffers()
}
