package sim

import (
	"fmt"
	"slices"

	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// ProgramGetFunctionPointer implements [ur.API]. Only a function that SPIR-V lets pointers lead to has an address.
func (m *Machine) ProgramGetFunctionPointer(deviceHandle ur.Device, h ur.Program, name string) (ur.Ptr, error) {
	p, d, err := m.programDevice(ur.FunctionProgramGetFunctionPointer, h, deviceHandle)
	if err != nil {
		return ur.Ptr{}, err
	}
	e, err := p.executableOn(d)
	if err != nil {
		return ur.Ptr{}, err
	}
	if compiled, isSPIRV := e.(*linked); isSPIRV {
		if address, ok := compiled.program.Module().FunctionAddress(name); ok {
			return ur.PtrAt(address), nil
		}
	}
	switch {
	case slices.Contains(e.kernelNames(), name):
		return ur.Ptr{}, ur.ErrFunctionAddressNotAvailable
	case d.limits().backend == ur.BackendLevelZero:
		// The conformance suite expects the first code of Level Zero, and the header specifies
		// the second.
		return ur.Ptr{}, fmt.Errorf("%w: %w", ur.ErrUnsupportedFeature, ur.ErrInvalidKernelName)
	}
	return ur.Ptr{}, p.lacksKernel(e, name)
}

func (p *program) global(d *device, name string) (memory.View, error) {
	if !ask(d, info.DeviceGlobalVariableSupport) {
		return memory.View{}, ur.ErrUnsupportedFeature.Because("%v has no global variables", d)
	}
	e, err := p.executableOn(d)
	if err != nil {
		return memory.View{}, err
	}
	view, ok := e.global(name)
	if !ok {
		return memory.View{}, ur.ErrInvalidValue.Because("%v has no global %q", p, name)
	}
	return view, nil
}

// ProgramGetGlobalVariablePointer implements [ur.API].
func (m *Machine) ProgramGetGlobalVariablePointer(deviceHandle ur.Device, h ur.Program, name string) (int, ur.Ptr, error) {
	p, d, err := m.programDevice(ur.FunctionProgramGetGlobalVariablePointer, h, deviceHandle)
	if err != nil {
		return 0, ur.Ptr{}, err
	}
	view, err := p.global(d, name)
	if err != nil {
		return 0, ur.Ptr{}, err
	}
	return int(view.Size), ur.PtrAt(view.Address()), nil
}

func (m *Machine) enqueueGlobal(h ur.Queue, r request, d direction, programHandle ur.Program, name string, offset int, data []byte) error {
	q, err := m.queue(r.fn, h)
	if err != nil {
		return err
	}
	p, err := m.program(r.fn, programHandle)
	if err != nil {
		return err
	}
	if err := m.admit(r.fn, q.context, p.Object, p.context); err != nil {
		return err
	}
	variable, err := p.global(q.device, name)
	if err != nil {
		return err
	}
	part, ok := variable.Sub(uint64(offset), uint64(len(data)))
	if !ok {
		return ur.ErrInvalidValue.Because("%d bytes at offset %d do not fit in %s, which has %d", len(data), offset, name, variable.Size)
	}
	host, err := m.resolveBytes(r.fn, q.context, data)
	if err != nil {
		return err
	}
	return m.enqueue(q, r, d.copy(surface{view: part, owner: p.identity()}, surface{view: host}, line(part.Size)))
}

// EnqueueDeviceGlobalVariableWrite implements [ur.API].
func (m *Machine) EnqueueDeviceGlobalVariableWrite(q ur.Queue, p ur.Program, name string, blocking bool, offset int, src []byte, waitList []ur.Event, event *ur.Event) error {
	return m.enqueueGlobal(q, request{
		fn: ur.FunctionEnqueueDeviceGlobalVariableWrite, kind: ur.CommandDeviceGlobalVariableWrite,
		waitList: waitList, event: event, blocking: blocking,
	}, toDevice, p, name, offset, src)
}

// EnqueueDeviceGlobalVariableRead implements [ur.API].
func (m *Machine) EnqueueDeviceGlobalVariableRead(q ur.Queue, p ur.Program, name string, blocking bool, offset int, dst []byte, waitList []ur.Event, event *ur.Event) error {
	return m.enqueueGlobal(q, request{
		fn: ur.FunctionEnqueueDeviceGlobalVariableRead, kind: ur.CommandDeviceGlobalVariableRead,
		waitList: waitList, event: event, blocking: blocking,
	}, toHost, p, name, offset, dst)
}
