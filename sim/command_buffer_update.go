package sim

import (
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

type launchUpdate = ur.CommandBufferUpdateKernelLaunchDesc

// CommandBufferUpdateKernelLaunchExp implements [ur.API]. Runs that were already
// enqueued keep the old launch, so it never blocks. For a parameter in local memory,
// the length of the new value is the new size.
func (m *Machine) CommandBufferUpdateKernelLaunchExp(h ur.CommandBuffer, updates []ur.CommandBufferUpdateKernelLaunchDesc) error {
	const fn = ur.FunctionCommandBufferUpdateKernelLaunchExp
	b, err := m.commandBuffer(fn, h)
	if err != nil {
		return err
	}
	if err := b.checkUpdatable(); err != nil {
		return err
	}
	for i := range updates {
		if err := m.updateNode(fn, b, &updates[i]); err != nil {
			return err
		}
	}
	return nil
}

func (m *Machine) updateNode(fn ur.Function, b *commandBuffer, u *launchUpdate) error {
	n, err := lookup(m, fn, u.Command, func(*Machine, *handles.Object) *node { return new(node) })
	switch {
	case err != nil || n.isDummy():
		return err
	case n.buffer != b || n.kind != ur.CommandKernelLaunch:
		return ur.ErrInvalidCommandBufferCommandHandleExp.Because("%v is not a kernel launch of %v", u.Command, b)
	}
	// An enqueue must not see a launch whose objects have been released.
	b.submitting.Lock()
	defer b.submitting.Unlock()
	// A device that cannot make an update says so before it looks at the values.
	needed := needs(u, u.NewKernel != 0 && u.NewKernel != ur.Kernel(n.kernel.Handle()))
	switch {
	case needed&^ask(b.device, info.DeviceCommandBufferUpdateCapabilitiesExp) != 0:
		return ur.ErrUnsupportedFeature.Because("the update needs %v, not all of which %v has", needed, b.device)
	case u.NewWorkDim < 1 || u.NewWorkDim > 3:
		return ur.ErrInvalidWorkDimension.Because("NewWorkDim is %d, not 1 to 3", u.NewWorkDim)
	}
	k, err := m.updatedKernel(fn, n, u.NewKernel)
	if err != nil {
		return err
	}
	old := n.work.(*kernelLaunch)
	g, err := old.updated(b.device.limits(), k.info, u)
	if err != nil {
		return err
	}
	args := old.clone()
	if k != n.kernel {
		k.mu.Lock()
		args = k.launchArgs().clone()
		k.mu.Unlock()
	}
	if err := m.updateArguments(fn, k, &args, u); err != nil {
		return err
	}
	l, err := m.newLaunch(k, b.device, args, g)
	if err == nil {
		err = l.checkSize()
	}
	if err != nil {
		return err
	}
	if !holdAll(l.objects()) {
		return ur.ErrInvalidMemObject
	}
	b.mu.Lock()
	n.kernel, n.work = k, l
	b.mu.Unlock()
	unholdAll(old.objects())
	return nil
}

func (m *Machine) updatedKernel(fn ur.Function, n *node, h ur.Kernel) (*kernelObject, error) {
	if h == 0 {
		return n.kernel, nil
	}
	k, err := m.kernel(fn, h)
	if err == nil && !slices.Contains(n.kernels, k) {
		err = ur.ErrInvalidValue.Because("%v was not among the launch's alternatives", k)
	}
	return k, err
}

// needs returns the capabilities that an update takes.
func needs(u *launchUpdate, changesKernel bool) (needed ur.DeviceCommandBufferUpdateCapabilityFlags) {
	need := func(when bool, capability ur.DeviceCommandBufferUpdateCapabilityFlags) {
		if when {
			needed |= capability
		}
	}
	need(len(u.NewMemObjArgList)+len(u.NewPointerArgList)+len(u.NewValueArgList) > 0, ur.DeviceCommandBufferUpdateCapabilityFlagKernelArguments)
	need(len(u.NewLocalWorkSize)+len(u.NewGlobalWorkSize) > 0, ur.DeviceCommandBufferUpdateCapabilityFlagLocalWorkSize)
	need(len(u.NewGlobalWorkSize) > 0, ur.DeviceCommandBufferUpdateCapabilityFlagGlobalWorkSize)
	need(len(u.NewGlobalWorkOffset) > 0, ur.DeviceCommandBufferUpdateCapabilityFlagGlobalWorkOffset)
	need(changesKernel, ur.DeviceCommandBufferUpdateCapabilityFlagKernelHandle)
	return needed
}

// updated returns the range after an update. A new global size with no local size
// leaves that to the device.
func (g grid) updated(l *limits, described *launch.Info, u *launchUpdate) (grid, error) {
	offset, global, local := u.NewGlobalWorkOffset, u.NewGlobalWorkSize, u.NewLocalWorkSize
	dims := int(u.NewWorkDim)
	if dims != g.dims && (len(global) == 0 || len(offset) == 0) {
		return grid{}, ur.ErrInvalidValue.Because("a change from %d to %d dimensions needs a new global size and a new offset", g.dims, dims)
	}
	if len(global)+len(local) == 0 {
		local = narrow(g.local[:dims])
	}
	if len(global) == 0 {
		global = narrow(g.global[:dims])
	}
	if len(offset) == 0 {
		offset = narrow(g.offset[:dims])
	}
	if len(global) != dims || len(offset) != dims || len(local) != dims && len(local) != 0 {
		return grid{}, ur.ErrInvalidWorkDimension.Because("the new sizes and offset do not all have %d dimensions", dims)
	}
	return newGrid(l, described, offset, global, local)
}

func narrow(sizes []uint64) []int {
	narrowed := make([]int, len(sizes))
	for d, size := range sizes {
		narrowed[d] = int(size)
	}
	return narrowed
}

func (m *Machine) updateArguments(fn ur.Function, k *kernelObject, args *arguments, u *launchUpdate) error {
	for _, update := range u.NewMemObjArgList {
		arg, o, err := m.memArg(fn, k, update.NewMemObjArg, accessIn(update.Properties))
		if err == nil {
			err = args.set(k.info, update.ArgIndex, arg, o)
		}
		if err != nil {
			return err
		}
	}
	for _, update := range u.NewPointerArgList {
		if err := args.set(k.info, update.ArgIndex, m.pointerArg(k, update.NewPointerArg), nil); err != nil {
			return err
		}
	}
	for _, update := range u.NewValueArgList {
		arg, err := valueArg(update.NewValueArg)
		if err != nil {
			return err
		}
		if i := int(update.ArgIndex); i < len(k.info.Params) && k.info.Params[i].Kind == launch.Local {
			arg = launch.Arg{Kind: launch.Local, Size: uint64(len(arg.Bytes))}
		}
		if err := args.set(k.info, update.ArgIndex, arg, nil); err != nil {
			return err
		}
	}
	return nil
}
