package sim

import (
	"slices"

	"github.com/urmock/urmock/handles"
)

// Client is what a machine cannot tell by itself about the native program that calls it.
// A Go test has no need of one.
type Client interface {
	// MigratesBuffers reports whether the call in progress comes from a runtime that keeps
	// copies of a buffer on the host and on each device, and brings them up to date by itself.
	MigratesBuffers() bool
	// CanAct reports whether any of the program's threads can still do something, given
	// that so many of them are blocked in waits for the machine.
	CanAct(blocked int) bool
}

// SetClient tells the machine who calls it. Call it before the machine is used.
func (m *Machine) SetClient(client Client) { m.client = client }

// isMigration reports whether a command that is being enqueued may be a runtime's own copy
// of a buffer or an image. No such copy goes to USM, which the program manages itself.
func (m *Machine) isMigration(t *transfer) bool {
	isMem := func(o *handles.Object) bool { return o.Handle().Kind() == handles.Mem }
	if m.client == nil || t.pattern != nil || !slices.ContainsFunc(t.owners, isMem) {
		return false
	}
	_, toUSM := t.dst.view.Block.Owner().(*allocation)
	return !toUSM && m.client.MigratesBuffers()
}
