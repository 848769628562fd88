package sim

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/texel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// sampler numbers its modes as UR does.
type sampler struct {
	object
	context *context
	modes   texel.Sampler
	// extensions matter only to a bindless image that is made from the sampler.
	extensions []ur.Extension
}

func (m *Machine) sampler(fn ur.Function, h ur.Sampler) (*sampler, error) {
	return lookup(m, fn, h, dummySampler)
}

func dummySampler(m *Machine, o *handles.Object) *sampler {
	return &sampler{context: parentOr(m, o, handles.Context, dummyContext)}
}

// SamplerCreate implements [ur.API].
func (m *Machine) SamplerCreate(h ur.Context, desc *ur.SamplerDesc) (ur.Sampler, error) {
	c, err := m.context(ur.FunctionSamplerCreate, h)
	switch {
	case err != nil:
		return 0, err
	case c.devicesWith(info.DeviceImageSupport) == 0:
		return 0, ur.ErrUnsupportedFeature.Because("no device of %v has images", c)
	}
	modes, _, err := describeSampler(desc)
	if err != nil {
		return 0, err
	}
	return add[ur.Sampler](m, &sampler{context: c, modes: modes, extensions: bindlessExtensions(desc.Next)}, c.Object), nil
}

// describeSampler also returns the addressing mode of each axis. Where those differ, the sampler has the first.
func describeSampler(desc *ur.SamplerDesc) (s texel.Sampler, axes [3]texel.Addressing, err error) {
	modes := [3]ur.SamplerAddressingMode{desc.AddressingMode, desc.AddressingMode, desc.AddressingMode}
	if each, ok := ur.FindExtension[*ur.SamplerAddrModes](desc.Next); ok {
		modes = each.AddrModes
	}
	for axis, mode := range modes {
		if mode > ur.SamplerAddressingModeMirroredRepeat {
			return s, axes, ur.ErrInvalidEnumeration.Because("%v is no addressing mode", mode)
		}
		axes[axis] = texel.Addressing(mode)
	}
	return texel.Sampler{Addressing: axes[0], Filter: texel.Filter(desc.FilterMode), Normalized: desc.NormalizedCoords}, axes, nil
}

// bindlessExtensions returns copies of those of a sampler's extensions that bindless images use.
func bindlessExtensions(chain []ur.Extension) (kept []ur.Extension) {
	if axes, ok := ur.FindExtension[*ur.SamplerAddrModes](chain); ok {
		kept = append(kept, &ur.SamplerAddrModes{AddrModes: axes.AddrModes})
	}
	if mip, ok := ur.FindExtension[*ur.SamplerMipProperties](chain); ok {
		alone := *mip
		alone.Next = nil
		kept = append(kept, &alone)
	}
	return kept
}

// SamplerGetDescExt implements [ur.ExtensionAPI].
func (m *Machine) SamplerGetDescExt(h ur.Sampler) (ur.SamplerDesc, error) {
	s, err := m.sampler(ur.FunctionSamplerGetDescExt, h)
	if err != nil {
		return ur.SamplerDesc{}, err
	}
	return ur.SamplerDesc{
		NormalizedCoords: s.modes.Normalized, AddressingMode: ur.SamplerAddressingMode(s.modes.Addressing),
		FilterMode: ur.SamplerFilterMode(s.modes.Filter), Next: bindlessExtensions(s.extensions),
	}, nil
}

// SamplerRetain implements [ur.API].
func (m *Machine) SamplerRetain(h ur.Sampler) error { return retain(m, ur.FunctionSamplerRetain, h) }

// SamplerRelease implements [ur.API].
func (m *Machine) SamplerRelease(h ur.Sampler) error { return release(m, ur.FunctionSamplerRelease, h) }

// SamplerGetInfo implements [ur.API].
func (m *Machine) SamplerGetInfo(h ur.Sampler, name ur.SamplerInfo, dst []byte) (int, error) {
	s, err := m.sampler(ur.FunctionSamplerGetInfo, h)
	if err != nil {
		return 0, err
	}
	switch name {
	case ur.SamplerInfoReferenceCount:
		return info.SamplerReferenceCount.Put(dst, s.refCount())
	case ur.SamplerInfoContext:
		return info.SamplerContext.Put(dst, s.context.lend())
	case ur.SamplerInfoNormalizedCoords:
		return info.SamplerNormalizedCoords.Put(dst, s.modes.Normalized)
	case ur.SamplerInfoAddressingMode:
		return info.SamplerAddressingMode.Put(dst, ur.SamplerAddressingMode(s.modes.Addressing))
	case ur.SamplerInfoFilterMode:
		return info.SamplerFilterMode.Put(dst, ur.SamplerFilterMode(s.modes.Filter))
	}
	return 0, ur.ErrUnsupportedEnumeration
}

// SamplerGetNativeHandle implements [ur.API].
func (m *Machine) SamplerGetNativeHandle(h ur.Sampler) (ur.NativeHandle, error) {
	return m.getNativeHandle(m.sampler(ur.FunctionSamplerGetNativeHandle, h))
}

// SamplerCreateWithNativeHandle implements [ur.API].
func (m *Machine) SamplerCreateWithNativeHandle(h ur.NativeHandle, contextHandle ur.Context, properties *ur.SamplerNativeProperties) (ur.Sampler, error) {
	const fn = ur.FunctionSamplerCreateWithNativeHandle
	c, err := m.context(fn, contextHandle)
	if err != nil {
		return 0, err
	}
	origin, wraps, err := wrap(m, fn, h, handles.Sampler, properties != nil && properties.IsNativeHandleOwned, dummySampler)
	if err != nil {
		return 0, err
	}
	if err := m.admit(fn, c, origin.Object, origin.context); err != nil {
		return 0, err
	}
	return add[ur.Sampler](m, &sampler{object: object{wraps: wraps}, context: c, modes: origin.modes, extensions: origin.extensions}, c.Object), nil
}

// KernelSetArgSampler implements [ur.API].
func (m *Machine) KernelSetArgSampler(h ur.Kernel, index uint32, _ *ur.KernelArgSamplerProperties, samplerHandle ur.Sampler) error {
	return m.setArg(ur.FunctionKernelSetArgSampler, h, &ur.KernelArgProperties{Type: ur.KernelArgTypeSampler, Index: index, Value: ur.KernelArgValue{Sampler: samplerHandle}})
}

func (m *Machine) samplerArg(fn ur.Function, k *kernelObject, h ur.Sampler) (launch.Arg, *handles.Object, error) {
	s, err := m.sampler(fn, h)
	if err != nil {
		return launch.Arg{}, nil, err
	}
	return launch.Arg{Kind: launch.Sampler, Sampler: s.modes}, s.Object, m.admit(fn, k.context, s.Object, s.context)
}
