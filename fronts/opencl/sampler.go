package opencl

import (
	"maps"
	"math"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// UR numbers addressing and filter modes in OpenCL's order, but from zero.
func (d *Driver) createSampler(c ur.Context, normalized bool, addressing, filter uint32) (ur.Sampler, error) {
	desc := &ur.SamplerDesc{
		NormalizedCoords: normalized,
		AddressingMode:   ur.SamplerAddressingMode(addressing - cl.AddressNone),
		FilterMode:       ur.SamplerFilterMode(filter - cl.FilterNearest),
	}
	repeats := addressing == cl.AddressRepeat || addressing == cl.AddressMirroredRepeat
	if desc.AddressingMode > ur.SamplerAddressingModeMirroredRepeat || desc.FilterMode > ur.SamplerFilterModeLinear || repeats && !normalized {
		return 0, cl.InvalidValue
	}
	return d.mock.SamplerCreate(c, desc)
}

func (d *Driver) createSamplerWithProperties(c ur.Context, given properties) (ur.Sampler, error) {
	values, ok := given.values(cl.SamplerNormalizedCoords, cl.SamplerAddressingMode, cl.SamplerFilterMode)
	if !ok || values[cl.SamplerNormalizedCoords] > 1 || values[cl.SamplerAddressingMode]|values[cl.SamplerFilterMode] > math.MaxUint32 {
		return 0, cl.InvalidValue
	}
	all := map[uint64]uint64{cl.SamplerNormalizedCoords: 1, cl.SamplerAddressingMode: cl.AddressClamp, cl.SamplerFilterMode: cl.FilterNearest}
	maps.Copy(all, values)
	h, err := d.createSampler(c, all[cl.SamplerNormalizedCoords] != 0, uint32(all[cl.SamplerAddressingMode]), uint32(all[cl.SamplerFilterMode]))
	return withProperties(d, h, given, err)
}

func (d *Driver) getSamplerInfo(h ur.Sampler, name uint32) (answer, error) {
	switch name {
	case cl.SamplerReferenceCount:
		return references(d, h, info.SamplerReferenceCount)
	case cl.SamplerContext:
		return related(d, h, info.SamplerContext)
	case cl.SamplerNormalizedCoords:
		return convert(d, h, info.SamplerNormalizedCoords, truth)
	case cl.SamplerAddressingMode:
		return convert(d, h, info.SamplerAddressingMode, func(mode ur.SamplerAddressingMode) (answer, error) { return value(cl.AddressNone + mode) })
	case cl.SamplerFilterMode:
		return convert(d, h, info.SamplerFilterMode, func(mode ur.SamplerFilterMode) (answer, error) { return value(cl.FilterNearest + mode) })
	case cl.SamplerProperties:
		return givenProperties(d, h)
	}
	return nil, cl.InvalidValue
}
