//go:build linux

package main

import "C"

import (
	"sync"
	"unsafe"

	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/zeabi"
)

var levelZero = sync.OnceValue(func() *ze.Mock { return ze.New(process().Mock) })

var zeServer = sync.OnceValue(func() *zeabi.Server {
	if process() == nil {
		return nil
	}
	return &zeabi.Server{API: levelZero(), Report: process().Mock.Report}
})

//export urmockServeZE
func urmockServeZE(number uint32, frame unsafe.Pointer) uint32 {
	server := zeServer()
	if server == nil {
		return uint32(ze.ErrUninitialized)
	}
	return uint32(server.Serve(number, frame))
}

// zeHandles makes Level Zero's handles UR's native ones.
type zeHandles struct{}

func (zeHandles) Export(object handles.Handle) (native uintptr, ok bool) {
	switch object.Kind() {
	case handles.Platform, handles.Device, handles.Context, handles.Queue, handles.Event, handles.Program, handles.Kernel:
		return uintptr(object), true
	}
	return 0, false
}

func (zeHandles) Import(native uintptr, owned bool) (object handles.Handle, ok bool) {
	return levelZero().URObject(handles.Handle(native), owned)
}
