//go:build linux

package main

// #include "ur.h"
import "C"

import (
	"sync"
	"unsafe"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/cabi/abi"
	"github.com/urmock/urmock/internal/cabi/interop"
	"github.com/urmock/urmock/ur"
)

// urHandles outlives the loader, which may be torn down and started again.
var urHandles = cabi.Cells{Payload: payloadOf}

var urServer = sync.OnceValue(func() *abi.Server {
	p := process()
	if p == nil {
		return nil
	}
	return &abi.Server{
		API:     &interop.API{Mock: p.Mock, Front: nativeFront},
		Handles: &urHandles,
		Report:  p.Mock.Report,
		// The program made no such call, so hooks and traces see none. The only error
		// is for a kind of handle that has no references.
		Discard: func(h handles.Handle) { _ = ur.Release(p.Mock.Backend(), h) },
		Parent: func(h handles.Handle) handles.Handle {
			if o := p.Mock.Handles.Find(h); o != nil && o.Parent() != nil {
				return o.Parent().Handle()
			}
			return 0
		},
		Export:    exportCallback,
		Revisions: urLoader.Revisions,
		Call: func(fn, a, b, c uintptr) {
			C.ur_call_back(C.uintptr_t(fn), C.uintptr_t(a), C.uintptr_t(b), C.uintptr_t(c))
		},
	}
})

//export urmockServeUR
func urmockServeUR(stub int, arguments unsafe.Pointer, served *uint16) uint32 {
	server := urServer()
	if server == nil {
		return uint32(ur.ErrUninitialized)
	}
	words := (*[abi.Words]uintptr)(arguments)
	form, err := urLoader.Form(server, stub, words)
	if err != nil {
		return refuseLoader(err)
	}
	noteReleases()
	form.Unpack(words)
	*served = uint16(form)
	return uint32(server.Serve(form, arguments))
}
