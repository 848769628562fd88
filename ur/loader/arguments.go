package loader

import (
	"cmp"
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi/abi"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// Older revisions set a kernel's arguments one by one, and newer ones take them with each launch.
// Callers may do either on any revision, as the back end makes up for what the loader lacks.

// adaptArguments makes a call by way of others, if the loader takes arguments the other way.
func (b *backend) adaptArguments(p ur.Params) (isMade bool, err error) {
	if !b.library.has(ur.FunctionKernelSetArgValue) {
		return b.keepArguments(p)
	}
	if b.library.has(p.Function()) {
		return false, nil
	}
	switch p := p.(type) {
	case *ur.EnqueueKernelLaunchWithArgsExpParams:
		return true, b.withArguments(p.Kernel, p.Args, func() error {
			return b.EnqueueKernelLaunch(p.Queue, p.Kernel, p.GlobalWorkOffset, p.GlobalWorkSize, p.LocalWorkSize,
				abi.ListOf(p.Properties), p.WaitList, p.Event)
		})
	case *ur.CommandBufferAppendKernelLaunchWithArgsExpParams:
		return true, b.withArguments(p.Kernel, p.Args, func() error {
			return b.CommandBufferAppendKernelLaunchExp(p.CommandBuffer, p.Kernel, offsetOf(p.GlobalWorkOffset, p.GlobalWorkSize), p.GlobalWorkSize,
				p.LocalWorkSize, p.KernelAlternatives, p.SyncPoints, p.WaitList, p.SyncPoint, p.Event, p.Command)
		})
	case *ur.KernelGetSuggestedLocalWorkSizeWithArgsParams:
		return true, b.withArguments(p.Kernel, p.Args, func() (err error) {
			p.SuggestedLocalWorkSize, err = b.KernelGetSuggestedLocalWorkSize(p.Kernel, p.Queue, p.GlobalWorkOffset, p.GlobalWorkSize)
			return err
		})
	}
	return false, nil
}

// offsetOf returns an offset for the older revisions that do not let it be left out.
func offsetOf(offset, size []int) []int {
	if offset == nil {
		return make([]int, len(size))
	}
	return offset
}

// withArguments sets a kernel's arguments and uses it, with no other such use in between.
func (b *backend) withArguments(kernel ur.Kernel, args []ur.KernelArgProperties, use func() error) error {
	b.launching.Lock()
	defer b.launching.Unlock()
	for _, arg := range args {
		var err error = ur.ErrInvalidEnumeration
		switch value := arg.Value; arg.Type {
		case ur.KernelArgTypeValue:
			err = b.KernelSetArgValue(kernel, arg.Index, nil, value.Value)
		case ur.KernelArgTypeLocal:
			err = b.KernelSetArgLocal(kernel, arg.Index, arg.Size, nil)
		case ur.KernelArgTypePointer:
			err = b.KernelSetArgPointer(kernel, arg.Index, nil, value.Pointer)
		case ur.KernelArgTypeSampler:
			err = b.KernelSetArgSampler(kernel, arg.Index, nil, value.Sampler)
		case ur.KernelArgTypeMemObj:
			access := &ur.KernelArgMemObjProperties{MemoryAccess: cmp.Or(value.MemObjTuple.Flags, ur.MemFlagReadWrite)}
			err = b.KernelSetArgMemObj(kernel, arg.Index, access, value.MemObjTuple.Mem)
		}
		if err != nil {
			return err
		}
	}
	return use()
}

// keepArguments holds the arguments that are set one by one, and passes them with each launch.
func (b *backend) keepArguments(p ur.Params) (isMade bool, err error) {
	if kernel, arg, isArgument := argumentIn(p); isArgument {
		return true, b.keepArgument(p.Function(), kernel, arg)
	}
	switch p := p.(type) {
	case *ur.EnqueueKernelLaunchParams:
		return true, b.EnqueueKernelLaunchWithArgsExp(p.Queue, p.Kernel, p.GlobalWorkOffset, p.GlobalWorkSize, p.LocalWorkSize,
			b.argumentsOf(p.Kernel), abi.ChainOf(p.Properties), p.WaitList, p.Event)
	case *ur.CommandBufferAppendKernelLaunchExpParams:
		return true, b.CommandBufferAppendKernelLaunchWithArgsExp(p.CommandBuffer, p.Kernel, p.GlobalWorkOffset, p.GlobalWorkSize, p.LocalWorkSize,
			b.argumentsOf(p.Kernel), p.KernelAlternatives, p.SyncPoints, p.WaitList, p.SyncPoint, p.Event, p.Command)
	case *ur.KernelGetSuggestedLocalWorkSizeParams:
		p.SuggestedLocalWorkSize, err = b.KernelGetSuggestedLocalWorkSizeWithArgs(p.Kernel, p.Queue, p.GlobalWorkOffset, p.GlobalWorkSize,
			b.argumentsOf(p.Kernel))
		return true, err
	}
	return false, nil
}

// argumentIn returns the argument that a call sets, if it sets one.
func argumentIn(p ur.Params) (kernel ur.Kernel, arg ur.KernelArgProperties, ok bool) {
	const wordSize = 8
	arg.Size = wordSize
	switch p := p.(type) {
	case *ur.KernelSetArgValueParams:
		kernel, arg.Index, arg.Type = p.Kernel, p.ArgIndex, ur.KernelArgTypeValue
		arg.Size, arg.Value.Value = len(p.ArgValue), slices.Clone(p.ArgValue)
	case *ur.KernelSetArgLocalParams:
		kernel, arg.Index, arg.Type, arg.Size = p.Kernel, p.ArgIndex, ur.KernelArgTypeLocal, p.ArgSize
	case *ur.KernelSetArgPointerParams:
		kernel, arg.Index, arg.Type, arg.Value.Pointer = p.Kernel, p.ArgIndex, ur.KernelArgTypePointer, p.ArgValue
	case *ur.KernelSetArgSamplerParams:
		kernel, arg.Index, arg.Type, arg.Value.Sampler = p.Kernel, p.ArgIndex, ur.KernelArgTypeSampler, p.ArgValue
	case *ur.KernelSetArgMemObjParams:
		kernel, arg.Index, arg.Type = p.Kernel, p.ArgIndex, ur.KernelArgTypeMemObj
		arg.Value.MemObjTuple = ur.KernelArgMemObjTuple{Mem: p.ArgValue, Flags: ur.MemFlagReadWrite}
		if p.Properties != nil {
			arg.Value.MemObjTuple.Flags = p.Properties.MemoryAccess
		}
	}
	return kernel, arg, kernel != 0
}

func (b *backend) keepArgument(f ur.Function, kernel ur.Kernel, arg ur.KernelArgProperties) error {
	c := &call{backend: b, fn: f}
	if _, err := c.Address(handles.Handle(kernel), handles.Kernel); err != nil {
		return misuse.Refuse(b.report, f, err)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	// A launch may still be reading the old list.
	others := slices.DeleteFunc(slices.Clone(c.subject.arguments), func(old ur.KernelArgProperties) bool { return old.Index == arg.Index })
	c.subject.arguments = append(others, arg)
	return nil
}

func (b *backend) argumentsOf(kernel ur.Kernel) []ur.KernelArgProperties {
	o := b.object(handles.Handle(kernel))
	if o == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return o.arguments
}
