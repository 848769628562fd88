package interop

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// PlatformGetNativeHandle implements [ur.API].
func (a *API) PlatformGetNativeHandle(h ur.Platform) (ur.NativeHandle, error) {
	return export(a, h, a.Mock.PlatformGetNativeHandle)
}

// DeviceGetNativeHandle implements [ur.API].
func (a *API) DeviceGetNativeHandle(h ur.Device) (ur.NativeHandle, error) {
	return export(a, h, a.Mock.DeviceGetNativeHandle)
}

// ContextGetNativeHandle implements [ur.API].
func (a *API) ContextGetNativeHandle(h ur.Context) (ur.NativeHandle, error) {
	return export(a, h, a.Mock.ContextGetNativeHandle)
}

// QueueGetNativeHandle implements [ur.API].
func (a *API) QueueGetNativeHandle(h ur.Queue, desc *ur.QueueNativeDesc) (ur.NativeHandle, error) {
	native, err := export(a, h, func(h ur.Queue) (ur.NativeHandle, error) { return a.Mock.QueueGetNativeHandle(h, desc) })
	if front, ok := a.Front(handles.Handle(h)).(queueDescriber); ok && err == nil && desc != nil {
		front.DescribeQueue(desc)
	}
	return native, err
}

// EventGetNativeHandle implements [ur.API].
func (a *API) EventGetNativeHandle(h ur.Event) (ur.NativeHandle, error) {
	return export(a, h, a.Mock.EventGetNativeHandle)
}

// MemGetNativeHandle implements [ur.API].
func (a *API) MemGetNativeHandle(h ur.Mem, device ur.Device) (ur.NativeHandle, error) {
	return export(a, h, func(h ur.Mem) (ur.NativeHandle, error) { return a.Mock.MemGetNativeHandle(h, device) })
}

// SamplerGetNativeHandle implements [ur.API].
func (a *API) SamplerGetNativeHandle(h ur.Sampler) (ur.NativeHandle, error) {
	return export(a, h, a.Mock.SamplerGetNativeHandle)
}

// ProgramGetNativeHandle implements [ur.API].
func (a *API) ProgramGetNativeHandle(h ur.Program) (ur.NativeHandle, error) {
	return export(a, h, a.Mock.ProgramGetNativeHandle)
}

// KernelGetNativeHandle implements [ur.API].
func (a *API) KernelGetNativeHandle(h ur.Kernel) (ur.NativeHandle, error) {
	return export(a, h, a.Mock.KernelGetNativeHandle)
}

// CommandBufferGetNativeHandleExp implements [ur.API].
func (a *API) CommandBufferGetNativeHandleExp(h ur.CommandBuffer) (ur.NativeHandle, error) {
	return export(a, h, a.Mock.CommandBufferGetNativeHandleExp)
}

// PlatformCreateWithNativeHandle implements [ur.API].
func (a *API) PlatformCreateWithNativeHandle(native ur.NativeHandle, adapter ur.Adapter, p *ur.PlatformNativeProperties) (ur.Platform, error) {
	return adopt(a, adapter, native, p != nil && p.IsNativeHandleOwned, func(h ur.NativeHandle) (ur.Platform, error) {
		return a.Mock.PlatformCreateWithNativeHandle(h, adapter, p)
	})
}

// DeviceCreateWithNativeHandle implements [ur.API].
func (a *API) DeviceCreateWithNativeHandle(native ur.NativeHandle, adapter ur.Adapter, p *ur.DeviceNativeProperties) (ur.Device, error) {
	return adopt(a, adapter, native, p != nil && p.IsNativeHandleOwned, func(h ur.NativeHandle) (ur.Device, error) {
		return a.Mock.DeviceCreateWithNativeHandle(h, adapter, p)
	})
}

// ContextCreateWithNativeHandle implements [ur.API].
func (a *API) ContextCreateWithNativeHandle(native ur.NativeHandle, adapter ur.Adapter, devices []ur.Device, p *ur.ContextNativeProperties) (ur.Context, error) {
	return adopt(a, adapter, native, p != nil && p.IsNativeHandleOwned, func(h ur.NativeHandle) (ur.Context, error) {
		return a.Mock.ContextCreateWithNativeHandle(h, adapter, devices, p)
	})
}

// QueueCreateWithNativeHandle implements [ur.API].
func (a *API) QueueCreateWithNativeHandle(native ur.NativeHandle, c ur.Context, device ur.Device, p *ur.QueueNativeProperties) (ur.Queue, error) {
	return adopt(a, c, native, p != nil && p.IsNativeHandleOwned, func(h ur.NativeHandle) (ur.Queue, error) {
		return a.Mock.QueueCreateWithNativeHandle(h, c, device, p)
	})
}

// EventCreateWithNativeHandle implements [ur.API].
func (a *API) EventCreateWithNativeHandle(native ur.NativeHandle, c ur.Context, p *ur.EventNativeProperties) (ur.Event, error) {
	return adopt(a, c, native, p != nil && p.IsNativeHandleOwned, func(h ur.NativeHandle) (ur.Event, error) {
		return a.Mock.EventCreateWithNativeHandle(h, c, p)
	})
}

// MemBufferCreateWithNativeHandle implements [ur.API].
func (a *API) MemBufferCreateWithNativeHandle(native ur.NativeHandle, c ur.Context, p *ur.MemNativeProperties) (ur.Mem, error) {
	return adopt(a, c, native, p != nil && p.IsNativeHandleOwned, func(h ur.NativeHandle) (ur.Mem, error) {
		return a.Mock.MemBufferCreateWithNativeHandle(h, c, p)
	})
}

// MemImageCreateWithNativeHandle implements [ur.API].
func (a *API) MemImageCreateWithNativeHandle(native ur.NativeHandle, c ur.Context, format *ur.ImageFormat, desc *ur.ImageDesc, p *ur.MemNativeProperties) (ur.Mem, error) {
	return adopt(a, c, native, p != nil && p.IsNativeHandleOwned, func(h ur.NativeHandle) (ur.Mem, error) {
		return a.Mock.MemImageCreateWithNativeHandle(h, c, format, desc, p)
	})
}

// SamplerCreateWithNativeHandle implements [ur.API].
func (a *API) SamplerCreateWithNativeHandle(native ur.NativeHandle, c ur.Context, p *ur.SamplerNativeProperties) (ur.Sampler, error) {
	return adopt(a, c, native, p != nil && p.IsNativeHandleOwned, func(h ur.NativeHandle) (ur.Sampler, error) {
		return a.Mock.SamplerCreateWithNativeHandle(h, c, p)
	})
}

// ProgramCreateWithNativeHandle implements [ur.API].
func (a *API) ProgramCreateWithNativeHandle(native ur.NativeHandle, c ur.Context, p *ur.ProgramNativeProperties) (ur.Program, error) {
	return adopt(a, c, native, p != nil && p.IsNativeHandleOwned, func(h ur.NativeHandle) (ur.Program, error) {
		return a.Mock.ProgramCreateWithNativeHandle(h, c, p)
	})
}

// KernelCreateWithNativeHandle implements [ur.API].
func (a *API) KernelCreateWithNativeHandle(native ur.NativeHandle, c ur.Context, program ur.Program, p *ur.KernelNativeProperties) (ur.Kernel, error) {
	return adopt(a, c, native, p != nil && p.IsNativeHandleOwned, func(h ur.NativeHandle) (ur.Kernel, error) {
		return a.Mock.KernelCreateWithNativeHandle(h, c, program, p)
	})
}
