//go:build linux

package main

// #include "capi.h"
import "C"

import (
	"errors"
	"sync"

	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/cabi/abi"
	"github.com/urmock/urmock/internal/process/capi"
	"github.com/urmock/urmock/ur"
)

// This file has the Go function behind each function of urmock.h.

var testAPI = sync.OnceValues(func() (*capi.API, error) {
	if process() == nil {
		return nil, errors.New("the library could not be set up, and has said why on standard error")
	}
	return capi.New(process(), urServer(), host{}), nil
})

// serve returns what do returns or, having set urmock_error, failure.
func serve[T any](failure T, do func(*capi.API) (T, error)) T {
	api, err := testAPI()
	result := failure
	if err == nil {
		result, err = do(api)
	}
	if err != nil {
		C.capi_set_error(C.CString(err.Error()))
		return failure
	}
	return result
}

// onMock is serve for a function that takes a mock.
func onMock[T any](id uint64, failure T, do func(*capi.Mock) (T, error)) T {
	return serve(failure, func(api *capi.API) (T, error) {
		m, err := api.Mock(capi.ID(id))
		if err != nil {
			return failure, err
		}
		return do(m)
	})
}

// onItem is serve for a function that takes what was added through a mock.
func onItem[T any](id uint64, failure T, do func(*capi.Item) (T, error)) T {
	return serve(failure, func(api *capi.API) (T, error) {
		item, err := api.Item(capi.ID(id))
		if err != nil {
			return failure, err
		}
		return do(item)
	})
}

// try is onMock for a function that returns only whether it succeeded.
func try(mock uint64, do func(*capi.Mock) error) bool {
	return onMock(mock, false, func(m *capi.Mock) (bool, error) { return true, do(m) })
}

// add is onMock for a function that returns a new item.
func add(mock uint64, do func(*capi.Mock) (capi.ID, error)) uint64 {
	return uint64(onMock(mock, 0, do))
}

func addHook(mock uint64, phase abi.Phase, entryPoints *C.capi_text, hook *C.capi_hook) uint64 {
	return add(mock, func(m *capi.Mock) (capi.ID, error) {
		function, err := functionOf(hook)
		if err != nil {
			return 0, err
		}
		return m.Hook(phase, text(entryPoints), function)
	})
}

// text returns a copy of a C string. That of NULL is empty.
func text(s *C.capi_text) string { return C.GoString(s) }

//export urmockResult
func urmockResult(name *C.capi_text) int {
	return serve(-1, func(*capi.API) (int, error) {
		result, err := capi.Result(text(name))
		return int(result), err
	})
}

//export urmockResultName
func urmockResultName(result int32) uintptr {
	return cabi.Intern(ur.Result(result).String())
}

//export urmockBegin
func urmockBegin(test *C.capi_text) uint64 {
	var name *string
	if test != nil {
		name = new(text(test))
	}
	return uint64(serve(0, func(api *capi.API) (capi.ID, error) { return api.Begin(name), nil }))
}

//export urmockEnd
func urmockEnd(mock uint64) *C.urmock_findings {
	return onMock(mock, nil, func(m *capi.Mock) (*C.urmock_findings, error) { return findingsToC(m.End()) })
}

//export urmockPeek
func urmockPeek(mock uint64) *C.urmock_findings {
	return onMock(mock, nil, func(m *capi.Mock) (*C.urmock_findings, error) { return findingsToC(m.Findings()) })
}

//export urmockClaim
func urmockClaim(mock uint64, kind *C.capi_text) *C.urmock_findings {
	return onMock(mock, nil, func(m *capi.Mock) (*C.urmock_findings, error) { return findingsToC(m.Claim(text(kind))) })
}

//export urmockExpect
func urmockExpect(mock uint64, kind *C.capi_text) bool {
	return try(mock, func(m *capi.Mock) error { return m.Expect(text(kind)) })
}

//export urmockReport
func urmockReport(mock uint64, kind, message *C.capi_text) bool {
	return try(mock, func(m *capi.Mock) error { return m.Report(text(kind), text(message)) })
}

//export urmockSetLevel
func urmockSetLevel(mock uint64, kind, level *C.capi_text) bool {
	return try(mock, func(m *capi.Mock) error { return m.SetLevel(text(kind), text(level)) })
}

//export urmockSetLeaks
func urmockSetLeaks(mock uint64, which *C.capi_text) bool {
	return try(mock, func(m *capi.Mock) error { return m.SetLeaks(text(which)) })
}

//export urmockExpectDeath
func urmockExpectDeath() bool {
	return serve(false, func(*capi.API) (bool, error) {
		process().ExpectDeath()
		return true, nil
	})
}

//export urmockSetProfile
func urmockSetProfile(mock uint64, nameOrPath *C.capi_text) bool {
	return try(mock, func(m *capi.Mock) error { return m.SetProfile(text(nameOrPath)) })
}

//export urmockSetSchedule
func urmockSetSchedule(mock uint64, schedule *C.capi_text) bool {
	return try(mock, func(m *capi.Mock) error { return m.SetSchedule(text(schedule)) })
}

//export urmockLoseDevice
func urmockLoseDevice(mock uint64, device uintptr) bool {
	return try(mock, func(m *capi.Mock) error { return m.LoseDevice(device) })
}

//export urmockBefore
func urmockBefore(mock uint64, entryPoints *C.capi_text, hook *C.capi_hook) uint64 {
	return addHook(mock, abi.Before, entryPoints, hook)
}

