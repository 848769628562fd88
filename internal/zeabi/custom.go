package zeabi

import (
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/internal/spirv"
	"github.com/urmock/urmock/ur"
)

// The generator leaves the entry points that have a method here to it.

func (c *call) DeviceGetProperties(device, out uintptr) error {
	// This type of struct has the timer's ticks in a second, not its nanoseconds in a tick.
	const deviceProperties12 = 0x20006
	if c.require(out); c.err != nil {
		return c.err
	}
	properties, err := c.API.DeviceGetProperties(ze.Device(device))
	if err != nil {
		return err
	}
	if *cabi.At[uint32](out) == deviceProperties12 && properties.TimerResolution != 0 {
		properties.TimerResolution = 1e9 / properties.TimerResolution
	}
	put(c, out, properties)
	return nil
}

func (c *call) CommandListAppendMemoryFill(commands, ptr, pattern, patternSize, size, signal, waitCount, waits uintptr) error {
	events := array[ze.Event](c, waitCount, waits)
	if int(patternSize) < 0 {
		c.err = ze.ErrInvalidSize
	}
	if c.err != nil {
		return c.err
	}
	return c.API.CommandListAppendMemoryFill(ze.CommandList(commands), cabi.Pointer(ptr), cabi.Slice[byte](pattern, int(patternSize)), int(size), ze.Event(signal), events)
}

func (c *call) CommandListAppendMemoryRangesBarrier(commands, count, sizes, starts, signal, waitCount, waits uintptr) error {
	var ranges []ur.Ptr
	for _, start := range array[uint64](c, count, starts) {
		ranges = append(ranges, cabi.Pointer(uintptr(start)))
	}
	lengths, events := array[int](c, count, sizes), array[ze.Event](c, waitCount, waits)
	c.require(sizes)
	if c.require(starts); c.err != nil {
		return c.err
	}
	return c.API.CommandListAppendMemoryRangesBarrier(ze.CommandList(commands), lengths, ranges, ze.Event(signal), events)
}

func (c *call) KernelSetArgumentValue(kernel, index, size, value uintptr) error {
	if value != 0 && size > front.MaxArgumentSize {
		return ze.ErrInvalidKernelArgumentSize
	}
	return c.API.KernelSetArgumentValue(ze.Kernel(kernel), uint32(index), int(size), cabi.Slice[byte](value, int(size)))
}

func (c *call) ModuleCreate(context, device, descAddress, moduleOut, logOut uintptr) error {
	c.require(descAddress)
	if c.require(moduleOut); c.err != nil {
		return c.err
	}
	given := read[moduleDesc](c, descAddress)
	if uint(given.InputSize) > spirv.MaxModuleSize {
		return ze.ErrInvalidSize
	}
	desc := &ze.ModuleDesc{Format: given.Format, Input: cabi.Slice[byte](given.PInputModule, given.InputSize), BuildFlags: cabi.String(given.PBuildFlags)}
	if constants := read[moduleConstants](c, given.PConstants); constants != nil {
		desc.Constants = constants.valuesFor(desc.Input)
	}
	module, log, err := c.API.ModuleCreate(ze.Context(context), ze.Device(device), desc, logOut != 0)
	put(c, moduleOut, module)
	put(c, logOut, log)
	return err
}
