package abi

import (
	"runtime"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

func never(t *testing.T) ur.API {
	t.Helper()
	return ur.Handler(func(p ur.Params) error {
		t.Errorf("%v reached the back end", p.Function())
		return nil
	})
}

func TestChecksThatOnlyCCanFail(t *testing.T) {
	t.Parallel()
	x := &cabi.Codec{}
	some := word(cabi.Lend(x, make([]word, 16)))
	for name, c := range map[string]struct {
		f     ur.Function
		frame []word
		want  ur.Result
	}{
		"null output":           {ur.FunctionQueueCreate, []word{some, some, 0, 0}, ur.ErrInvalidNullPointer},
		"null string":           {ur.FunctionKernelCreate, []word{some, 0, some}, ur.ErrInvalidNullPointer},
		"count without a list":  {ur.FunctionEnqueueEventsWait, []word{some, 1, 0, 0}, ur.ErrInvalidEventWaitList},
		"list without a count":  {ur.FunctionEnqueueEventsWait, []word{some, 0, some, 0}, ur.ErrInvalidEventWaitList},
		"size without a buffer": {ur.FunctionDeviceGetInfo, []word{some, 0, 4, 0, some}, ur.ErrInvalidNullPointer},
		"nowhere to answer":     {ur.FunctionDeviceGetInfo, []word{some, 0, 0, 0, 0}, ur.ErrInvalidNullPointer},
		"wrong stype":           {ur.FunctionMemImageCreate, []word{some, 0, some, some, 0, some}, ur.ErrInvalidImageFormatDescriptor},
		"impossible size":       {ur.FunctionProgramCreateWithIL, []word{some, some, 1 << 63, 0, some}, ur.ErrInvalidSize},
	} {
		l := newLoop(never(t))
		assert.Equal(t, c.want, l.Invoke(Form(c.f), c.frame), name)
		assert.Empty(t, l.findings, name)
	}
	runtime.KeepAlive(x)
}

func TestBadPointerIsAnErrorAndAFinding(t *testing.T) {
	t.Parallel()
	x := &cabi.Codec{}
	some := word(cabi.Lend(x, make([]word, 16)))
	const firstPage, unmapped, device = 8, 0x10000, 1 << 60
	for _, bad := range []word{firstPage, unmapped, device} {
		for f, frame := range map[ur.Function][]word{
			ur.FunctionKernelCreate:        {some, bad, some},
			ur.FunctionQueueCreate:         {some, some, bad, some},
			ur.FunctionContextCreate:       {1, some, 0, bad},
			ur.FunctionEventWait:           {2, bad},
			ur.FunctionDeviceGetInfo:       {some, 0, 4, bad, 0},
			ur.FunctionProgramCreateWithIL: {some, bad, 100, 0, some},
			ur.FunctionAdapterGet:          {1, bad, 0},
		} {
			l := newLoop(never(t))
			assert.Equal(t, ur.ErrInvalidHostPtr, l.Invoke(Form(f), frame), "%v at %#x", f, bad)
			require.Len(t, l.findings, 1)
			assert.Equal(t, finding.OutOfBounds, l.findings[0].Kind)
			assert.Equal(t, bad == device, l.findings[0].Message == f.String()+" was given device memory where it needs host memory")
		}
	}
	runtime.KeepAlive(x)
}

func TestPanicIsAnErrorAndAFinding(t *testing.T) {
	t.Parallel()
	l := newLoop(ur.Handler(func(ur.Params) error { panic("boom") }))
	require.ErrorIs(t, l.client().QueueFinish(1), ur.ErrUnknown)
	require.Len(t, l.findings, 1)
	assert.Equal(t, finding.Panic, l.findings[0].Kind)
	assert.Equal(t, "urQueueFinish: boom", l.findings[0].Message)
}

func TestEnumerationDiscardsWhatDoesNotFit(t *testing.T) {
	t.Parallel()
	l := newLoop(ur.Handler(func(p ur.Params) error {
		p.(*ur.AdapterGetParams).Adapters = []ur.Adapter{1, 2, 3}
		return nil
	}))
	var total uint32
	require.Equal(t, ur.Success, l.serve(formAdapterGet, 0, 0, uintptr(unsafe.Pointer(&total))))
	assert.Equal(t, uint32(3), total)
	assert.Equal(t, []handles.Handle{1, 2, 3}, l.discarded)

	l.discarded = nil
	var first [2]word
	require.Equal(t, ur.Success, l.serve(formAdapterGet, 1, uintptr(unsafe.Pointer(&first)), 0))
	assert.Equal(t, [2]word{l.Handles.Address(1), 0}, first)
	assert.Equal(t, []handles.Handle{2, 3}, l.discarded)
}

func TestAnswersHoldAddressesInC(t *testing.T) {
	t.Parallel()
	l := newLoop(ur.Handler(func(p ur.Params) error { return info.ContextDevices.Reply(p.(ur.QueryParams), []ur.Device{5, 6}) }))
	value := [3]word{2: 99}
	require.Equal(t, ur.Success, l.serve(formContextGetInfo, 0, word(ur.ContextInfoDevices), 24, uintptr(unsafe.Pointer(&value)), 0))
	assert.Equal(t, [3]word{l.Handles.Address(5), l.Handles.Address(6), 99}, value)

	devices, err := info.Get(l.client(), 1, info.ContextDevices)
	require.NoError(t, err)
	assert.Equal(t, []ur.Device{5, 6}, devices)
}

func TestProgramBinariesGoWhereThePointersPoint(t *testing.T) {
	t.Parallel()
	l := newLoop(ur.Handler(func(p ur.Params) error {
		if err := info.ProgramBinarySizes.Reply(p.(ur.QueryParams), []int{2, 3}); err != nil {
			return err
		}
		return info.ProgramBinaries.Reply(p.(ur.QueryParams), []byte("abcde"))
	}))
	x, second := &cabi.Codec{}, make([]byte, 4)
	pointers := [2]cabi.Ptr[byte]{0, cabi.Lend(x, second)}
	require.Equal(t, ur.Success, l.serve(formProgramGetInfo, 0, word(ur.ProgramInfoBinaries), 16, uintptr(unsafe.Pointer(&pointers)), 0))
	assert.Equal(t, "cde\x00", string(second))

	all, err := info.Get(l.client(), 1, info.ProgramBinaries)
	require.NoError(t, err)
	assert.Equal(t, "abcde", string(all))
	_, err = l.client().ProgramGetInfo(1, ur.ProgramInfoBinaries, make([]byte, 4))
	assert.ErrorIs(t, err, ur.ErrInvalidSize)
}

func TestFailedLinkGivesItsProgram(t *testing.T) {
	t.Parallel()
	api := newLoop(ur.Handler(func(p ur.Params) error {
		p.(*ur.ProgramLinkParams).Program = 9
		return ur.ErrProgramLinkFailure
	})).client()
	program, err := api.ProgramLink(1, []ur.Program{2}, "")
	require.ErrorIs(t, err, ur.ErrProgramLinkFailure)
	assert.Equal(t, ur.Program(9), program)
}

func TestChainSkipsUnknownLinksAndRefusesALoop(t *testing.T) {
	t.Parallel()
	x := &cabi.Codec{}
	known := cabi.Lend(x, []cQueueIndexProperties{{stype: ur.StructureTypeQueueIndexProperties, computeIndex: 3}})
	head := cabi.Lend(x, []cabi.Link{{SType: 0x7777, Next: cabi.Ptr[cabi.Link](known)}})
	var got []ur.Extension
	cabi.Chain(x, &head, &got, convertExtension)
	require.NoError(t, x.Err)
	assert.Equal(t, []ur.Extension{&ur.QueueIndexProperties{ComputeIndex: 3}}, got)

	known.At().pNext = head
	cabi.Chain(x, &head, &got, convertExtension)
	assert.ErrorIs(t, x.Err, ur.ErrInvalidValue)
}

func TestChainHasALimit(t *testing.T) {
	t.Parallel()
	for length, want := range map[int]error{1024: nil, 1025: ur.ErrInvalidValue} {
		x := &cabi.Codec{}
		var head cabi.Ptr[cabi.Link]
		for range length {
			head = cabi.Lend(x, []cabi.Link{{SType: 0x7777, Next: head}})
		}
		cabi.Chain(x, &head, new([]ur.Extension), convertExtension)
		assert.Equal(t, want, x.Err)
	}
}