//export urmockReplace
func urmockReplace(mock uint64, entryPoints *C.capi_text, hook *C.capi_hook) uint64 {
	return addHook(mock, abi.Replace, entryPoints, hook)
}

//export urmockAfter
func urmockAfter(mock uint64, entryPoints *C.capi_text, hook *C.capi_hook) uint64 {
	return addHook(mock, abi.After, entryPoints, hook)
}

//export urmockFail
func urmockFail(mock uint64, entryPoints *C.capi_text, result int32) uint64 {
	return add(mock, func(m *capi.Mock) (capi.ID, error) { return m.Fail(text(entryPoints), ur.Result(result)) })
}

//export urmockFailNth
func urmockFailNth(mock uint64, entryPoints *C.capi_text, n int, result int32) uint64 {
	return add(mock, func(m *capi.Mock) (capi.ID, error) { return m.FailNth(text(entryPoints), n, ur.Result(result)) })
}

//export urmockFailWhen
func urmockFailWhen(mock uint64, entryPoints *C.capi_text, when *C.capi_hook, result int32) uint64 {
	return add(mock, func(m *capi.Mock) (capi.ID, error) {
		function, err := functionOf(when)
		if err != nil {
			return 0, err
		}
		return m.FailWhen(text(entryPoints), function, ur.Result(result))
	})
}

//export urmockAnswer
func urmockAnswer(mock uint64, enumType *C.capi_text, property uint32, object, value uintptr, size int) uint64 {
	return add(mock, func(m *capi.Mock) (capi.ID, error) {
		if size < 0 || value == 0 && size > 0 {
			return 0, errors.New("the answer has a size but no bytes")
		}
		return m.Answer(text(enumType), property, object, cabi.Slice[byte](value, size))
	})
}

//export urmockAnswerText
func urmockAnswerText(mock uint64, property *C.capi_text, object uintptr, value *C.capi_text) uint64 {
	return add(mock, func(m *capi.Mock) (capi.ID, error) { return m.AnswerText(text(property), object, text(value)) })
}

//export urmockRemove
func urmockRemove(item uint64) bool {
	return onItem(item, false, func(i *capi.Item) (bool, error) {
		i.Remove()
		return true, nil
	})
}

//export urmockCount
func urmockCount(mock uint64, entryPoints *C.capi_text) int {
	return onMock(mock, -1, func(m *capi.Mock) (int, error) { return m.Count(text(entryPoints)) })
}

//export urmockResetCounts
func urmockResetCounts(mock uint64) bool {
	return try(mock, func(m *capi.Mock) error {
		m.ResetCounts()
		return nil
	})
}

//export urmockRecord
func urmockRecord(mock uint64, entryPoints, paramsType *C.capi_text, paramsSize int) uint64 {
	return add(mock, func(m *capi.Mock) (capi.ID, error) {
		return m.Record(text(entryPoints), capi.ParamsType{Name: text(paramsType), Size: paramsSize})
	})
}

//export urmockRecordedCount
func urmockRecordedCount(recording uint64) int {
	return onItem(recording, -1, (*capi.Item).RecordedCount)
}

//export urmockRecorded
func urmockRecorded(recording, index uint64, into *C.urmock_call) bool {
	return onItem(recording, false, func(i *capi.Item) (bool, error) {
		if into == nil {
			return false, errors.New("there is nowhere to store the call")
		}
		call, err := i.Recorded(index)
		if err == nil {
			storeCall(into, call)
		}
		return true, err
	})
}

//export urmockGate
func urmockGate(mock uint64, entryPoints *C.capi_text, when *C.capi_hook) uint64 {
	return add(mock, func(m *capi.Mock) (capi.ID, error) {
		if when == nil {
			return m.Gate(text(entryPoints), nil)
		}
		function, err := functionOf(when)
		if err != nil {
			return 0, err
		}
		return m.Gate(text(entryPoints), function)
	})
}

//export urmockGateWait
func urmockGateWait(gate uint64) bool {
	return onItem(gate, false, func(i *capi.Item) (bool, error) { return true, i.WaitAtGate() })
}

//export urmockGateFail
func urmockGateFail(gate uint64, result int32) bool {
	return onItem(gate, false, func(i *capi.Item) (bool, error) { return true, i.FailAtGate(ur.Result(result)) })
}

//export urmockHold
func urmockHold(mock uint64, kernel *C.capi_text, queue uintptr) uint64 {
	return add(mock, func(m *capi.Mock) (capi.ID, error) { return m.Hold(text(kernel), queue) })
}

//export urmockHoldStep
func urmockHoldStep(hold uint64) int {
	return onItem(hold, -1, func(i *capi.Item) (int, error) {
		stepped, err := i.Step()
		if stepped {
			return 1, err
		}
		return 0, err
	})
}

//export urmockHeld
func urmockHeld(item uint64) int {
	return onItem(item, -1, (*capi.Item).Held)
}

//export urmockWaitUntilBlocked
func urmockWaitUntilBlocked(mock uint64) bool {
	return try(mock, (*capi.Mock).WaitUntilBlocked)
}

//export urmockDummy
func urmockDummy(mock uint64, kind *C.capi_text, parent uintptr) uintptr {
	return onMock(mock, 0, func(m *capi.Mock) (uintptr, error) { return m.Dummy(text(kind), parent) })
}

//export urmockRefCount
func urmockRefCount(handle uintptr) int {
	return serve(-1, func(api *capi.API) (int, error) { return api.RefCount(handle) })
}
