package ze

import (
	"encoding/binary"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

const pointerSize = 8

// PointerArgument returns a pointer as the value of a kernel's argument.
func PointerArgument(ptr ur.Ptr) []byte { return binary.NativeEndian.AppendUint64(nil, ptr.Addr()) }

// HandleArgument returns an image or a sampler as the value of a kernel's argument.
func HandleArgument[H Image | Sampler](h H) []byte {
	return binary.NativeEndian.AppendUint64(nil, uint64(h))
}

// kernelSettings is what has been set on a kernel. The zero value suits one that UR made.
type kernelSettings struct {
	// groupSize is zero until it is set.
	groupSize, offset [3]int
	indirectAccess    uint32
}

func (b *backend) changeKernel(kernel Kernel, change func(*kernelSettings)) error {
	if err := valid(b, kernel); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	settings := b.kernels[kernel]
	change(&settings)
	b.kernels[kernel] = settings
	return nil
}

func (b *backend) kernelDevice(kernel Kernel) (Device, error) {
	if err := valid(b, kernel); err != nil {
		return 0, err
	}
	module, err := info.Get(b.ur, kernel, info.KernelProgram)
	if err != nil {
		return 0, err
	}
	return b.deviceOf(module)
}

func (b *backend) KernelCreate(module Module, desc *KernelDesc) (Kernel, error) {
	const allFlags = 0x3
	if desc.Flags > allFlags {
		return 0, ErrInvalidEnumeration
	}
	return front.CreateKernel(b.ur, module, desc.KernelName)
}

func (b *backend) KernelDestroy(kernel Kernel) error {
	b.retire("zeKernelDestroy", handles.Handle(kernel))
	err := b.ur.KernelRelease(kernel)
	if err == nil {
		b.locked(func() { delete(b.kernels, kernel) })
	}
	return err
}

func (b *backend) KernelSetGroupSize(kernel Kernel, x, y, z uint32) error {
	size := [3]int{int(x), int(y), int(z)}
	// Runtimes set the size before each launch, and it seldom changes.
	var unchanged bool
	err := b.changeKernel(kernel, func(s *kernelSettings) { unchanged = x != 0 && s.groupSize == size })
	if err != nil || unchanged {
		return err
	}
	q := b.inquiry()
	var device Device
	device, q.Err = b.kernelDevice(kernel)
	limits := front.Ask(q, device, info.DeviceMaxWorkItemSizes)
	most := front.Ask(q, kernel, info.KernelGroupWorkGroupSize.For(device))
	required := front.Ask(q, kernel, info.KernelGroupCompileWorkGroupSize.For(device))
	if q.Err != nil {
		return q.Err
	}
	for i, n := range size {
		if n == 0 || n > most || i < len(limits) && n > limits[i] || required[i] != 0 && n != required[i] {
			return ErrInvalidGroupSizeDimension
		}
		most /= n
	}
	return b.changeKernel(kernel, func(s *kernelSettings) { s.groupSize = size })
}

func (b *backend) KernelSuggestGroupSize(kernel Kernel, globalX, globalY, globalZ uint32) (x, y, z uint32, err error) {
	device, err := b.kernelDevice(kernel)
	switch {
	case err != nil:
		return 0, 0, 0, err
	case min(globalX, globalY, globalZ) == 0:
		return 0, 0, 0, ErrInvalidGlobalWidthDimension
	}
	size, err := b.ur.KernelSuggestGroupSizeExt(kernel, device, ur.RectRegion{Width: int(globalX), Height: int(globalY), Depth: int(globalZ)})
	return uint32(size.Width), uint32(size.Height), uint32(size.Depth), err
}

func (b *backend) KernelSuggestMaxCooperativeGroupCount(kernel Kernel) (uint32, error) {
	device, err := b.kernelDevice(kernel)
	if err != nil {
		return 0, err
	}
	settings, err := b.settingsOf(kernel)
	if err != nil {
		return 0, err
	}
	return b.ur.KernelSuggestMaxCooperativeGroupCount(kernel, device, settings.groupSize[:], 0)
}

func (b *backend) KernelSetArgumentValue(kernel Kernel, index uint32, size int, value []byte) error {
	if value != nil && len(value) != size {
		return ErrInvalidKernelArgumentSize
	}
	if value == nil {
		return b.setWithoutValue(kernel, index, size)
	}
	if size == pointerSize {
		param, err := b.ur.KernelGetParamExt(kernel, index)
		if err != nil {
			return err
		}
		switch h := binary.NativeEndian.Uint64(value); param.Kind {
		case ur.KernelParamImage:
			return b.ur.KernelSetArgMemObj(kernel, index, nil, Image(h))
		case ur.KernelParamSampler:
			return b.ur.KernelSetArgSampler(kernel, index, nil, Sampler(h))
		}
	}
	return b.ur.KernelSetArgValue(kernel, index, nil, value)
}

// setWithoutValue sets an argument to the null value of its type: a null pointer or
// zeros. For local memory only the size counts.
func (b *backend) setWithoutValue(kernel Kernel, index uint32, size int) error {
	param, err := b.ur.KernelGetParamExt(kernel, index)
	switch {
	case err != nil:
		return err
	case param.Kind == ur.KernelParamPointer && size == pointerSize:
		return b.ur.KernelSetArgPointer(kernel, index, nil, ur.Ptr{})
	case param.Kind == ur.KernelParamValue && size == param.Size:
		return b.ur.KernelSetArgValue(kernel, index, nil, make([]byte, size))
	case param.Kind == ur.KernelParamValue:
		return ErrInvalidKernelArgumentSize
	}
	return b.ur.KernelSetArgLocal(kernel, index, size, nil)
}

func (b *backend) KernelSetGlobalOffsetExp(kernel Kernel, x, y, z uint32) error {
	return b.changeKernel(kernel, func(s *kernelSettings) { s.offset = [3]int{int(x), int(y), int(z)} })
}

func (b *backend) KernelSetIndirectAccess(kernel Kernel, flags uint32) error {
	const allMemory = 0x7
	if flags > allMemory {
		return ErrInvalidEnumeration
	}
	err := b.changeKernel(kernel, func(s *kernelSettings) { s.indirectAccess = flags })
	for bit, kind := range [...]ur.USMType{ur.USMTypeHost, ur.USMTypeDevice, ur.USMTypeShared} {
		if err == nil {
			err = front.IfServed(b.ur.KernelSetIndirectAccessExt(kernel, kind, flags&(1<<bit) != 0))
		}
	}
	return err
}

func (b *backend) KernelGetIndirectAccess(kernel Kernel) (uint32, error) {
	settings, err := b.settingsOf(kernel)
	return settings.indirectAccess, err
}

func (b *backend) KernelGetProperties(k Kernel) (KernelProperties, error) {
	q := b.inquiry()
	var d Device
	d, q.Err = b.kernelDevice(k)
	required := front.Ask(q, k, info.KernelGroupCompileWorkGroupSize.For(d))
	return KernelProperties{
		NumKernelArgs:      front.Ask(q, k, info.KernelNumArgs),
		RequiredGroupSizeX: clamp(required[0]), RequiredGroupSizeY: clamp(required[1]), RequiredGroupSizeZ: clamp(required[2]),
		RequiredSubgroupSize: front.Ask(q, k, info.KernelSubGroupSubGroupSizeIntel.For(d)),
		MaxSubgroupSize:      front.Ask(q, k, info.KernelSubGroupMaxSubGroupSize.For(d)),
		MaxNumSubgroups:      front.Ask(q, k, info.KernelSubGroupMaxNumSubGroups.For(d)),
		LocalMemSize:         clamp(front.Ask(q, k, info.KernelGroupLocalMemSize.For(d))),
		PrivateMemSize:       clamp(front.Ask(q, k, info.KernelGroupPrivateMemSize.For(d))),
		MaxGroup:             KernelMaxGroupSizePropertiesExt{clamp(front.Ask(q, k, info.KernelGroupWorkGroupSize.For(d)))},
		PreferredGroup:       KernelPreferredGroupSizeProperties{clamp(front.Ask(q, k, info.KernelGroupPreferredWorkGroupSizeMultiple.For(d)))},
	}, q.Err
}

func (b *backend) KernelGetName(kernel Kernel) (string, error) {
	return info.Get(b.ur, kernel, info.KernelFunctionName)
}

func (b *backend) KernelGetSourceAttributes(kernel Kernel) (string, error) {
	return info.Get(b.ur, kernel, info.KernelAttributes)
}

func (b *backend) KernelSetCacheConfig(kernel Kernel, flags uint32) error {
	const allFlags = 0x3
	if flags > allFlags {
		return ErrInvalidEnumeration
	}
	return valid(b, kernel)
}

// settingsOf returns a copy of a kernel's settings. A group size that was never set is
// the one that the kernel requires, or else one work-item.
func (b *backend) settingsOf(kernel Kernel) (settings kernelSettings, err error) {
	err = b.changeKernel(kernel, func(s *kernelSettings) { settings = *s })
	if err != nil || settings.groupSize[0] != 0 {
		return settings, err
	}
	device, err := b.kernelDevice(kernel)
	q := &front.Inquiry{API: b.ur, Err: err}
	for i, n := range front.Ask(q, kernel, info.KernelGroupCompileWorkGroupSize.For(device)) {
		settings.groupSize[i] = max(n, 1)
	}
	return settings, q.Err
}
