package sim

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// maxArguments bounds the arguments of a kernel that takes any.
const maxArguments = 4096

// arguments is a kernel's arguments, by index.
type arguments struct {
	list []launch.Arg
	// objects holds the buffer, image or sampler of each argument that has one. A
	// kernel does not keep them alive.
	objects []*handles.Object
	// constants are the kernel's own. The map is replaced, never changed.
	constants constants
}

func newArguments(count int) arguments {
	return arguments{list: make([]launch.Arg, count), objects: make([]*handles.Object, count)}
}

func (a arguments) clone() arguments {
	return arguments{slices.Clone(a.list), slices.Clone(a.objects), a.constants}
}

// set checks an argument against its parameter, and stores it. The object may be nil.
func (a *arguments) set(described *launch.Info, index uint32, arg launch.Arg, o *handles.Object) (err error) {
	switch {
	case described.AnyArgs && index < maxArguments:
		if missing := int(index) + 1 - len(a.list); missing > 0 {
			more := newArguments(missing)
			a.list, a.objects = append(a.list, more.list...), append(a.objects, more.objects...)
		}
	case int(index) >= len(described.Params):
		return ur.ErrInvalidKernelArgumentIndex.Because("kernel %s has %d parameters, and so no argument %d", spirv.Demangle(described.Name), len(described.Params), index)
	default:
		arg, err = fit(described, index, arg)
		if err != nil {
			return err
		}
	}
	a.list[index], a.objects[index] = arg, o
	return nil
}

// fit converts an argument to the form that its parameter takes.
func fit(described *launch.Info, index uint32, arg launch.Arg) (launch.Arg, error) {
	param := &described.Params[index]
	if param.Kind == launch.Value && arg.Kind == launch.Pointer && arg.View.Block == nil {
		arg = launch.Arg{Kind: launch.Value, Bytes: binary.LittleEndian.AppendUint64(nil, arg.Address)}
	}
	switch {
	case arg.Kind == launch.Value && uint64(len(arg.Bytes)) != param.Size:
		return arg, ur.ErrInvalidKernelArgumentSize.Because("%s takes %d bytes, got %d", describeParam(described, index), param.Size, len(arg.Bytes))
	case arg.Kind == launch.Value && param.Kind == launch.Pointer:
		return launch.Arg{Kind: launch.Pointer, Address: binary.LittleEndian.Uint64(arg.Bytes)}, nil
	case arg.Kind != param.Kind:
		return arg, ur.ErrInvalidKernelArgs.Because("%s is of the kind %q, got %q", describeParam(described, index), param.Kind, arg.Kind)
	}
	return arg, nil
}

// describeParam returns words such as "argument 0 (N int) of kernel scale".
func describeParam(described *launch.Info, index uint32) string {
	param := &described.Params[index]
	declared := strings.TrimSpace(param.Name + " " + param.Type)
	if declared != "" {
		declared = " (" + declared + ")"
	}
	return fmt.Sprintf("argument %d%s of kernel %s", index, declared, spirv.Demangle(described.Name))
}

// localMemory returns the bytes that each work-group needs.
func (a arguments) localMemory(described *launch.Info) uint64 {
	total := described.LocalMemory
	for i := range a.list {
		total = mulAdd(1, total, a.list[i].Size)
	}
	return total
}

// addresses yields the pointer arguments, and each word of a value that could be one.
func (a arguments) addresses(yield func(uint64) bool) {
	for i := range a.list {
		arg := &a.list[i]
		if arg.Address != 0 && !yield(arg.Address) {
			return
		}
		for rest := arg.Bytes; len(rest) >= 8; rest = rest[8:] {
			if !yield(binary.LittleEndian.Uint64(rest)) {
				return
			}
		}
	}
}

// setArg sets one of a kernel's arguments. The object may be nil.
func (k *kernelObject) setArg(index uint32, arg launch.Arg, o *handles.Object) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.unshare()
	return k.args.set(k.info, index, arg, o)
}

// unshare copies the arguments if a launch shares them, so that they can be changed. The
// caller holds mu.
func (f *function) unshare() {
	if f.last != nil {
		f.args, f.last = f.args.clone(), nil
	}
}

func valueArg(data []byte) (launch.Arg, error) {
	if len(data) == 0 {
		return launch.Arg{}, ur.ErrInvalidKernelArgumentSize.Because("the value has no bytes")
	}
	return launch.Arg{Kind: launch.Value, Bytes: bytes.Clone(data)}, nil
}

// pointerArg returns the argument for a pointer. Host memory that the machine did not allocate
// is reachable through it only on a device with system USM.
func (m *Machine) pointerArg(k *kernelObject, ptr ur.Ptr) launch.Arg {
	if k.context.devices[0].limits().systemUSM && m.core().space.Find(ptr.Addr()) == nil {
		whole, offset, isHost := ptr.Host()
		if !isHost {
			// Memory from C has no known end, so it runs as far as the host can read.
			const limit = 1 << 30
			whole, _, isHost = ptr.Spanning(limit).Host()
			whole = memory.ReadablePart(whole)
		}
		if view, ok := memory.Wrap(whole, hostMemory).At(ptr.Addr(), uint64(len(whole)-offset)); ok && isHost {
			return launch.Arg{Kind: launch.Pointer, View: view}
		}
	}
	return launch.Arg{Kind: launch.Pointer, Address: ptr.Addr()}
}

