package sim

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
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
	indirect  indirectAccess
}

func newArguments(count int) arguments {
	return arguments{list: make([]launch.Arg, count), objects: make([]*handles.Object, count)}
}

func (a arguments) clone() arguments {
	return arguments{slices.Clone(a.list), slices.Clone(a.objects), a.constants, a.indirect}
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
		return ur.ErrInvalidKernelArgumentIndex.Because("kernel %s has %d parameters, and so no argument %d", kernelname.Short(described.Name), len(described.Params), index)
	default:
		arg, err = fit(described, index, arg)
		if err != nil {
			return err
		}
	}
	a.list[index], a.objects[index] = arg, o
	return nil
}

// has reports whether setting an argument would succeed and change nothing.
func (a *arguments) has(described *launch.Info, given *givenArg) bool {
	if described.AnyArgs || int(given.index) >= len(described.Params) {
		return false
	}
	arg, err := fit(described, given.index, given.arg)
	return err == nil && a.objects[given.index] == given.object && a.list[given.index].Equal(&arg)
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
	return fmt.Sprintf("argument %d%s of kernel %s", index, declared, kernelname.Short(described.Name))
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

// givenArg is an argument that has been looked up, but not yet compared with its parameter.
type givenArg struct {
	index uint32
	arg   launch.Arg
	// object is nil unless it is a buffer, an image or a sampler.
	object *handles.Object
}

// givenArg looks up an argument for k.
func (m *Machine) givenArg(fn ur.Function, k *kernelObject, p *ur.KernelArgProperties) (given givenArg, err error) {
	given.index = p.Index
	switch p.Type {
	case ur.KernelArgTypeValue:
		given.arg, err = valueArg(p.Value.Value)
	case ur.KernelArgTypeLocal:
		given.arg = launch.Arg{Kind: launch.Local, Size: uint64(p.Size)}
		if p.Size <= 0 {
			err = ur.ErrInvalidKernelArgumentSize.Because("local memory needs a size above zero, not %d", p.Size)
		}
	case ur.KernelArgTypePointer:
		given.arg = m.pointerArg(k, p.Value.Pointer)
		if a := m.allocationAt(p.Value.Pointer); a != nil {
			err = m.admit(fn, k.context, a.Object, a.context)
		}
	case ur.KernelArgTypeMemObj:
		given.arg, given.object, err = m.memArg(fn, k, p.Value.MemObjTuple.Mem, p.Value.MemObjTuple.Flags)
	case ur.KernelArgTypeSampler:
		given.arg, given.object, err = m.samplerArg(fn, k, p.Value.Sampler)
	default:
		err = ur.ErrInvalidEnumeration.Because("argument %d is of the type %v", p.Index, p.Type)
	}
	return given, err
}

// setArg sets one of a kernel's arguments.
func (m *Machine) setArg(fn ur.Function, h ur.Kernel, p *ur.KernelArgProperties) error {
	k, err := m.kernel(fn, h)
	if err != nil {
		return err
	}
	given, err := m.givenArg(fn, k, p)
	if err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.setArgs(given)
}

// setArgs sets arguments up to the first that does not suit its parameter. The caller holds mu.
func (f *function) setArgs(list ...givenArg) error {
	for i := range list {
		// Runtimes set every argument before each launch. While none changes, the launches are one.
		if f.last != nil && f.args.has(f.info, &list[i]) {
			continue
		}
		f.unshare()
		if err := f.args.set(f.info, list[i].index, list[i].arg, list[i].object); err != nil {
			return err
		}
	}
	return nil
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
func (m *Machine) memArg(fn ur.Function, k *kernelObject, h ur.Mem, asked ur.MemFlags) (launch.Arg, *handles.Object, error) {
	if h == 0 {
		return launch.Arg{Kind: launch.Pointer}, nil, nil
	}
	b, err := m.mem(fn, h)
	if err != nil {
		return launch.Arg{}, nil, err
	}
	arg := launch.Arg{Kind: launch.Pointer, View: b.view, Owner: b, Image: b.image}
	// The argument's own access counts too: SYCL writes to buffers that it made read-only.
	access := (b.flags | asked) & accessFlags
	arg.ReadOnly = b.flags&ur.MemFlagReadOnly != 0 && access == ur.MemFlagReadOnly
	arg.WriteOnly = b.flags&ur.MemFlagWriteOnly != 0 && access == ur.MemFlagWriteOnly
	if b.image != nil {
		arg.Kind = launch.Image
	}
	return arg, b.Object, m.admit(fn, k.context, b.Object, b.context)
}

// accessIn returns the access that an argument's properties, which may be nil, ask for.
func accessIn(properties *ur.KernelArgMemObjProperties) ur.MemFlags {
	if properties == nil {
		return 0
	}
	return properties.MemoryAccess
}

// KernelSetArgValue implements [ur.API].
func (m *Machine) KernelSetArgValue(h ur.Kernel, index uint32, _ *ur.KernelArgValueProperties, data []byte) error {
	return m.setArg(ur.FunctionKernelSetArgValue, h, &ur.KernelArgProperties{Type: ur.KernelArgTypeValue, Index: index, Value: ur.KernelArgValue{Value: data}})
}

// KernelSetArgLocal implements [ur.API].
func (m *Machine) KernelSetArgLocal(h ur.Kernel, index uint32, size int, _ *ur.KernelArgLocalProperties) error {
	return m.setArg(ur.FunctionKernelSetArgLocal, h, &ur.KernelArgProperties{Type: ur.KernelArgTypeLocal, Index: index, Size: size})
}

// KernelSetArgPointer implements [ur.API].
func (m *Machine) KernelSetArgPointer(h ur.Kernel, index uint32, _ *ur.KernelArgPointerProperties, ptr ur.Ptr) error {
	return m.setArg(ur.FunctionKernelSetArgPointer, h, &ur.KernelArgProperties{Type: ur.KernelArgTypePointer, Index: index, Value: ur.KernelArgValue{Pointer: ptr}})
}

// KernelSetArgMemObj implements [ur.API].
func (m *Machine) KernelSetArgMemObj(h ur.Kernel, index uint32, properties *ur.KernelArgMemObjProperties, memHandle ur.Mem) error {
	value := ur.KernelArgValue{MemObjTuple: ur.KernelArgMemObjTuple{Mem: memHandle, Flags: accessIn(properties)}}
	return m.setArg(ur.FunctionKernelSetArgMemObj, h, &ur.KernelArgProperties{Type: ur.KernelArgTypeMemObj, Index: index, Value: value})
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

// NarrowArg keeps a kernel's later launches to the first size bytes of the buffer that is their
// argument, if it has as many. A size of zero ends that. It is for a caller that knows more than
// the buffer's size tells, and may come before the launch that gives the argument.
func (f friends) NarrowArg(h ur.Kernel, index uint32, size int) error {
	k, err := find(f.machine, h, dummyKernel)
	if err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.narrowed[index] == size {
		return nil
	}
	k.unshare()
	if size == 0 {
		delete(k.narrowed, index)
		return nil
	}
	if k.narrowed == nil {
		k.narrowed = map[uint32]int{}
	}
	k.narrowed[index] = size
	return nil
}

// launchArgs returns the arguments that a launch gets now. The caller holds mu.
func (f *function) launchArgs() arguments {
	if len(f.narrowed) == 0 {
		return f.args
	}
	args := f.args.clone()
	for i := range args.list {
		size, isNarrowed := f.narrowed[uint32(i)]
		if view, fits := args.list[i].View.Sub(0, uint64(size)); isNarrowed && fits && args.objects[i] != nil {
			args.list[i].View = view
		}
	}
	return args
}
