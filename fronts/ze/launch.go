package ze

import (
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

func (b *backend) CommandListAppendLaunchKernel(h CommandList, kernel Kernel, groups *GroupCount, signal Event, waits []Event) error {
	return b.appendLaunch(h, kernel, groups, nil, command{waits: waits, event: signal})
}

func (b *backend) CommandListAppendLaunchCooperativeKernel(h CommandList, kernel Kernel, groups *GroupCount, signal Event, waits []Event) error {
	cooperative := ur.KernelLaunchProperty{ID: ur.KernelLaunchPropertyIDCooperative}
	cooperative.Value.Cooperative = 1
	return b.appendLaunch(h, kernel, groups, []ur.KernelLaunchProperty{cooperative}, command{waits: waits, event: signal})
}

func (b *backend) appendLaunch(h CommandList, kernel Kernel, groups *GroupCount, properties []ur.KernelLaunchProperty, c command) error {
	list, err := find[commandList](b, h, handles.CommandList)
	if err != nil {
		return err
	}
	s, err := b.settingsOf(kernel)
	switch {
	case err != nil:
		return err
	case list.group != computeGroup:
		return ErrInvalidCommandListType
	}
	global := []int{int(groups.GroupCountX) * s.groupSize[0], int(groups.GroupCountY) * s.groupSize[1], int(groups.GroupCountZ) * s.groupSize[2]}
	dims := len(global)
	for dims > 1 && global[dims-1] == 1 && s.offset[dims-1] == 0 {
		dims--
	}
	if slices.Contains(global, 0) {
		c.enqueue = b.ur.EnqueueEmptyExt
		return b.append(h, c)
	}
	c.works, c.needs = true, append(make([]handles.Handle, 0, 2), handles.Handle(kernel))
	if k := b.ur.Handles.Find(handles.Handle(kernel)); k != nil && k.Parent() != nil {
		c.needs = append(c.needs, k.Parent().Handle())
	}
	launched := kernel
	if list.queue == 0 {
		c.kept, err = b.copyOf(kernel)
		if err != nil {
			return err
		}
		launched = Kernel(c.kept.Handle())
	}
	c.enqueue = func(queue ur.Queue, waits []ur.Event, done *ur.Event) error {
		if err := valid(b, kernel); err != nil {
			return err
		}
		return b.ur.EnqueueKernelLaunch(queue, launched, s.offset[:dims], global[:dims], s.groupSize[:dims], properties, waits, done)
	}
	err = b.append(h, c)
	if err != nil {
		c.letGo()
	}
	return err
}

// copyOf returns a hold on a copy of a kernel, which keeps the present arguments when
// the kernel's own change.
func (b *backend) copyOf(kernel Kernel) (*handles.Object, error) {
	clone, err := b.ur.KernelCloneExt(kernel)
	if err != nil {
		return nil, err
	}
	return hold(b, clone)
}
