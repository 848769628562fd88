package sim

import (
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// KernelGetNativeHandle implements [ur.API].
func (m *Machine) KernelGetNativeHandle(h ur.Kernel) (ur.NativeHandle, error) {
	return m.getNativeHandle(m.kernel(ur.FunctionKernelGetNativeHandle, h))
}

// KernelCreateWithNativeHandle implements [ur.API]. The kernel's queries give the
// context and program that it was told only if those are the native kernel's own.
func (m *Machine) KernelCreateWithNativeHandle(h ur.NativeHandle, contextHandle ur.Context, programHandle ur.Program, properties *ur.KernelNativeProperties) (ur.Kernel, error) {
	const fn = ur.FunctionKernelCreateWithNativeHandle
	c, err := m.context(fn, contextHandle)
	if err != nil {
		return 0, err
	}
	origin, wraps, err := wrap(m, fn, h, handles.Kernel, properties != nil && properties.IsNativeHandleOwned, dummyKernel)
	if err != nil {
		return 0, err
	}
	k := &kernelObject{object{wraps: wraps}, c.or(origin.context), origin.program, origin.function}
	parent := c.Object
	if programHandle != 0 {
		p, err := m.program(fn, programHandle)
		if err != nil {
			return 0, err
		}
		if p.code == origin.program.code {
			k.program = p
		}
		if k.program == p && p.context == c {
			parent = p.Object
		}
	}
	return add[ur.Kernel](m, k, parent), nil
}

// ForeignKernel describes a kernel that other code made with the driver's own API.
// With only Name and Context set, it agrees with its program and its devices.
type ForeignKernel struct {
	// Name is that of a registered kernel, or else of one with no body.
	Name    string
	Context ur.Context

	// ProgramContext, if not null, is the context of its program instead.
	ProgramContext ur.Context
	// Devices, if not empty, are those of its program instead of the context's.
	Devices []ur.Device
	// Unlinked leaves its program a compiled object, not an executable.
	Unlinked bool
}

// NewNativeKernel makes a foreign kernel with one reference, which is the caller's:
// see [Machine.RetainNative].
func (m *Machine) NewNativeKernel(described ForeignKernel) (ur.NativeHandle, error) {
	c, err := find(m, described.Context, dummyContext)
	if err != nil {
		return 0, err
	}
	p, err := m.foreignProgram(c, described)
	if err != nil {
		return 0, err
	}
	defer p.Release()
	e, _ := p.anyExecutable()
	k := newKernel(p, e.kernel(described.Name).Info())
	if described.Unlinked {
		for i, b := range p.builds {
			p.install(i, build{source: b.source, objects: b.objects})
		}
	}
	k.context = c
	m.addAt(m.table.Here(), handles.Kernel, k, p.Object)
	defer k.Release()
	h := m.nativeHandle(k)
	return h, m.RetainNative(h)
}

func (m *Machine) foreignProgram(c *context, described ForeignKernel) (p *program, err error) {
	if described.ProgramContext != 0 {
		c, err = find(m, described.ProgramContext, dummyContext)
		if err != nil {
			return nil, err
		}
	}
	var devices []*device
	for _, h := range described.Devices {
		d, err := find(m, h, dummyDevice)
		if err != nil {
			return nil, err
		}
		devices = append(devices, d)
	}
	if len(devices) == 0 {
		devices = c.devices
	}
	p = newProgram(c, slices.Compact(devices))
	m.addAt(m.table.Here(), handles.Program, p, c.Object)
	p.assumeBuilt(m, []string{described.Name})
	return p, nil
}
