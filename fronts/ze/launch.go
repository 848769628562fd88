package ze

import (
	"encoding/binary"
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

func (b *backend) CommandListAppendLaunchKernel(h CommandList, kernel Kernel, groups *GroupCount, signal Event, waits []Event) error {
	return b.appendLaunch(h, kernel, groups, nil, command{waits: waits, event: signal})
}

func (b *backend) CommandListAppendLaunchCooperativeKernel(h CommandList, kernel Kernel, groups *GroupCount, signal Event, waits []Event) error {
	cooperative := ur.KernelLaunchProperty{ID: ur.KernelLaunchPropertyIDCooperative}
	cooperative.Value.Cooperative = 1
	return b.appendLaunch(h, kernel, groups, []ur.KernelLaunchProperty{cooperative}, command{waits: waits, event: signal})
}

func (b *backend) CommandListAppendLaunchKernelWithParameters(h CommandList, kernel Kernel, groups *GroupCount, cooperative bool, signal Event, waits []Event) error {
	if cooperative {
		return b.CommandListAppendLaunchCooperativeKernel(h, kernel, groups, signal, waits)
	}
	return b.CommandListAppendLaunchKernel(h, kernel, groups, signal, waits)
}

// Arguments returns the value of a kernel's argument, which must have the size of its parameter.
// That of local memory is its number of bytes, in 64 bits. A nil value is null or zero.
type Arguments func(index uint32, size int) []byte

func (b *backend) CommandListAppendLaunchKernelWithArguments(h CommandList, kernel Kernel, groups GroupCount, size GroupSize, arguments Arguments,
	cooperative bool, signal Event, waits []Event,
) error {
	if err := b.KernelSetGroupSize(kernel, size.GroupSizeX, size.GroupSizeY, size.GroupSizeZ); err != nil {
		return err
	}
	count, err := info.Get(b.ur, kernel, info.KernelNumArgs)
	switch {
	case err != nil:
		return err
	case count > 0 && arguments == nil:
		return ErrInvalidNullPointer
	}
	for index := range count {
		if err := b.setFrom(arguments, kernel, index); err != nil {
			return err
		}
	}
	return b.CommandListAppendLaunchKernelWithParameters(h, kernel, &groups, cooperative, signal, waits)
}

// setFrom sets one of a kernel's arguments.
func (b *backend) setFrom(arguments Arguments, kernel Kernel, index uint32) error {
	param, err := b.ur.KernelGetParamExt(kernel, index)
	if err != nil {
		return err
	}
	size := pointerSize
	if param.Kind == ur.KernelParamValue {
		size = param.Size
	}
	value := arguments(index, size)
	if param.Kind != ur.KernelParamLocal {
		return b.KernelSetArgumentValue(kernel, index, size, value)
	}
	if len(value) != size {
		return ErrInvalidKernelArgumentSize
	}
	return b.ur.KernelSetArgLocal(kernel, index, int(binary.NativeEndian.Uint64(value)), nil)
}

func (b *backend) CommandListAppendHostFunction(h CommandList, task func(), signal Event, waits []Event) error {
	if task == nil {
		return ErrInvalidNullPointer
	}
	enqueue := func(queue ur.Queue, waits []ur.Event, done *ur.Event) error {
		return b.ur.EnqueueHostTaskExp(queue, task, nil, waits, done)
	}
	return b.append(h, command{enqueue: enqueue, waits: waits, event: signal, works: true})
}

func (b *backend) appendLaunch(h CommandList, kernel Kernel, groups *GroupCount, properties []ur.KernelLaunchProperty, c command) error {
	list, err := b.listToAppendTo(h)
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
	return b.append(h, c)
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
