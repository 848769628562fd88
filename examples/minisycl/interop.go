package minisycl

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// ErrUnusableKernel is wrapped by the error for a native kernel that a queue cannot launch.
var ErrUnusableKernel = errors.New("the kernel does not suit the queue")

// ImportKernel wraps a kernel that was made with the driver's own API, in the
// queue's context. The caller still owns it, and must keep it until the runtime
// is closed.
func (q *Queue) ImportKernel(native ur.NativeHandle) (k *Kernel, err error) {
	err = q.runtime.do(func() error {
		handle, err := q.api.KernelCreateWithNativeHandle(native, q.context, 0, &ur.KernelNativeProperties{})
		if err != nil {
			return err
		}
		k, err = q.adopt(handle)
		if err != nil {
			return errors.Join(err, q.api.KernelRelease(handle))
		}
		q.held.add(func() error { return q.api.KernelRelease(handle) })
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("minisycl: importing a kernel: %w", err)
	}
	return k, nil
}

// adopt checks a foreign kernel, and takes a reference to its program.
func (q *Queue) adopt(handle ur.Kernel) (*Kernel, error) {
	context, contextErr := info.Get(q.api, handle, info.KernelContext)
	program, programErr := info.Get(q.api, handle, info.KernelProgram)
	name, nameErr := info.Get(q.api, handle, info.KernelFunctionName)
	if err := errors.Join(contextErr, programErr, nameErr); err != nil {
		return nil, err
	}
	if context != q.context {
		return nil, fmt.Errorf("%w: it belongs to another context", ErrUnusableKernel)
	}
	if err := q.checkProgram(program); err != nil {
		return nil, err
	}
	k, err := q.describeKernel(handle, name)
	if err != nil {
		return nil, err
	}
	if err := q.api.ProgramRetain(program); err != nil {
		return nil, err
	}
	q.held.add(func() error { return q.api.ProgramRelease(program) })
	return k, nil
}

func (q *Queue) checkProgram(program ur.Program) error {
	context, contextErr := info.Get(q.api, program, info.ProgramContext)
	devices, devicesErr := info.Get(q.api, program, info.ProgramDevices)
	switch err := errors.Join(contextErr, devicesErr); {
	case err != nil:
		return err
	case context != q.context:
		return fmt.Errorf("%w: its program belongs to another context", ErrUnusableKernel)
	case !slices.Contains(devices, q.device.Handle):
		return fmt.Errorf("%w: its program is not for %s", ErrUnusableKernel, q.device.Name)
	}
	binary, err := info.Get(q.api, program, info.ProgramBuildBinaryType.For(q.device.Handle))
	if err == nil && binary != ur.ProgramBinaryTypeExecutable {
		return fmt.Errorf("%w: its program is a %v", ErrUnusableKernel, binary)
	}
	return err
}