// memArg returns the argument for a buffer or an image, which may be null.
func (m *Machine) memArg(fn ur.Function, k *kernelObject, h ur.Mem, properties *ur.KernelArgMemObjProperties) (launch.Arg, *handles.Object, error) {
	if h == 0 {
		return launch.Arg{Kind: launch.Pointer}, nil, nil
	}
	b, err := m.mem(fn, h)
	if err != nil {
		return launch.Arg{}, nil, err
	}
	arg := launch.Arg{Kind: launch.Pointer, View: b.view, Owner: b, Image: b.image}
	// The argument's own access counts too: SYCL writes to buffers that it made read-only.
	access := b.flags & accessFlags
	if properties != nil {
		access |= properties.MemoryAccess & accessFlags
	}
	arg.ReadOnly = b.flags&ur.MemFlagReadOnly != 0 && access == ur.MemFlagReadOnly
	arg.WriteOnly = b.flags&ur.MemFlagWriteOnly != 0 && access == ur.MemFlagWriteOnly
	if b.image != nil {
		arg.Kind = launch.Image
	}
	return arg, b.Object, m.admit(fn, k.context, b.Object, b.context)
}

// KernelSetArgValue implements [ur.API].
func (m *Machine) KernelSetArgValue(h ur.Kernel, index uint32, _ *ur.KernelArgValueProperties, data []byte) error {
	k, err := m.kernel(ur.FunctionKernelSetArgValue, h)
	if err != nil {
		return err
	}
	arg, err := valueArg(data)
	if err != nil {
		return err
	}
	return k.setArg(index, arg, nil)
}

// KernelSetArgLocal implements [ur.API].
func (m *Machine) KernelSetArgLocal(h ur.Kernel, index uint32, size int, _ *ur.KernelArgLocalProperties) error {
	k, err := m.kernel(ur.FunctionKernelSetArgLocal, h)
	switch {
	case err != nil:
		return err
	case size <= 0:
		return ur.ErrInvalidKernelArgumentSize.Because("local memory needs a size above zero, not %d", size)
	}
	return k.setArg(index, launch.Arg{Kind: launch.Local, Size: uint64(size)}, nil)
}

// KernelSetArgPointer implements [ur.API].
func (m *Machine) KernelSetArgPointer(h ur.Kernel, index uint32, _ *ur.KernelArgPointerProperties, ptr ur.Ptr) error {
	const fn = ur.FunctionKernelSetArgPointer
	k, err := m.kernel(fn, h)
	if err != nil {
		return err
	}
	if a := m.allocationAt(ptr); a != nil {
		if err := m.admit(fn, k.context, a.Object, a.context); err != nil {
			return err
		}
	}
	return k.setArg(index, m.pointerArg(k, ptr), nil)
}

// KernelSetArgMemObj implements [ur.API].
func (m *Machine) KernelSetArgMemObj(h ur.Kernel, index uint32, properties *ur.KernelArgMemObjProperties, memHandle ur.Mem) error {
	const fn = ur.FunctionKernelSetArgMemObj
	k, err := m.kernel(fn, h)
	if err != nil {
		return err
	}
	arg, o, err := m.memArg(fn, k, memHandle, properties)
	if err != nil {
		return err
	}
	return k.setArg(index, arg, o)
}

// ObjectArgs returns the buffers, images and samplers among a kernel's present arguments.
func (f friends) ObjectArgs(h ur.Kernel) (objects []handles.Handle) {
	k, err := find(f.machine, h, dummyKernel)
	if err != nil {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, o := range k.args.objects {
		if o != nil {
			objects = append(objects, o.Handle())
		}
	}
	return objects
}

// NarrowArg keeps a kernel to the first size bytes of the buffer that is its argument,
// until that is set again. It is for a caller that knows more than the buffer's size tells.
func (f friends) NarrowArg(h ur.Kernel, index uint32, size int) error {
	k, err := f.machine.kernel(ur.FunctionKernelSetArgMemObj, h)
	if err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if int(index) >= len(k.args.list) {
		return ur.ErrInvalidKernelArgumentIndex
	}
	view, fits := k.args.list[index].View.Sub(0, uint64(size))
	if !fits {
		return ur.ErrInvalidSize
	}
	k.unshare()
	k.args.list[index].View = view
	return nil
}

// KernelSetSpecializationConstants implements [ur.API]. The kernel's later launches
// have these constants in place of its program's.
func (m *Machine) KernelSetSpecializationConstants(h ur.Kernel, list []ur.SpecializationConstantInfo) error {
	k, err := m.kernel(ur.FunctionKernelSetSpecializationConstants, h)
	switch {
	case err != nil:
		return err
	case !ask(k.program.devices[0], info.DeviceKernelSetSpecializationConstants):
		return ur.ErrUnsupportedFeature.Because("%v takes no specialization constants for a kernel", k.program.devices[0])
	}
	for i := range k.program.devices {
		if b := k.program.build(i); b.executable != nil {
			if err := checkConstants(b.objects, list); err != nil {
				return err
			}
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.unshare()
	k.args.constants = k.args.constants.with(list)
	return nil
}
