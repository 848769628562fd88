package ze

import (
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
)

// retire reports an object that is destroyed or reset while the device may still be
// using it, for all that the host knows. A back end that cannot tell gives no finding.
func (b *backend) retire(call string, h handles.Handle) {
	inUse, err := b.ur.ObjectEndUseExt(h)
	if err == nil && inUse {
		b.report(finding.UseAfterFree, entry(call), "the device may still be using %v, as nothing has waited for that", h)
		// One missing wait is one finding, however many objects go after it.
		b.forgetUses()
	}
}

func (b *backend) forgetUses() {
	_ = b.ur.AdapterForgetUsesExt() // A back end that lacks it knows of no uses.
}

// noteFailure takes note of a call that failed. A program whose device is lost, or whose wait
// or submission has failed, can only clean up without waiting.
func (b *backend) noteFailure(call any, result Result) {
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
