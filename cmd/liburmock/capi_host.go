//go:build linux

package main

// #include <stdlib.h>
// #include "capi.h"
// #include "ur.h"
import "C"

import (
	"errors"
	"runtime/cgo"
	"slices"
	"unsafe"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/cabi/abi"
	"github.com/urmock/urmock/internal/process/capi"
	"github.com/urmock/urmock/internal/process/guest"
	"github.com/urmock/urmock/ur"
)

// This file converts between the types of urmock.h and those of package capi.

// Origin implements [capi.Host].
func (host) Origin() abi.Origin {
	call := currentCall.Load()
	if call == nil || call.form == 0 {
		return abi.Origin{}
	}
	return abi.Origin{Form: abi.Form(call.form), Words: unsafe.Pointer(call.frame)}
}

// cFunction is a copy of a urmock_hook. Its pointers are numbers, as data may be any value.
type cFunction struct {
	call, data, destroy uintptr
	params              capi.ParamsType
}

func functionOf(hook *C.capi_hook) (capi.Function, error) {
	if hook == nil || hook.call == nil {
		return nil, errors.New("the hook has no function")
	}
	return &cFunction{
		call:    uintptr(unsafe.Pointer(hook.call)),
		data:    *(*uintptr)(unsafe.Pointer(&hook.data)),
		destroy: uintptr(unsafe.Pointer(hook.destroy)),
		params:  capi.ParamsType{Name: C.GoString(hook.params_type), Size: int(hook.params_size)},
	}, nil
}

func (c *cFunction) Params() capi.ParamsType { return c.params }

func (c *cFunction) Call(f ur.Function, params uintptr) int32 {
	return int32(C.capi_call_hook(C.uintptr_t(c.call), C.uintptr_t(c.data), C.uintptr_t(capi.CName(f)), C.uintptr_t(params)))
}

func (c *cFunction) Destroy() {
	if c.destroy != 0 {
		C.ur_call_back(C.uintptr_t(c.destroy), C.uintptr_t(c.data), 0, 0)
	}
}

// exportCallback gives a hook a C function for a callback that a front has passed.
func exportCallback(callback abi.Callback) (fn, data uintptr) {
	return uintptr(C.capi_exported(C.int(callback.Args))), uintptr(cgo.NewHandle(callback))
}

//export urmockCallExported
func urmockCallExported(data, a, b uintptr) {
	callback := cgo.Handle(data).Value().(abi.Callback)
	callback.Func(a, b)
}

// findingsToC returns a list that urmock_free_findings frees.
func findingsToC(outcomes []guest.Outcome, err error) (*C.urmock_findings, error) {
	if err != nil {
		return nil, err
	}
	// The items lie behind the list, in the same block.
	list := (*C.urmock_findings)(C.calloc(1, C.size_t(C.sizeof_urmock_findings+len(outcomes)*C.sizeof_urmock_finding)))
	if len(outcomes) == 0 {
		return list, nil
	}
	list.count, list.items = C.size_t(len(outcomes)), (*C.urmock_finding)(unsafe.Add(unsafe.Pointer(list), C.sizeof_urmock_findings))
	items := unsafe.Slice(list.items, len(outcomes))
	for i, o := range outcomes {
		f, at := o.Finding, firstLine(o.Finding)
		items[i] = C.urmock_finding{
			kind: C.CString(string(f.Kind)), message: C.CString(f.Message), text: C.CString(o.Text()),
			entry_point: C.CString(f.EntryPoint), kernel: C.CString(f.Kernel),
			file: C.CString(at.File), line: C.int(at.Line), repeats: C.int(f.Repeats), is_warning: C.bool(o.Warning),
		}
	}
	return list, nil
}

func firstLine(f finding.Finding) finding.Frame {
	for _, note := range f.Notes {
		if i := slices.IndexFunc(note.Stack, func(frame finding.Frame) bool { return frame.File != "" }); i >= 0 {
			return note.Stack[i]
		}
	}
	return finding.Frame{}
}

// storeCall fills in a urmock_call. Its pointers are written as numbers, since they point to
// Go's memory, which the recording keeps alive.
func storeCall(into *C.urmock_call, call *capi.Call) {
	*(*uintptr)(unsafe.Pointer(&into.entry_point)) = call.EntryPoint
	*(*uintptr)(unsafe.Pointer(&into.params)) = call.Params
	*(*uintptr)(unsafe.Pointer(&into.json)) = call.JSON
	into.result = C.int(call.Result)
}
