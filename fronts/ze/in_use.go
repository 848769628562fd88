package ze

import (
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
)

// retire reports an object that is destroyed or reset before the host has seen the device
// finish with it.
func (b *backend) retire(call string, h handles.Handle) { b.endUse(finding.UseAfterFree, call, h) }

// endUse reports a call that needs an object to itself while the device may be using that. A
// back end that cannot tell gives no finding.
func (b *backend) endUse(kind finding.Kind, call string, h handles.Handle) {
	inUse, err := b.ur.ObjectEndUseExt(h)
	if err == nil && inUse {
		b.report(kind, misuse.Call(call), "the device may still be using %v, as nothing has waited for that", h)
		// Report one missing wait once, however many objects are destroyed after it.
		b.forgetUses()
	}
}

func (b *backend) forgetUses() {
	_ = b.ur.AdapterForgetUsesExt() // A back end that lacks it knows of no uses.
}

// noteFailure records a call that failed. A program whose device is lost, or whose wait or
// submission has failed, has to clean up without waiting, so that is not reported.
func (b *backend) noteFailure(call any, result Result) {
	switch call.(type) {
	case *CommandQueueExecuteCommandListsParams, *CommandQueueSynchronizeParams, *FenceHostSynchronizeParams,
		*FenceQueryStatusParams, *EventHostSynchronizeParams, *EventQueryStatusParams,
		*CommandListHostSynchronizeParams, *DeviceSynchronizeParams, *CommandListImmediateAppendCommandListsExpParams:
		if result != NotReady {
			b.forgetUses()
		}
	default:
		if result == ErrDeviceLost {
			b.forgetUses()
		}
	}
}
