package sim

import (
	"errors"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// An object that is made from a native handle may take over the caller's reference to it. A
// caller that releases the reference all the same frees it twice. This file explains that.

// ownership is the latest of a native object's transfers and releases. Machine.mu guards it.
type ownership struct {
	// owner is the last object that was made to own a reference, and former the one before.
	owner, former *handles.Object
	// released is where ReleaseNative has dropped a reference since the transfer to owner.
	released handles.Site
}

// begin is called once the wrapper has its handle.
func (w *wrapping) begin(wrapper *handles.Object) {
	if w.owned {
		w.machine.mu.Lock()
		defer w.machine.mu.Unlock()
		w.native.ownership = ownership{owner: wrapper, former: w.native.ownership.owner}
	}
}

func (m *Machine) ownershipOf(h ur.NativeHandle) (o ownership) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if n, _ := m.natives.Get(h); n != nil {
		o = n.ownership
	}
	return o
}

// reportNothingOwned reports that the reference which a wrapper was to give up is not there.
func (w *wrapping) reportNothingOwned(wrapper *handles.Object) {
	m, origin, name := w.machine, w.native.origin, nativeName(w.native.handle())
	past := m.ownershipOf(w.native.handle())
	rival := past.owner
	if rival == wrapper {
		rival = past.former
	}
	notes := history(wrapper)
	var problem misuse.Phrase
	switch {
	case !past.released.IsZero():
		problem = misuse.Phrasef("ownership of %s was transferred to it, but the former owner has released that too", name)
		notes = misuse.At(notes, "the former owner released it", past.released)
	case rival != nil:
		problem = misuse.Phrasef("ownership of %s was transferred both to it and to %v", name, rival)
		notes = append(notes, history(rival)...)
	default:
		problem = misuse.Phrasef("it owns %s, but that has no reference besides the one of %v; retain it before its ownership is transferred", name, origin)
	}
	what := misuse.Phrasef("releasing %v", wrapper).About(releaseOf(wrapper.Handle()))
	m.reportCall(finding.DoubleFree, what, append(notes, history(origin)...), "%v", problem)
}

// releaseOf returns the entry point that releases a handle.
func releaseOf(h handles.Handle) (fn ur.Function) {
	_ = ur.Release(ur.Handler(func(call ur.Params) error { // Every kind with a native handle has one.
		fn = call.Function()
		return nil
	}), h)
	return fn
}

// withTransfer adds to a finding about a native object that is gone that it had a new owner, if it did.
func (m *Machine) withTransfer(f finding.Finding, h ur.NativeHandle) finding.Finding {
	if owner := m.ownershipOf(h).owner; owner != nil {
		f.Message += "; its ownership had been transferred to " + owner.String()
		f.Notes = append(f.Notes, history(owner)...)
		misuse.Involve(&f, owner)
	}
	return f
}

// refuse reports the finding, if any, for a handle that the table refused, and
// returns the error for fn.
func (m *Machine) refuse(fn ur.Function, err error) error {
	return misuse.Refuse(func(f finding.Finding) {
		// A front's native handle is the object's own, so a transfer takes that object's reference.
		if bad, ok := errors.AsType[*handles.Error](err); ok && errors.Is(bad, handles.ErrReleased) {
			f = m.withTransfer(f, nativeHandleOf(bad.Handle))
		}
		m.config.Report(f)
	}, fn, err)
}
