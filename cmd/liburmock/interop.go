//go:build linux && cgo

package main

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi/interop"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

// nativeFront returns the front whose handles are the native ones of an object's backend.
func nativeFront(of handles.Handle) interop.Front {
	// A hook may tell the SYCL runtime that any machine is an OpenCL one.
	standInForOpenCLAdapter()
	p := process()
	if friend.Of(p.Mock).IsDummy() {
		return interop.Dummies{Backend: p.Dummy, Cells: &urHandles}
	}
	if friend.Of(p.Mock.Sim).BackendOf(of) == ur.BackendLevelZero {
		return &levelZeroHandles
	}
	// The SYCL runtime is told that every other backend is OpenCL.
	return openCL()
}

// payloadOf returns the bytes that C++ finds behind a dummy handle.
func payloadOf(h handles.Handle) []byte { return friend.Of(process().Dummy).Contents(h) }

var levelZeroHandles zeHandles
