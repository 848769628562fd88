package sim

import (
	"bytes"

	"github.com/urmock/urmock/internal/call/successor"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/ur"
)

// These entry points set a kernel's arguments and use them in one step, so threads may share a
// kernel. As on a driver, the kernel keeps the arguments afterwards.

// givenArgs checks a list of arguments for k, and appends them to given.
func (m *Machine) givenArgs(fn ur.Function, k *kernelObject, given []givenArg, list []ur.KernelArgProperties) ([]givenArg, error) {
	for i := range list {
		arg, err := m.givenArg(fn, k, &list[i])
		if err != nil {
			return nil, err
		}
		given = append(given, arg)
	}
	return given, nil
}

// usualArgs is room for the arguments of most kernels.
const usualArgs = 8

// EnqueueKernelLaunchWithArgsExp implements [ur.API].
func (m *Machine) EnqueueKernelLaunchWithArgsExp(queueHandle ur.Queue, h ur.Kernel, offset, global, local []int, args []ur.KernelArgProperties,
	properties *ur.KernelLaunchExtProperties, waitList []ur.Event, event *ur.Event,
) error {
	const fn = ur.FunctionEnqueueKernelLaunchWithArgsExp
	k, q, err := m.kernelQueue(fn, h, queueHandle)
	if err != nil {
		return err
	}
	list := successor.ListOf(properties)
	if err := q.device.checkLaunch(list, ur.ErrInvalidOperation); err != nil {
		return err
	}
	given, err := m.givenArgs(fn, k, make([]givenArg, 0, usualArgs), args)
	if err != nil {
		return err
	}
	l, err := m.launchOf(fn, k, q.device, offset, global, local, given, list)
	if err != nil {
		return err
	}
	return m.enqueue(q, request{fn: fn, kind: ur.CommandKernelLaunch, waitList: waitList, event: event}, l)
}

// CommandBufferAppendKernelLaunchWithArgsExp implements [ur.API].
func (m *Machine) CommandBufferAppendKernelLaunchWithArgsExp(h ur.CommandBuffer, kernel ur.Kernel, offset, global, local []int, args []ur.KernelArgProperties,
	alternatives []ur.Kernel, syncPoints []ur.CommandBufferSyncPoint, waitList []ur.Event, syncPoint *ur.CommandBufferSyncPoint, event *ur.Event, command *ur.CommandBufferCommand,
) error {
	const fn = ur.FunctionCommandBufferAppendKernelLaunchWithArgsExp
	l := links{syncPoints, waitList, syncPoint, event, command}
	return m.recordLaunch(h, fn, l, kernel, alternatives, func(k *kernelObject, d *device) (*kernelLaunch, error) {
		if err := k.checkComplete(args); err != nil {
			return nil, err
		}
		given, err := m.givenArgs(fn, k, nil, args)
		if err != nil {
			return nil, err
		}
		if d.limits().backend != ur.BackendOpenCL {
			trimNumbers(k.info, given)
		}
		return m.launchOf(fn, k, d, offset, global, local, given, nil)
	})
}

// trimNumbers cuts each number that is wider than its parameter, if that loses only zeros. The
// specification has no error for a recorded value's size, and the conformance suite gives a size_t
// for a uint32_t. Any other misfit is still refused, as the kernel would get a wrong value.
func trimNumbers(described *launch.Info, given []givenArg) {
	const widest = 8
	for i := range given {
		arg := &given[i].arg
		if described.AnyArgs || len(arg.Bytes) > widest {
			continue
		}
		param := &described.Params[given[i].index]
		needed := len(bytes.TrimRight(arg.Bytes, "\x00"))
		if size := int(param.Size); param.Kind == launch.Value && needed <= size && size < len(arg.Bytes) {
			arg.Bytes = arg.Bytes[:size]
		}
	}
}

// checkComplete returns the error for a list that does not give each of the kernel's arguments
// once.
func (k *kernelObject) checkComplete(args []ur.KernelArgProperties) error {
	if want := len(k.info.Params); !k.info.AnyArgs && len(args) != want {
		return ur.ErrInvalidKernelArgumentIndex.Because("%v has %d parameters, but is given %d arguments", k, want, len(args))
	}
	seen := make([]bool, len(args))
	for _, arg := range args {
		if int(arg.Index) >= len(args) || seen[arg.Index] {
			return ur.ErrInvalidKernelArgumentIndex.Because("the arguments' indices must be 0 to %d, each once, and %d is not", len(args)-1, arg.Index)
		}
		seen[arg.Index] = true
	}
	return nil
}

// KernelGetSuggestedLocalWorkSizeWithArgs implements [ur.API].
func (m *Machine) KernelGetSuggestedLocalWorkSizeWithArgs(h ur.Kernel, queueHandle ur.Queue, offset, global []int, args []ur.KernelArgProperties) ([]int, error) {
	const fn = ur.FunctionKernelGetSuggestedLocalWorkSizeWithArgs
	k, q, err := m.kernelQueue(fn, h, queueHandle)
	if err != nil {
		return nil, err
	}
	given, err := m.givenArgs(fn, k, nil, args)
	if err != nil {
		return nil, err
	}
	k.mu.Lock()
	err = k.setArgs(given...)
	k.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return k.suggestLocalSize(q.device, offset, global)
}
