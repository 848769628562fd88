package sim

import (
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/control"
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

// NewNativeKernel makes a foreign kernel with one reference, which is the caller's:
// see [Machine.RetainNative].
func (f friends) NewNativeKernel(described control.ForeignKernel) (ur.NativeHandle, error) {
	c, err := find(f.machine, described.Context, dummyContext)
	if err != nil {
		return 0, err
	}
	p, err := f.machine.foreignProgram(c, described)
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
	f.machine.addAt(f.machine.table.Here(), handles.Kernel, k, p.Object)
	defer k.Release()
	h := f.machine.nativeHandle(k)
	return h, f.machine.RetainNative(h)
}

func (m *Machine) foreignProgram(c *context, described control.ForeignKernel) (p *program, err error) {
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
