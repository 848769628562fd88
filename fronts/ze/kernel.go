package ze

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

const pointerSize = 8

// PointerArgument returns a pointer as the value of a kernel's argument.
func PointerArgument(ptr ur.Ptr) []byte { return binary.NativeEndian.AppendUint64(nil, ptr.Addr()) }

// kernelSettings is what has been set on a kernel. The zero value suits one that UR made.
type kernelSettings struct {
	// groupSize is zero until it is set.
	groupSize, offset [3]int
	indirectAccess    uint32
	arguments         map[uint32]argument
}

type argument struct {
	size  int
	value []byte
}

func (a argument) setOn(api ur.API, kernel Kernel, index uint32) error {
	if a.value != nil {
		return api.KernelSetArgValue(kernel, index, nil, a.value)
	}
	err := api.KernelSetArgLocal(kernel, index, a.size, nil)
	if a.size == pointerSize && errors.Is(err, ur.ErrInvalidKernelArgs) {
		return api.KernelSetArgPointer(kernel, index, nil, ur.Ptr{})
	}
	return err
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
	module, err := info.Get(b.ur.Backend(), kernel, info.KernelProgram)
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
	return b.ur.KernelCreate(module, desc.KernelName)
}

func (b *backend) KernelDestroy(kernel Kernel) error {
	err := b.ur.KernelRelease(kernel)
	if err == nil {
		b.locked(func() { delete(b.kernels, kernel) })
	}
	return err
}

func (b *backend) KernelSetGroupSize(kernel Kernel, x, y, z uint32) error {
	q := b.inquiry()
	var device Device
	device, q.Err = b.kernelDevice(kernel)
	size, limits := [3]int{int(x), int(y), int(z)}, front.Ask(q, device, info.DeviceMaxWorkItemSizes)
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
	api := b.ur.Backend()
	device, err := b.kernelDevice(kernel)
	q := &front.Inquiry{API: api, Err: err}
	context := front.Ask(q, kernel, info.KernelContext)
	switch {
	case q.Err != nil:
		return 0, 0, 0, q.Err
	case min(globalX, globalY, globalZ) == 0:
		return 0, 0, 0, ErrInvalidGlobalWidthDimension
	}
	// UR names the device by a queue.
	queue, err := api.QueueCreate(context, device, nil)
	if err != nil {
		return 0, 0, 0, err
	}
	// Its release call would flush the device.
	defer b.ur.Handles.Find(handles.Handle(queue)).Release()
	suggested, err := b.ur.KernelGetSuggestedLocalWorkSize(kernel, queue, make([]int, 3), []int{int(globalX), int(globalY), int(globalZ)})
	var size [3]int
	copy(size[:], suggested)
	return uint32(size[0]), uint32(size[1]), uint32(size[2]), err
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
	arg := argument{size, bytes.Clone(value)}
	if err := arg.setOn(b.ur.Mock, kernel, index); err != nil {
		return err
	}
	return b.changeKernel(kernel, func(s *kernelSettings) {
		if s.arguments == nil {
			s.arguments = map[uint32]argument{}
		}
		s.arguments[index] = arg
	})
}

func (b *backend) KernelSetGlobalOffsetExp(kernel Kernel, x, y, z uint32) error {
	return b.changeKernel(kernel, func(s *kernelSettings) { s.offset = [3]int{int(x), int(y), int(z)} })
}

// KernelSetIndirectAccess only keeps the flags: a kernel may reach all memory in any case.
func (b *backend) KernelSetIndirectAccess(kernel Kernel, flags uint32) error {
	const allMemory = 0x7
	if flags > allMemory {
		return ErrInvalidEnumeration
	}
	return b.changeKernel(kernel, func(s *kernelSettings) { s.indirectAccess = flags })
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
	}, q.Err
}

func (b *backend) KernelGetName(kernel Kernel) (string, error) {
	return info.Get(b.ur.Mock, kernel, info.KernelFunctionName)
}

// settingsOf returns a copy of a kernel's settings. A group size that was never set is
// the one that the kernel requires, or else one work-item.
func (b *backend) settingsOf(kernel Kernel) (settings kernelSettings, err error) {
	err = b.changeKernel(kernel, func(s *kernelSettings) {
		settings = *s
		settings.arguments = maps.Clone(s.arguments)
	})
	if err != nil || settings.groupSize[0] != 0 {
		return settings, err
	}
	device, err := b.kernelDevice(kernel)
	q := &front.Inquiry{API: b.ur.Backend(), Err: err}
	for i, n := range front.Ask(q, kernel, info.KernelGroupCompileWorkGroupSize.For(device)) {
		settings.groupSize[i] = max(n, 1)
	}
	return settings, q.Err
}

func (b *backend) CommandListAppendLaunchKernel(h CommandList, kernel Kernel, groups *GroupCount, signal Event, waits []Event) error {
	return b.appendLaunch(h, kernel, groups, nil, command{waits: waits, event: signal})
}

func (b *backend) CommandListAppendLaunchCooperativeKernel(h CommandList, kernel Kernel, groups *GroupCount, signal Event, waits []Event) error {
	cooperative := ur.KernelLaunchProperty{ID: ur.KernelLaunchPropertyIDCooperative}
	cooperative.Value.Cooperative = 1
	return b.appendLaunch(h, kernel, groups, []ur.KernelLaunchProperty{cooperative}, command{waits: waits, event: signal})
}

func (b *backend) appendLaunch(h CommandList, kernel Kernel, groups *GroupCount, properties []ur.KernelLaunchProperty, c command) error {
	list, err := find[commandList](b, h, handles.CommandList)
	if err != nil {
		return err
	}
	s, err := b.settingsOf(kernel)
	switch {
	case err != nil:
		return err
	case list.group != computeGroup:
		return ErrInvalidCommandListType
	}
	global := []int{int(groups.GroupCountX) * s.groupSize[0], int(groups.GroupCountY) * s.groupSize[1], int(groups.GroupCountZ) * s.groupSize[2]}
	dims := len(global)
	for dims > 1 && global[dims-1] == 1 && s.offset[dims-1] == 0 {
		dims--
	}
	c.enqueue = func(queue ur.Queue, waits []ur.Event, done *ur.Event) error {
		launch := func(k Kernel) error {
			return b.ur.EnqueueKernelLaunch(queue, k, s.offset[:dims], global[:dims], s.groupSize[:dims], properties, waits, done)
		}
		if list.queue != 0 {
			return launch(kernel)
		}
		return b.withCopy(kernel, s.arguments, launch)
	}
	if slices.Contains(global, 0) {
		c.enqueue = b.ur.EnqueueNothing
	}
	return b.append(h, c)
}

// withCopy calls use with a copy of a kernel that has the arguments which a list
// recorded. The kernel's own may have changed since, or be changing on another thread.
func (b *backend) withCopy(kernel Kernel, arguments map[uint32]argument, use func(Kernel) error) (err error) {
	api := b.ur.Backend()
	q := &front.Inquiry{API: api, Err: valid(b, kernel)}
	module, name := front.Ask(q, kernel, info.KernelProgram), front.Ask(q, kernel, info.KernelFunctionName)
	if q.Err != nil {
		return q.Err
	}
	twin, err := api.KernelCreate(module, name)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, api.KernelRelease(twin)) }()
	for _, index := range slices.Sorted(maps.Keys(arguments)) {
		if err := arguments[index].setOn(api, twin, index); err != nil {
			return err
		}
	}
	return use(twin)
}
