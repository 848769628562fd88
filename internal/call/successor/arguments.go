package successor

import "github.com/urmock/urmock/ur"

var setters = [...]ur.Function{
	ur.KernelArgTypeValue:   ur.FunctionKernelSetArgValue,
	ur.KernelArgTypePointer: ur.FunctionKernelSetArgPointer,
	ur.KernelArgTypeMemObj:  ur.FunctionKernelSetArgMemObj,
	ur.KernelArgTypeLocal:   ur.FunctionKernelSetArgLocal,
	ur.KernelArgTypeSampler: ur.FunctionKernelSetArgSampler,
}

// Args returns the kernel arguments that a call carries, if any.
func Args(call ur.Params) []ur.KernelArgProperties {
	if args := argsOf(call); args != nil {
		return *args
	}
	return nil
}

// argsOf returns the field of a call that holds a kernel's arguments, or nil.
func argsOf(call ur.Params) *[]ur.KernelArgProperties {
	switch p := call.(type) {
	case *ur.EnqueueKernelLaunchWithArgsExpParams:
		return &p.Args
	case *ur.CommandBufferAppendKernelLaunchWithArgsExpParams:
		return &p.Args
	case *ur.KernelGetSuggestedLocalWorkSizeWithArgsParams:
		return &p.Args
	}
	return nil
}

// setCall returns the call that sets an argument, or nil for a type that does not exist.
func setCall(kernel ur.Kernel, arg ur.KernelArgProperties) ur.Params {
	switch arg.Type {
	case ur.KernelArgTypeValue:
		return &ur.KernelSetArgValueParams{Kernel: kernel, ArgIndex: arg.Index, ArgValue: arg.Value.Value}
	case ur.KernelArgTypePointer:
		return &ur.KernelSetArgPointerParams{Kernel: kernel, ArgIndex: arg.Index, ArgValue: arg.Value.Pointer}
	case ur.KernelArgTypeMemObj:
		tuple := arg.Value.MemObjTuple
		return &ur.KernelSetArgMemObjParams{Kernel: kernel, ArgIndex: arg.Index, ArgValue: tuple.Mem, Properties: &ur.KernelArgMemObjProperties{MemoryAccess: tuple.Flags}}
	case ur.KernelArgTypeLocal:
		return &ur.KernelSetArgLocalParams{Kernel: kernel, ArgIndex: arg.Index, ArgSize: arg.Size}
	case ur.KernelArgTypeSampler:
		return &ur.KernelSetArgSamplerParams{Kernel: kernel, ArgIndex: arg.Index, ArgValue: arg.Value.Sampler}
	}
	return nil
}

// asSetBy returns an argument with the index and the value of the call that sets it.
func asSetBy(arg ur.KernelArgProperties, set ur.Params) ur.KernelArgProperties {
	switch p := set.(type) {
	case *ur.KernelSetArgValueParams:
		if len(p.ArgValue) != len(arg.Value.Value) {
			arg.Size = len(p.ArgValue)
		}
		arg.Index, arg.Value.Value = p.ArgIndex, p.ArgValue
	case *ur.KernelSetArgPointerParams:
		arg.Index, arg.Value.Pointer = p.ArgIndex, p.ArgValue
	case *ur.KernelSetArgMemObjParams:
		arg.Index, arg.Value.MemObjTuple = p.ArgIndex, ur.KernelArgMemObjTuple{Mem: p.ArgValue}
		if p.Properties != nil {
			arg.Value.MemObjTuple.Flags = p.Properties.MemoryAccess
		}
	case *ur.KernelSetArgLocalParams:
		arg.Index, arg.Size = p.ArgIndex, p.ArgSize
	case *ur.KernelSetArgSamplerParams:
		arg.Index, arg.Value.Sampler = p.ArgIndex, p.ArgValue
	}
	return arg
}

// argsThrough returns the arguments as the hooks of their setters hand them on.
func argsThrough(kernel ur.Kernel, args []ur.KernelArgProperties, through Through) (handedOn []ur.KernelArgProperties, err error) {
	var current ur.KernelArgProperties
	collector := ur.Handler(func(set ur.Params) error {
		handedOn = append(handedOn, asSetBy(current, set))
		return nil
	})
	for _, current = range args {
		set := setCall(kernel, current)
		if set == nil {
			handedOn = append(handedOn, current) // It is for the back end to refuse.
		} else if err := through(set, collector); err != nil {
			return nil, err
		}
	}
	return handedOn, nil
}
