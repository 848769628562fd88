package sim

import (
	"cmp"
	"fmt"
	"math"
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/support/suggest"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

type kernelObject struct {
	object
	context *context
	program *program
	*function
}

// function is what a kernel shares with those made from its native handle.
type function struct {
	info *launch.Info

	mu   sync.Mutex
	args arguments
	// narrowed has the sizes given to [friends.NarrowArg], by argument.
	narrowed map[uint32]int
	// last is the latest launch, if no argument has changed since. It shares args.
	last *kernelLaunch
}

func (m *Machine) kernel(fn ur.Function, h ur.Kernel) (*kernelObject, error) {
	return lookup(m, fn, h, dummyKernel)
}

// dummyKernel has no body, and is named as its handle prints.
func dummyKernel(m *Machine, o *handles.Object) *kernelObject {
	return newKernel(parentOr(m, o, handles.Program, dummyProgram), kernel.Declare(o.String()).Info())
}

func newKernel(p *program, described *launch.Info) *kernelObject {
	f := &function{info: described, args: newArguments(len(described.Params))}
	return &kernelObject{context: p.context, program: p, function: f}
}

// KernelCreate implements [ur.API].
func (m *Machine) KernelCreate(h ur.Program, name string) (ur.Kernel, error) {
	p, err := m.program(ur.FunctionKernelCreate, h)
	if err != nil {
		return 0, err
	}
	e, err := p.anyExecutable()
	if err != nil {
		return 0, err
	}
	if err := e.unresolved(); err != nil {
		return 0, ur.ErrInvalidProgramExecutable.Because("%v has yet to be linked: %v", p, err)
	}
	body := e.kernel(name)
	if body == nil {
		return 0, p.lacksKernel(e, name)
	}
	return add[ur.Kernel](m, newKernel(p, body.Info()), p.Object), nil
}

// KernelCloneExt implements [ur.ExtensionAPI].
func (m *Machine) KernelCloneExt(h ur.Kernel) (ur.Kernel, error) {
	k, err := m.kernel(ur.FunctionKernelCloneExt, h)
	if err != nil {
		return 0, err
	}
	clone := newKernel(k.program, k.info)
	k.mu.Lock()
	clone.args = k.args.clone()
	k.mu.Unlock()
	return add[ur.Kernel](m, clone, k.program.Object), nil
}

// lacksKernel returns the error for a name that is not among those of the program's executable.
func (p *program) lacksKernel(e executable, name string) error {
	names := e.kernelNames()
	reason := suggest.Unknown("kernel", name, names).Error()
	if _, isGo := e.(*registered); isGo && len(names) == 0 {
		reason += fmt.Sprintf("; %v is not SPIR-V, and no Go kernel was given to urmock.WithKernels", p)
	}
	return ur.ErrInvalidKernelName.Because("%s", reason)
}

// KernelRetain implements [ur.API].
func (m *Machine) KernelRetain(h ur.Kernel) error { return retain(m, ur.FunctionKernelRetain, h) }

// KernelRelease implements [ur.API].
func (m *Machine) KernelRelease(h ur.Kernel) error { return release(m, ur.FunctionKernelRelease, h) }

// KernelGetInfo implements [ur.API].
func (m *Machine) KernelGetInfo(h ur.Kernel, name ur.KernelInfo, dst []byte) (int, error) {
	k, err := m.kernel(ur.FunctionKernelGetInfo, h)
	if err != nil {
		return 0, err
	}
	switch name {
	case ur.KernelInfoFunctionName:
		return info.KernelFunctionName.Put(dst, k.info.Name)
	case ur.KernelInfoNumArgs:
		k.mu.Lock()
		defer k.mu.Unlock()
		return info.KernelNumArgs.Put(dst, uint32(len(k.args.list)))
	case ur.KernelInfoReferenceCount:
		return info.KernelReferenceCount.Put(dst, k.refCount())
	case ur.KernelInfoContext:
		return info.KernelContext.Put(dst, k.context.lend())
	case ur.KernelInfoProgram:
		return info.KernelProgram.Put(dst, ur.Program(k.program.Lend()))
	case ur.KernelInfoAttributes:
		return info.KernelAttributes.Put(dst, "")
	case ur.KernelInfoNumRegs:
		return info.KernelNumRegs.Put(dst, 0)
	case ur.KernelInfoSpillMemSize:
		return info.KernelSpillMemSize.Put(dst, make([]uint32, len(k.program.devices)))
	}
	return 0, ur.ErrUnsupportedEnumeration
}

// kernelDevice looks up a kernel, and the limits of a device of its context.
func (m *Machine) kernelDevice(fn ur.Function, kernelHandle ur.Kernel, deviceHandle ur.Device) (*kernelObject, *limits, error) {
	k, err := m.kernel(fn, kernelHandle)
	if err != nil {
		return nil, nil, err
	}
	d, err := m.device(fn, deviceHandle)
	switch {
	case err != nil:
		return nil, nil, err
	case !k.context.has(d):
		return nil, nil, ur.ErrInvalidDevice.Because("%v is not a device of %v", d, k.context)
	}
	return k, d.limits(), nil
}

func ints(sizes [3]uint64) [3]int { return [3]int{int(sizes[0]), int(sizes[1]), int(sizes[2])} }

// KernelGetGroupInfo implements [ur.API].
func (m *Machine) KernelGetGroupInfo(h ur.Kernel, d ur.Device, name ur.KernelGroupInfo, dst []byte) (int, error) {
	const maxGlobalSize = 1<<32 - 1
	k, limits, err := m.kernelDevice(ur.FunctionKernelGetGroupInfo, h, d)
	if err != nil {
		return 0, err
	}
	switch name {
	case ur.KernelGroupInfoGlobalWorkSize:
		return info.KernelGroupGlobalWorkSize.Put(dst, [3]int{maxGlobalSize, maxGlobalSize, maxGlobalSize})
	case ur.KernelGroupInfoWorkGroupSize:
		return info.KernelGroupWorkGroupSize.Put(dst, int(min(limits.maxGroupSize, cmp.Or(volume(k.info.MaxGroupSize), limits.maxGroupSize))))
	case ur.KernelGroupInfoCompileMaxWorkGroupSize:
		return info.KernelGroupCompileMaxWorkGroupSize.Put(dst, ints(k.info.MaxGroupSize))
	case ur.KernelGroupInfoCompileMaxLinearWorkGroupSize:
		// SPIR-V states no limit on the total but that which follows from those of the dimensions.
		return info.KernelGroupCompileMaxLinearWorkGroupSize.Put(dst, int(volume(k.info.MaxGroupSize)))
	case ur.KernelGroupInfoCompileWorkGroupSize:
		return info.KernelGroupCompileWorkGroupSize.Put(dst, ints(k.info.GroupSize))
	case ur.KernelGroupInfoLocalMemSize:
		k.mu.Lock()
		defer k.mu.Unlock()
		return info.KernelGroupLocalMemSize.Put(dst, int(k.args.localMemory(k.info)))
	case ur.KernelGroupInfoPreferredWorkGroupSizeMultiple:
		return info.KernelGroupPreferredWorkGroupSizeMultiple.Put(dst, int(m.subGroupSize(limits, k.info)))
	case ur.KernelGroupInfoPrivateMemSize:
		return info.KernelGroupPrivateMemSize.Put(dst, int(k.info.PrivateMemory))
	}
	return 0, ur.ErrUnsupportedEnumeration
}

// KernelGetSubGroupInfo implements [ur.API].
func (m *Machine) KernelGetSubGroupInfo(h ur.Kernel, d ur.Device, name ur.KernelSubGroupInfo, dst []byte) (int, error) {
	k, limits, err := m.kernelDevice(ur.FunctionKernelGetSubGroupInfo, h, d)
	if err != nil {
		return 0, err
	}
	size := m.subGroupSize(limits, k.info)
	switch name {
	case ur.KernelSubGroupInfoMaxSubGroupSize:
		return info.KernelSubGroupMaxSubGroupSize.Put(dst, uint32(size))
	case ur.KernelSubGroupInfoMaxNumSubGroups:
		return info.KernelSubGroupMaxNumSubGroups.Put(dst, uint32((limits.maxGroupSize+size-1)/size))
	case ur.KernelSubGroupInfoCompileNumSubGroups:
		// The conformance suite expects the required size here too.
		return info.KernelSubGroupCompileNumSubGroups.Put(dst, uint32(k.info.SubGroupSize))
	case ur.KernelSubGroupInfoSubGroupSizeIntel:
		return info.KernelSubGroupSubGroupSizeIntel.Put(dst, uint32(k.info.SubGroupSize))
	}
	return 0, ur.ErrUnsupportedEnumeration
}

// KernelGetSuggestedLocalWorkSize implements [ur.API]. It gives the size that a
// launch without one gets.
func (m *Machine) KernelGetSuggestedLocalWorkSize(h ur.Kernel, queueHandle ur.Queue, offset, global []int) ([]int, error) {
	k, q, err := m.kernelQueue(ur.FunctionKernelGetSuggestedLocalWorkSize, h, queueHandle)
	if err != nil {
		return nil, err
	}
	return k.suggestLocalSize(q.device, offset, global)
}

func (k *kernelObject) suggestLocalSize(d *device, offset, global []int) ([]int, error) {
	g, err := newGrid(d.limits(), k.info, offset, global, nil)
	if err != nil {
		return nil, err
	}
	local := ints(g.local)
	return local[:g.dims], nil
}

// kernelQueue looks up a kernel and a queue of its context.
func (m *Machine) kernelQueue(fn ur.Function, kernelHandle ur.Kernel, queueHandle ur.Queue) (*kernelObject, *queue, error) {
	q, err := m.queue(fn, queueHandle)
	if err != nil {
		return nil, nil, err
	}
	k, err := m.kernel(fn, kernelHandle)
	if err != nil {
		return nil, nil, err
	}
	return k, q, m.admit(fn, q.context, k.Object, k.context)
}

// KernelSuggestMaxCooperativeGroupCount implements [ur.API].
func (m *Machine) KernelSuggestMaxCooperativeGroupCount(h ur.Kernel, d ur.Device, local []int, localMemory int) (uint32, error) {
	k, limits, err := m.kernelDevice(ur.FunctionKernelSuggestMaxCooperativeGroupCount, h, d)
	switch {
	case err != nil:
		return 0, err
	case limits.launchProperties&ur.KernelLaunchPropertiesFlagCooperative == 0:
		return 0, ur.ErrUnsupportedFeature.Because("%v has no cooperative launches", d)
	}
	size := [3]uint64{1, 1, 1}
	widen(&size, local[:min(len(local), len(size))])
	return uint32(min(limits.cooperativeGroups(volume(size), mulAdd(1, k.info.LocalMemory, uint64(localMemory))), math.MaxUint32)), nil
}
