package ze

import "github.com/urmock/urmock/handles"

type fence struct {
	handles.Object
	backend *backend
	// signaled is set from a creation with that flag until a submission or a reset.
	signaled bool
	// submission is the end of the latest submission since the last reset, if any.
	submission signal
}

func (f *fence) Finalize() { f.backend.setFence(f, signal{}) }

func (b *backend) FenceCreate(queue CommandQueue, desc *FenceDesc) (Fence, error) {
	parent, err := handles.Lookup(b.ur.Handles, queue)
	switch {
	case err != nil:
		return 0, err
	case desc.Flags > FenceFlagSignaled:
		return 0, ErrInvalidEnumeration
	}
	f := &fence{backend: b, signaled: desc.Flags == FenceFlagSignaled}
	return Fence(b.add(&f.Object, handles.Fence, f, parent)), nil
}

// setFence makes a fence unsignaled until submission ends. It takes ownership of submission,
// which may be the zero signal.
func (b *backend) setFence(f *fence, submission signal) {
	b.locked(func() { f.signaled, f.submission, submission = false, submission, f.submission })
	submission.drop()
}

// fenceState returns whether a fence is already signaled and, if not, a new hold on its
// submission.
func (b *backend) fenceState(f *fence) (signaled bool, submission signal) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return f.signaled, f.submission.share()
}

// inUse reports whether a fence is still unsignaled after the device has run all that it can.
func (b *backend) inUse(f *fence) bool {
	_, submission := b.fenceState(f)
	defer submission.drop()
	return submission.exists() && !b.catchUp(submission)
}

func (b *backend) FenceDestroy(h Fence) error {
	f, err := find[fence](b, h, handles.Fence)
	switch {
	case err != nil:
		return err
	case b.inUse(f):
		return ErrHandleObjectInUse
	}
	return b.ur.Handles.Release(f.Handle(), handles.Fence)
}

// FenceHostSynchronize returns at once for a fence that was not submitted, as Intel's driver
// does.
func (b *backend) FenceHostSynchronize(h Fence, timeout uint64) error {
	f, err := find[fence](b, h, handles.Fence)
	if err != nil {
		return err
	}
	signaled, submission := b.fenceState(f)
	defer submission.drop()
	if signaled {
		return nil
	}
	return b.await(submission, timeout)
}

func (b *backend) FenceQueryStatus(h Fence) error { return b.FenceHostSynchronize(h, 0) }

// FenceReset keeps a submission that has yet to end, which will signal the fence.
func (b *backend) FenceReset(h Fence) error {
	f, err := find[fence](b, h, handles.Fence)
	if err == nil && !b.inUse(f) {
		b.setFence(f, signal{})
	}
	return err
}
