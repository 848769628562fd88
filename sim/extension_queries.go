package sim

import (
	"cmp"

	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/ur"
)

// The extension entry points that answer what UR has no query for.

var paramKinds = [...]ur.KernelParamKind{
	launch.Value: ur.KernelParamValue, launch.Pointer: ur.KernelParamPointer, launch.Local: ur.KernelParamLocal,
	launch.Image: ur.KernelParamImage, launch.Sampler: ur.KernelParamSampler,
}

// KernelGetParamExt implements [ur.ExtensionAPI].
func (m *Machine) KernelGetParamExt(h ur.Kernel, index uint32) (ur.KernelParam, error) {
	k, err := m.kernel(ur.FunctionKernelGetParamExt, h)
	if err != nil || k.info.AnyArgs {
		return ur.KernelParam{}, err
	}
	if int(index) >= len(k.info.Params) {
		return ur.KernelParam{}, ur.ErrInvalidKernelArgumentIndex.Because("%v has %d parameters", k, len(k.info.Params))
	}
	p := &k.info.Params[index]
	return ur.KernelParam{Kind: paramKinds[p.Kind], Size: int(p.Size), Name: p.Name, Type: p.Type, Qualifiers: p.Qualifiers, Pointee: int(p.Pointee)}, nil
}

// ProgramGetGlobalsSizeExt implements [ur.ExtensionAPI].
func (m *Machine) ProgramGetGlobalsSizeExt(h ur.Program, device ur.Device) (size int, err error) {
	p, d, err := m.programDevice(ur.FunctionProgramGetGlobalsSizeExt, h, device)
	if err != nil {
		return 0, err
	}
	e, _ := p.executableOn(d)
	if l, ok := e.(*linked); ok {
		for _, module := range l.modules {
			for _, v := range module.Globals {
				if v.Type.Storage == spirv.StorageClassCrossWorkgroup {
					size += v.Type.Elem.Size
				}
			}
		}
	}
	return size, nil
}

// ContextGetImageFormatsExt implements [ur.ExtensionAPI].
func (m *Machine) ContextGetImageFormatsExt(h ur.Context) (formats []ur.ImageFormat, err error) {
	c, err := m.context(ur.FunctionContextGetImageFormatsExt, h)
	if err != nil {
		return nil, err
	}
	for order := range ur.ImageChannelOrder(len(channelOrders)) {
		for channel := range ur.ImageChannelTypeFloat + 1 {
			format := ur.ImageFormat{ChannelOrder: order, ChannelType: channel}
			im, err := describeImage(&format, &ur.ImageDesc{Type: ur.MemTypeImage1D, Width: 1})
			if err == nil && c.checkImage(im) == nil {
				formats = append(formats, format)
			}
		}
	}
	return formats, nil
}

// DeviceGetTraitsExt implements [ur.ExtensionAPI]. The answer comes from the profile.
func (m *Machine) DeviceGetTraitsExt(h ur.Device) (ur.DeviceTraits, error) {
	d, err := lookup(m, ur.FunctionDeviceGetTraitsExt, h, dummyDevice)
	if err != nil {
		return ur.DeviceTraits{}, err
	}
	described := d.description()
	index, isGPU := described.GPUIndex()
	traits := described.Traits()
	return ur.DeviceTraits{
		IsCPU: described.Type() == ur.DeviceTypeCPU, IsGPU: isGPU, GPUIndex: index, Tiles: traits.Tiles,
		Temperature: traits.Temperature, MemoryHealth: uint8(traits.MemoryHealth), Pipes: traits.Pipes, FineGrainSVM: traits.FineGrainSVM,
	}, nil
}

// AdapterGetTimeExt implements [ur.ExtensionAPI]. The time is [Machine.Now].
func (m *Machine) AdapterGetTimeExt() (uint64, error) { return m.Now(), nil }

// USMGetAllocationExt implements [ur.ExtensionAPI].
func (m *Machine) USMGetAllocationExt(ptr ur.Ptr) (ur.Object, error) { return m.Allocation(ptr), nil }

// ObjectGetNativeExt implements [ur.ExtensionAPI]. An object that is gone has no references.
func (m *Machine) ObjectGetNativeExt(h ur.Object) (origin ur.Object, references uint32, err error) {
	native := m.friends().NativeOf(h)
	return cmp.Or(m.friends().NativeOrigin(native), h), uint32(m.friends().NativeRefCount(native)), nil
}

// KernelSuggestGroupSizeExt implements [ur.ExtensionAPI].
func (m *Machine) KernelSuggestGroupSizeExt(h ur.Kernel, device ur.Device, global ur.RectRegion) (ur.RectRegion, error) {
	const fn = ur.FunctionKernelSuggestGroupSizeExt
	k, err := m.kernel(fn, h)
	if err != nil {
		return ur.RectRegion{}, err
	}
	d, err := m.device(fn, device)
	if err != nil {
		return ur.RectRegion{}, err
	}
	g, err := newGrid(d.limits(), k.info, nil, []int{global.Width, global.Height, global.Depth}, nil)
	if err != nil {
		return ur.RectRegion{}, err
	}
	local := ints(g.local)
	return ur.RectRegion{Width: local[0], Height: local[1], Depth: local[2]}, nil
}
