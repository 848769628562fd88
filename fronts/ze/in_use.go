package ze

import (
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/sim"
)

// noteUse makes a command the latest that needs the objects.
func (b *backend) noteUse(command signal, objects []handles.Handle) {
	work := b.ur.Sim.WorkOf(command.event())
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, h := range objects {
		b.uses[h] = work
	}
}

// retire reports an object that is destroyed or reset while the device may still be
// using it, for all that the host knows.
func (b *backend) retire(call string, h handles.Handle) {
	var work sim.Work
	b.locked(func() {
		work = b.uses[h]
		delete(b.uses, h)
	})
	if work.Outstanding() {
		b.report(finding.UseAfterFree, call, "the device may still be using %v, as nothing has waited for that", h)
		// One missing wait is one finding, however many objects go after it.
		b.forgetUses()
	}
}

func (b *backend) forgetUses() { b.locked(func() { clear(b.uses) }) }

// excuse takes note of a call that failed. A program whose device is lost, or whose wait
// or submission has failed, can only clean up without waiting.
func (b *backend) excuse(call any, result Result) {
	switch call.(type) {
	case *CommandQueueExecuteCommandListsParams, *CommandQueueSynchronizeParams, *FenceHostSynchronizeParams,
		*FenceQueryStatusParams, *EventHostSynchronizeParams, *EventQueryStatusParams:
		if result != NotReady {
			b.forgetUses()
		}
	default:
		if result == ErrDeviceLost {
			b.forgetUses()
		}
	}
}
