package dummy_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/dummy"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

func TestEveryCallSucceedsAndMakesItsHandles(t *testing.T) {
	t.Parallel()
	table := handles.NewTable()
	backend := dummy.New(table, func(f finding.Finding) { t.Error(f) })
	for _, f := range ur.AllFunctions() {
		p := f.NewParams()
		want := 0
		for field, value := range ur.Fields(p) {
			if field.Role.IsOutput() && value.Kind() == reflect.Pointer {
				value.Set(reflect.New(value.Type().Elem()))
			}
			if field.Role.IsOutput() && field.Kind != 0 {
				want++
			}
		}
		require.NoError(t, p.Call(backend), f)

		got := 0
		for field, h := range ur.Handles(p) {
			o, err := table.Lookup(h, field.Kind)
			require.NoError(t, err, f)
			assert.Equal(t, field.Role == ur.RoleNew, o.RefCount() > 0, f)
			got++
		}
		assert.Equal(t, want, got, f)
	}
}

func TestMadeUpHandlesPass(t *testing.T) {
	t.Parallel()
	backend := dummy.New(handles.NewTable(), func(f finding.Finding) { t.Error(f) })
	assert.NoError(t, backend.QueueRetain(1))
	assert.NoError(t, backend.QueueRelease(1))
	assert.NoError(t, backend.USMFree(1, ur.PtrAt(1)))
}

func TestChildrenKeepTheirParentsAlive(t *testing.T) {
	t.Parallel()
	table := handles.NewTable()
	api := dummy.New(table, func(f finding.Finding) { t.Error(f) })
	ended := false
	context := handles.New[ur.Context](table, handles.WithFinalizer(func(*handles.Object) { ended = true }))
	program, programErr := api.ProgramCreateWithIL(context, nil, nil)
	kernel, kernelErr := api.KernelCreate(program, "k")
	require.NoError(t, errors.Join(programErr, kernelErr, api.ContextRelease(context), api.ProgramRelease(program)))
	assert.False(t, ended)
	require.NoError(t, api.KernelRelease(kernel))
	assert.True(t, ended)
}

func TestAllocationsAndReservationsHaveAddressesOfTheirOwn(t *testing.T) {
	t.Parallel()
	table := handles.NewTable()
	api := dummy.New(table, func(f finding.Finding) { t.Error(f) })
	memory, allocErr := api.USMDeviceAlloc(0, 0, nil, 0, 8)
	reserved, reserveErr := api.VirtualMemReserve(0, ur.Ptr{}, 8)
	require.NoError(t, errors.Join(allocErr, reserveErr, api.USMFree(0, memory), api.VirtualMemFree(0, reserved, 8)))
	assert.NotEqual(t, memory, reserved)
	assert.Empty(t, table.Live())
}

func TestEveryQueryIsAnsweredWithZeros(t *testing.T) {
	t.Parallel()
	api := dummy.New(handles.NewTable(), func(f finding.Finding) { t.Error(f) })
	for _, key := range info.All() {
		answer, err := info.Fetch(api, key.Query)
		require.NoError(t, err, key.Query.Property)
		assert.Empty(t, bytes.Trim(answer, "\x00"), key.Query.Property)
	}
}

func TestEveryReferenceCountIsAnswered(t *testing.T) {
	t.Parallel()
	table := handles.NewTable()
	api := dummy.New(table, func(f finding.Finding) { t.Error(f) })
	asked := 0
	for _, key := range info.All() {
		query := key.Query
		if !strings.HasSuffix(query.Property.String(), "_REFERENCE_COUNT") {
			continue
		}
		for object := range ur.Fields(query.Function.NewParams()) {
			query.Object = table.New(object.Kind)
			break
		}
		answer, err := info.Fetch(api, query)
		require.NoError(t, err, query.Property)
		assert.Equal(t, ur.BytesOf[uint32](1), answer, query.Property)
		asked++
	}
	assert.Equal(t, 12, asked)
}

func TestARecentFreeIsRememberedInALongLoop(t *testing.T) {
	t.Parallel()
	found := map[finding.Kind]int{}
	api := dummy.New(handles.NewTable(), func(f finding.Finding) { found[f.Kind]++ })
	var freed ur.Ptr
	for range 5000 {
		memory, err := api.USMDeviceAlloc(0, 0, nil, 0, 8)
		require.NoError(t, errors.Join(err, api.USMFree(0, memory)))
		_ = api.USMFree(0, freed)
		freed = memory
	}
	assert.Equal(t, map[finding.Kind]int{finding.DoubleFree: 4999}, found)
}

func TestAHostAllocationMayHaveFourGiB(t *testing.T) {
	t.Parallel()
	api := dummy.New(handles.NewTable(), func(f finding.Finding) { t.Error(f) })
	memory, err := api.USMHostAlloc(0, nil, 0, 4<<30)
	require.NoError(t, err)
	ur.Slice[byte](memory, 4<<30)[4<<30-1] = 1
	require.NoError(t, api.USMFree(0, memory))

	_, err = api.USMHostAlloc(0, nil, 0, 4<<30+1)
	assert.ErrorIs(t, err, ur.ErrOutOfHostMemory)
	assert.ErrorContains(t, err, "limit of 4 GiB")
}

func Example() {
	api := dummy.New(handles.NewTable(), func(f finding.Finding) { fmt.Println(f.Kind, f.Message) })

	queue, _ := api.QueueCreate(0, 0, nil)
	fmt.Println(api.QueueRelease(queue))
	fmt.Println(api.QueueFinish(queue))
	// Output:
	// <nil>
	// use-after-free urQueueFinish: queue#1 was already released
	// UR_RESULT_ERROR_INVALID_QUEUE
}

func TestAnObjectIsItsOwnNativeObject(t *testing.T) {
	t.Parallel()
	table := handles.NewTable()
	api := dummy.New(table, func(f finding.Finding) { t.Error(f) })
	queue, createErr := api.QueueCreate(0, 0, nil)
	native, getErr := api.QueueGetNativeHandle(queue, nil)
	again, adoptErr := api.QueueCreateWithNativeHandle(native, 0, 0, nil)
	require.NoError(t, errors.Join(createErr, getErr, adoptErr))
	assert.Equal(t, queue, again)
	assert.Equal(t, 2, table.Find(handles.Handle(queue)).RefCount())

	kernel, adoptErr := api.KernelCreateWithNativeHandle(0x1234, 0, 0, nil)
	native, getErr = api.KernelGetNativeHandle(kernel)
	require.NoError(t, errors.Join(adoptErr, getErr))
	assert.Equal(t, ur.NativeHandle(0x1234), native)
}

func TestAMappingPointsIntoItsBuffer(t *testing.T) {
	t.Parallel()
	api := dummy.New(handles.NewTable(), func(f finding.Finding) { t.Error(f) })
	host := []byte{1, 2, 3, 4}
	buffer, createErr := api.MemBufferCreate(0, ur.MemFlagUseHostPointer, len(host), &ur.BufferProperties{Host: ur.PtrTo(host)})
	mapped, mapErr := api.EnqueueMemBufferMap(0, buffer, true, ur.MapFlagRead, 2, 2, nil, nil)
	require.NoError(t, errors.Join(createErr, mapErr))
	assert.Equal(t, []byte{3, 4}, ur.Slice[byte](mapped, 2))
}
