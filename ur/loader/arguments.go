package loader

import (
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/successor"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Older revisions set a kernel's arguments one by one, and newer ones take them with each launch.
// Callers may do either on any revision, as the back end makes up for what the loader lacks.

// adaptArguments makes a call by way of others, if the loader takes arguments the other way.
func (b *backend) adaptArguments(p ur.Params) (isMade bool, err error) {
	if !b.library.has(ur.FunctionKernelSetArgValue) {
		return b.keepArguments(p)
	}
	if b.library.has(p.Function()) || !slices.Contains(takingArguments, p.Function()) {
		return false, nil
	}
	// No other launch may come between the first argument and this one.
	b.launching.Lock()
	defer b.launching.Unlock()
	return true, successor.Run(p, func(implied ur.Params, _ ur.API) error { return implied.Call(b) }, nil)
}

var takingArguments = successor.Of(ur.FunctionKernelSetArgValue)

// keepArguments holds the arguments that are set one by one, and passes them with each launch.
func (b *backend) keepArguments(p ur.Params) (isMade bool, err error) {
	if kernel, arg, isArgument := argumentIn(p); isArgument {
		return true, b.keepArgument(p.Function(), kernel, arg)
	}
	switch p := p.(type) {
	case *ur.EnqueueKernelLaunchParams:
		return true, b.EnqueueKernelLaunchWithArgsExp(p.Queue, p.Kernel, p.GlobalWorkOffset, p.GlobalWorkSize, p.LocalWorkSize,
			b.argumentsOf(p.Kernel), successor.ChainOf(p.Properties), p.WaitList, p.Event)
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
	// No later call could take back an argument that the kernel lacks.
	if count, err := info.Get(b, kernel, info.KernelNumArgs); err == nil && arg.Index >= count {
		return ur.ErrInvalidKernelArgumentIndex
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	// A launch may still be reading the old list.
	isReplaced := func(old ur.KernelArgProperties) bool { return old.Index == arg.Index }
	c.subject.arguments = append(slices.DeleteFunc(slices.Clone(c.subject.arguments), isReplaced), arg)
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
