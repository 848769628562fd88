package ze

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

func (b *backend) FenceCreate(queue CommandQueue, desc *FenceDesc) (Fence, error) {
	switch err := valid(b, queue); {
	case err != nil:
		return 0, err
	case desc.Flags > FenceFlagSignaled:
		return 0, ErrInvalidEnumeration
	}
	fence, err := b.ur.FenceCreateExt(queue, desc.Flags == FenceFlagSignaled)
	return Fence(fence), err
}

func (b *backend) FenceDestroy(h Fence) error {
	if err := valid(b, ur.Fence(h)); err != nil {
		return err
	}
	err := b.ur.FenceReleaseExt(ur.Fence(h))
	if err == nil {
		b.retire("zeFenceDestroy", handles.Handle(h))
	}
	return err
}

// FenceHostSynchronize returns at once for a fence that was not submitted, as Intel's driver
// does.
func (b *backend) FenceHostSynchronize(h Fence, timeout uint64) error {
	if err := valid(b, ur.Fence(h)); err != nil {
		return err
	}
	signaled, event, err := b.ur.FenceGetSignalExt(ur.Fence(h))
	switch {
	case err != nil || signaled:
		return err
	case event == 0:
		return NotReady
	}
	submission, err := b.keep(event)
	if err != nil {
		return err
	}
	defer submission.drop()
	return b.await(submission, timeout)
}

func (b *backend) FenceQueryStatus(h Fence) error { return b.FenceHostSynchronize(h, 0) }

func (b *backend) FenceReset(h Fence) error {
	if err := valid(b, ur.Fence(h)); err != nil {
		return err
	}
	return b.ur.FenceResetExt(ur.Fence(h))
}
