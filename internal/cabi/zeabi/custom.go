package zeabi

import (
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur"
)

// The entry points here do not map to Go item by item, so the generator leaves their
// conversion to this file.

func (c *cDeviceGetPropertiesFrame) serve(api ze.API) error {
	if c.pDeviceProperties == 0 {
		return ze.ErrInvalidNullPointer
	}
	properties, err := api.DeviceGetProperties(ze.Device(c.hDevice))
	if err != nil {
		return err
	}
	out := c.pDeviceProperties.At()
	// This type of struct has the timer's ticks in a second, not its nanoseconds in a tick.
	if out.stype == cZeStructureTypeDeviceProperties1_2 && properties.TimerResolution != 0 {
		properties.TimerResolution = 1e9 / properties.TimerResolution
	}
	convertZeDeviceProperties(&cabi.Codec{Returning: true}, out, &properties)
	return nil
}

func (c *cKernelSetArgumentValueFrame) serve(api ze.API) error {
	if c.pArgValue != 0 && c.argSize > front.MaxArgumentSize {
		return ze.ErrInvalidKernelArgumentSize
	}
	size := int(c.argSize)
	return api.KernelSetArgumentValue(ze.Kernel(c.hKernel), uint32(c.argIndex), size, cabi.Slice[byte](c.pArgValue, size))
}

func (c *cModuleCreateFrame) serve(api ze.API) error {
	if c.desc == 0 || c.phModule == 0 {
		return ze.ErrInvalidNullPointer
	}
	given := c.desc.At()
	if uint(given.inputSize) > spirv.MaxModuleSize {
		return ze.ErrInvalidSize
	}
	desc := &ze.ModuleDesc{
		Format:     ze.ModuleFormat(given.format),
		Input:      cabi.Slice[byte](word(given.pInputModule), given.inputSize),
		BuildFlags: cabi.String(word(given.pBuildFlags)),
	}
	if given.pConstants != 0 {
		desc.Constants = given.pConstants.At().valuesFor(desc.Input)
	}
	// A build that fails still gives its log.
	module, log, err := api.ModuleCreate(ze.Context(c.hContext), ze.Device(c.hDevice), desc, c.phBuildLog != 0)
	x := &cabi.Codec{Returning: true}
	cabi.Result(x, &c.phModule, &module, cabi.Number)
	cabi.Result(x, &c.phBuildLog, &log, cabi.Number)
	return err
}

// valuesFor returns the constants. C does not say how long each is, so the module must.
// One that it lacks gets a byte, and is then refused along with a module that is not valid.
func (c *cZeModuleConstants) valuesFor(input []byte) (constants []ur.SpecializationConstantInfo) {
	var sizes map[uint32]int
	if module, err := spirv.Parse(input); err == nil {
		sizes = module.SpecSizes
	}
	count := int(c.numConstants)
	ids, values := cabi.Slice[uint32](word(c.pConstantIds), count), cabi.Slice[word](word(c.pConstantValues), count)
	for i := range min(len(ids), len(values)) {
		constants = append(constants, ur.SpecializationConstantInfo{ID: ids[i], Value: cabi.Slice[byte](values[i], max(sizes[ids[i]], 1))})
	}
	return constants
}
