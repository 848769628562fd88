package sim

import (
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// fence tells the host that a queue has come to the end of a submission.
type fence struct {
	object

	// mu guards the fields below. It is never held while a command runs.
	mu sync.Mutex
	// signaled is set from a creation in that state until a submission or a reset.
	signaled bool
	// submission is a hold on the end of the latest submission since the last reset, or nil.
	submission *event
}

func (m *Machine) fence(fn ur.Function, h ur.Fence) (*fence, error) {
	return lookup(m, fn, h, func(*Machine, *handles.Object) *fence { return new(fence) })
}

func (f *fence) Finalize() {
	f.await(nil)
	f.object.Finalize()
}

// await makes the fence unsignaled until submission ends, or for good if that is nil. It
// takes over the caller's hold.
func (f *fence) await(submission *event) {
	f.mu.Lock()
	earlier := f.submission
	f.signaled, f.submission = false, submission
	f.mu.Unlock()
	earlier.drop()
}

// state returns the fence's fields, with a new hold on its submission.
func (f *fence) state() (signaled bool, submission *event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.signaled, f.submission.share()
}

// isStuck reports whether the submission has not ended once the device has run all that it can.
func (f *fence) isStuck() bool {
	_, submission := f.state()
	defer submission.drop()
	return submission != nil && !submission.catchUp()
}

// FenceCreateExt implements [ur.ExtensionAPI].
func (m *Machine) FenceCreateExt(h ur.Queue, signaled bool) (ur.Fence, error) {
	q, err := m.queue(ur.FunctionFenceCreateExt, h)
	if err != nil {
		return 0, err
	}
	return ur.Fence(m.addAt(m.table.Here(), handles.Fence, &fence{signaled: signaled}, q.Object)), nil
}

// FenceReleaseExt implements [ur.ExtensionAPI].
func (m *Machine) FenceReleaseExt(h ur.Fence) error {
	const fn = ur.FunctionFenceReleaseExt
	f, err := m.fence(fn, h)
	switch {
	case err != nil:
		return err
	case f.isStuck():
		return ur.ErrHandleObjectInUse.Because("the commands that signal %v have not ended", f)
	}
	return release(m, fn, h)
}

// FenceSignalAfterExt implements [ur.ExtensionAPI].
func (m *Machine) FenceSignalAfterExt(h ur.Fence, command ur.Event) error {
	const fn = ur.FunctionFenceSignalAfterExt
	f, err := m.fence(fn, h)
	if err != nil {
		return err
	}
	done, err := m.event(fn, command)
	if err != nil {
		return err
	}
	f.await(done.share())
	return nil
}

// FenceResetExt implements [ur.ExtensionAPI].
func (m *Machine) FenceResetExt(h ur.Fence) error {
	f, err := m.fence(ur.FunctionFenceResetExt, h)
	if err == nil && !f.isStuck() {
		f.await(nil)
	}
	return err
}

// FenceGetSignalExt implements [ur.ExtensionAPI].
func (m *Machine) FenceGetSignalExt(h ur.Fence) (signaled bool, signal ur.Event, err error) {
	f, err := m.fence(ur.FunctionFenceGetSignalExt, h)
	if err != nil {
		return false, 0, err
	}
	signaled, submission := f.state()
	if submission != nil {
		defer submission.drop()
		submission.Lend()
		submission.TryRetain()
	}
	return signaled, submission.handle(), nil
}
