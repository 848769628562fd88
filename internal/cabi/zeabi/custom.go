package zeabi

import (
	"bytes"

	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/front"
)

// The entry points here do not map to Go item by item, so the generator leaves their
// conversion to this file.

func (c *cDeviceGetPropertiesFrame) serve(s *Server) error {
	if c.pDeviceProperties == 0 {
		return ze.ErrInvalidNullPointer
	}
	properties, err := s.API.DeviceGetProperties(ze.Device(c.hDevice))
	if err != nil {
		return err
	}
	out := c.pDeviceProperties.At()
	// This type of struct has the timer's ticks in a second, not its nanoseconds in a tick.
	if out.stype == cZeStructureTypeDeviceProperties1_2 && properties.TimerResolution != 0 {
		properties.TimerResolution = 1e9 / properties.TimerResolution
	}
	x := &cabi.Codec{Returning: true}
	convertChainOfZeDeviceProperties(x, out, &properties)
	return x.Err
}

func (c *cKernelSetArgumentValueFrame) serve(s *Server) error {
	if c.pArgValue != 0 && c.argSize > front.MaxArgumentSize {
		return ze.ErrInvalidKernelArgumentSize
	}
	size := int(c.argSize)
	return s.API.KernelSetArgumentValue(ze.Kernel(c.hKernel), uint32(c.argIndex), size, cabi.Slice[byte](c.pArgValue, size))
}

// serve follows the header, which has the caller point at a pointer to its array.
func (c *cKernelGetSourceAttributesFrame) serve(s *Server) error {
	if c.pSize == 0 {
		return ze.ErrInvalidNullPointer
	}
	attributes, err := s.API.KernelGetSourceAttributes(ze.Kernel(c.hKernel))
	if err != nil {
		return err
	}
	var array cabi.Ptr[byte]
	if c.pString != 0 {
		array = *c.pString.At()
	}
	x := &cabi.Codec{Returning: true}
	if text := room(x, array, c.pSize, len(attributes)+1); len(text) > 0 {
		characters(x, text, &attributes)
	}
	return nil
}

func waitList(x *cabi.Codec, count word, events cabi.Ptr[word]) (waits []ze.Event) {
	if count > 0 && events == 0 {
		x.Fail(ze.ErrInvalidSize)
	}
	cabi.Array(x, &events, &count, &waits, cabi.Number)
	return waits
}

func (c *cCommandListAppendHostFunctionFrame) serve(s *Server) error {
	x := new(cabi.Codec)
	refuseOtherExtensions(x, c.pNext)
	waits := waitList(x, c.numWaitEvents, c.phWaitEvents)
	if x.Err != nil {
		return x.Err
	}
	var task func()
	// The frame is gone by the time that the task runs.
	if function, data := c.pfnHostFunction, c.pUserData; function != 0 {
		task = func() { s.Call(function, data) }
	}
	return s.API.CommandListAppendHostFunction(ze.CommandList(c.hCommandList), task, ze.Event(c.hSignalEvent), waits)
}

// launchOptions converts what the newer launches have besides their kernel and its sizes.
func launchOptions(extensions chain, count word, events cabi.Ptr[word]) (cooperative bool, waits []ze.Event, err error) {
	const stype = cZeStructureTypeCommandListAppendParamCooperativeDesc
	x := new(cabi.Codec)
	if c := findExtension[cZeCommandListAppendLaunchKernelParamCooperativeDesc](x, extensions, stype); c != 0 {
		cooperative = c.At().isCooperative != 0
	}
	refuseOtherExtensions(x, extensions, stype)
	waits = waitList(x, count, events)
	return cooperative, waits, x.Err
}

func (c *cCommandListAppendLaunchKernelWithParametersFrame) serve(s *Server) error {
	cooperative, waits, err := launchOptions(c.pNext, c.numWaitEvents, c.phWaitEvents)
	if err != nil {
		return err
	}
	var groups *ze.GroupCount
	cabi.Reference(new(cabi.Codec), &c.pGroupCounts, &groups, convertZeGroupCount)
	return s.API.CommandListAppendLaunchKernelWithParameters(ze.CommandList(c.hCommandList), ze.Kernel(c.hKernel), groups, cooperative,
		ze.Event(c.hSignalEvent), waits)
}

func (c *cCommandListAppendLaunchKernelWithArgumentsFrame) serve(s *Server) error {
	cooperative, waits, err := launchOptions(c.pNext, c.numWaitEvents, c.phWaitEvents)
	if err != nil {
		return err
	}
	var arguments ze.Arguments
	if pointers := c.pArguments; pointers != 0 {
		arguments = func(index uint32, size int) []byte {
			return bytes.Clone(cabi.Slice[byte](pointers.Slice(int(index) + 1)[index], size))
		}
	}
	return s.API.CommandListAppendLaunchKernelWithArguments(ze.CommandList(c.hCommandList), ze.Kernel(c.hKernel),
		*cabi.As[ze.GroupCount](&c.groupCounts), *cabi.As[ze.GroupSize](&c.groupSizes), arguments, cooperative, ze.Event(c.hSignalEvent), waits)
}
