//go:build linux

package main

// #include "ur.h"
// #include "ze.h"
import "C"

import (
	"sync"
	"unsafe"

	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/cabi/zeabi"
	"github.com/urmock/urmock/ur"
)

var levelZero = sync.OnceValue(func() *ze.Mock {
	p := process()
	z := ze.New(p.Mock)
	p.SYCL().AdaptLevelZero(z, ze.Version(C.ze_loader_version()), p.Fail)
	return z
})

var zeServer = sync.OnceValue(func() *zeabi.Server {
	if process() == nil {
		return nil
	}
	return &zeabi.Server{
		API: levelZero(), Report: process().Mock.Report, Hint: process().Hint,
		Call: func(fn, data uintptr) { C.ur_call_back(C.uintptr_t(fn), C.uintptr_t(data), 0, 0) },
	}
})

//export urmockServeZE
func urmockServeZE(number uint32, frame unsafe.Pointer) uint32 {
	server := zeServer()
	if server == nil {
		return uint32(ze.ErrUninitialized)
	}
	return uint32(server.Serve(number, frame))
}

//export urmockExplainZE
func urmockExplainZE(unsupported *C.char) {
	if server := zeServer(); server != nil {
		server.Explain(C.GoString(unsupported), "it is not modelled")
	}
}

// zeHandles makes Level Zero's handles UR's native ones. That of a buffer is its address.
type zeHandles struct {
	// buffers maps each address that was exported to its buffer.
	buffers sync.Map
}

func (z *zeHandles) Export(object handles.Handle) (native uintptr, ok bool) {
	switch object.Kind() {
	case handles.Platform, handles.Device, handles.Context, handles.Queue, handles.Event, handles.Sampler, handles.Program, handles.Kernel,
		handles.CommandBuffer:
		return uintptr(object), true
	case handles.Mem:
		if address, ok := process().Mock.Sim.AddressOf(ur.Mem(object)); ok {
			z.buffers.Store(uintptr(address), object)
			return uintptr(address), true
		}
		// It is an image.
		return uintptr(object), true
	}
	return 0, false
}

// DescribeQueue says that a queue's handle is a command queue, not an immediate list.
func (*zeHandles) DescribeQueue(desc *ur.QueueNativeDesc) {
	if isList := cabi.At[int32](uintptr(desc.NativeData.Addr())); isList != nil {
		*isList = 0
	}
}

func (z *zeHandles) Import(native uintptr, owned bool) (object handles.Handle, ok bool) {
	// The simulator itself makes a buffer of an allocation.
	if process().Mock.Sim.Allocation(ur.PtrAt(uint64(native))) != 0 {
		return 0, false
	}
	if buffer, ok := z.buffers.Load(native); ok {
		return buffer.(handles.Handle), true
	}
	return levelZero().URObject(handles.Handle(native), owned)
}
