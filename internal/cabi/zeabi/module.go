package zeabi

import (
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/ur"
)

// Building and linking are converted by hand, since a call that fails still gives its log.

func (c *cModuleCreateFrame) serve(s *Server) error {
	if c.desc == 0 || c.phModule == 0 {
		return ze.ErrInvalidNullPointer
	}
	x := new(cabi.Codec)
	desc := c.desc.At().toGo(x)
	if x.Err != nil {
		return x.Err
	}
	module, log, err := s.API.ModuleCreate(ze.Context(c.hContext), ze.Device(c.hDevice), desc, c.phBuildLog != 0)
	x.Returning = true
	cabi.Result(x, &c.phModule, &module, cabi.Number)
	cabi.Result(x, &c.phBuildLog, &log, cabi.Number)
	return err
}

func (c *cModuleDynamicLinkFrame) serve(s *Server) error {
	x := new(cabi.Codec)
	var modules []ze.Module
	cabi.Array(x, &c.phModules, &c.numModules, &modules, cabi.Number)
	if x.Err != nil {
		return x.Err
	}
	log, err := s.API.ModuleDynamicLink(modules, c.phLinkLog != 0)
	x.Returning = true
	cabi.Result(x, &c.phLinkLog, &log, cabi.Number)
	return err
}

func (c *cZeModuleDesc) toGo(x *cabi.Codec) *ze.ModuleDesc {
	refuseOtherExtensions(x, c.pNext, cZeStructureTypeModuleProgramExpDesc)
	if program := findExtension[cZeModuleProgramExpDesc](x, c.pNext, cZeStructureTypeModuleProgramExpDesc); program != 0 {
		// The descriptor's own input is ignored then, and may point anywhere.
		return &ze.ModuleDesc{Format: ze.ModuleFormat(c.format), Parts: program.At().toGo(x)}
	}
	only := modulePart(x, c.pInputModule, c.inputSize, c.pBuildFlags, c.pConstants)
	return &ze.ModuleDesc{Format: ze.ModuleFormat(c.format), Input: only.Input, BuildFlags: only.BuildFlags, Constants: only.Constants}
}

func (c *cZeModuleProgramExpDesc) toGo(x *cabi.Codec) (parts []ze.ModulePart) {
	if c.inputSizes == 0 || c.pInputModules == 0 {
		x.Fail(ze.ErrInvalidNullPointer)
	}
	for i := 0; i < int(c.count) && x.Err == nil; i++ {
		parts = append(parts, modulePart(x, element(c.pInputModules, i), element(c.inputSizes, i), element(c.pBuildFlags, i), element(c.pConstants, i)))
	}
	return parts
}

// element returns an element of an array, or zero if the array is null.
func element[T any](array cabi.Ptr[T], i int) (value T) {
	if array != 0 {
		value = array.Slice(i + 1)[i]
	}
	return value
}

func modulePart(x *cabi.Codec, input cabi.Ptr[byte], size int, flags cabi.Ptr[byte], constants cabi.Ptr[cZeModuleConstants]) ze.ModulePart {
	if uint(size) > spirv.MaxModuleSize {
		x.Fail(ze.ErrInvalidSize)
		return ze.ModulePart{}
	}
	part := ze.ModulePart{Input: cabi.Slice[byte](word(input), size), BuildFlags: cabi.String(word(flags))}
	if constants != 0 && constants.At().numConstants > 0 {
		part.Constants = constants.At().valuesFor(part.Input)
	}
	return part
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
