package opencl

import (
	"errors"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

// The extension cl_intel_global_variable_access, through which the host reaches a program's variables.

func (d *Driver) enqueueReadGlobalVariableINTEL(q ur.Queue, p ur.Program, name string, blocking bool, size, offset int, dst uintptr, o order) error {
	if dst == 0 || size <= 0 || offset < 0 {
		return cl.InvalidValue
	}
	return d.mock.EnqueueDeviceGlobalVariableRead(q, p, name, blocking, offset, cabi.Slice[byte](dst, size), o.after, o.event)
}

func (d *Driver) enqueueWriteGlobalVariableINTEL(q ur.Queue, p ur.Program, name string, blocking bool, size, offset int, src uintptr, o order) error {
	if src == 0 || size <= 0 || offset < 0 {
		return cl.InvalidValue
	}
	return d.mock.EnqueueDeviceGlobalVariableWrite(q, p, name, blocking, offset, cabi.Slice[byte](src, size), o.after, o.event)
}

func (d *Driver) getDeviceGlobalVariablePointerINTEL(device ur.Device, p ur.Program, name string, size *int, address *uintptr) error {
	if address == nil {
		return cl.InvalidValue
	}
	bytes, ptr, err := d.mock.ProgramGetGlobalVariablePointer(device, p, name)
	switch {
	case errors.Is(err, ur.ErrInvalidValue):
		return cl.InvalidArgValue
	case err == nil:
		store(size, bytes)
		*address = uintptr(ptr.Addr())
	}
	return err
}
