package ze_test

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/ur"
)

func TestTheHostWaitsForAnImmediateList(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	list, cell, gate := r.immediate(ze.CommandQueueDesc{}), r.shared(0), r.event()
	r.ok(r.CommandListAppendMemoryFill(list, cell, word(7), 4, 0, []ze.Event{gate}))
	assert.ErrorIs(t, r.CommandListHostSynchronize(list, 0), ze.NotReady)
	r.ok(r.EventHostSignal(gate), r.CommandListHostSynchronize(list, ze.Forever))
	assert.EqualValues(t, 7, first(cell))
	assert.ErrorIs(t, r.CommandListHostSynchronize(r.list(), 0), ze.ErrInvalidArgument)
}

func TestAnImmediateListRunsRegularOnesBetweenItsEvents(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	k, cell, gate, done := r.kernel(), r.shared(0), r.event(), r.event()
	immediate, adding := r.immediate(ze.CommandQueueDesc{}), r.list()
	r.add(adding, k, cell, 2, 0)
	twice := []ze.CommandList{adding, adding}
	assert.ErrorIs(t, r.CommandListImmediateAppendCommandListsExp(immediate, twice, 0, nil), ze.ErrInvalidArgument, "the list is open")
	r.ok(r.CommandListClose(adding), r.CommandListImmediateAppendCommandListsExp(immediate, twice, done, []ze.Event{gate}))
	assert.ErrorIs(t, r.EventHostSynchronize(done, 1000), ze.NotReady)
	assert.Zero(t, first(cell))
	r.ok(r.EventHostSignal(gate), r.EventHostSynchronize(done, ze.Forever))
	assert.EqualValues(t, 4, first(cell))
}

func TestALaunchMayBringItsArguments(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	k, cells, list := r.kernel(), r.shared(0, 0, 0, 0, 0), r.immediate(ze.CommandQueueDesc{Mode: ze.CommandQueueModeSynchronous})
	values := [][]byte{ze.PointerArgument(cells), word(3)}
	arguments := func(index uint32, size int) []byte {
		assert.Len(t, values[index], size)
		return values[index]
	}
	groups, size := ze.GroupCount{GroupCountX: 2, GroupCountY: 1, GroupCountZ: 1}, ze.GroupSize{GroupSizeX: 2, GroupSizeY: 1, GroupSizeZ: 1}
	r.ok(r.CommandListAppendLaunchKernelWithArguments(list, k, groups, size, arguments, false, 0, nil))
	// They stay set.
	r.ok(r.CommandListAppendLaunchKernelWithParameters(list, k, &groups, false, 0, nil))
	assert.Equal(t, []int32{6, 6, 6, 6, 0}, ur.Slice[int32](cells, 5))
	assert.ErrorIs(t, r.CommandListAppendLaunchKernelWithArguments(list, k, groups, size, nil, false, 0, nil), ze.ErrInvalidNullPointer)
}

func TestTheDeviceWritesTimestamps(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	k, cell, timed, list := r.kernel(), r.shared(0), r.event(), r.inOrderImmediate()
	out := r.shared(make([]int32, 24)...)
	r.ok(r.CommandListAppendWriteGlobalTimestamp(list, out, 0, nil))
	r.add(list, k, cell, 1, timed)
	r.ok(r.CommandListAppendWriteGlobalTimestamp(list, out.Add(8), 0, nil),
		r.CommandListAppendQueryKernelTimestamps(list, []ze.Event{timed}, out, []int{32}, 0, nil),
		r.CommandListAppendQueryKernelTimestamps(list, []ze.Event{timed}, out.Add(64), nil, 0, nil),
		r.CommandListHostSynchronize(list, ze.Forever))

	var written struct {
		Before, After    uint64
		_                [2]uint64
		AtOffset, Packed ze.KernelTimestampResult
	}
	must(binary.Decode(ur.Slice[byte](out, 96), binary.NativeEndian, &written))
	want := must(r.EventQueryKernelTimestamp(timed))
	assert.Equal(t, want, written.AtOffset)
	assert.Equal(t, want, written.Packed)
	assert.IsNonDecreasing(t, []uint64{1, written.Before, want.Global.KernelStart, want.Global.KernelStart + 1, want.Global.KernelEnd, written.After})
	assert.ErrorIs(t, r.CommandListAppendWriteGlobalTimestamp(list, out.Add(4), 0, nil), ze.ErrUnsupportedAlignment)
}

func TestObjectsTellWhatTheyWereMadeWith(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	list := r.immediate(ze.CommandQueueDesc{Ordinal: 1})
	assert.Equal(t, r.device, must(r.CommandListGetDeviceHandle(list)))
	assert.Equal(t, r.context, must(r.CommandListGetContextHandle(list)))
	assert.EqualValues(t, 1, must(r.CommandListGetOrdinal(list)))
	assert.ErrorIs(t, errOf(r.CommandListImmediateGetIndex(r.list())), ze.ErrInvalidArgument)
	queue := own(r, r.CommandQueueDestroy, must(r.CommandQueueCreate(r.context, r.device, &ze.CommandQueueDesc{Ordinal: 1})))
	assert.EqualValues(t, 1, must(r.CommandQueueGetOrdinal(queue)))

	pool := own(r, r.EventPoolDestroy, must(r.EventPoolCreate(r.context, &ze.EventPoolDesc{Flags: ze.EventPoolFlagHostVisible, Count: 1}, nil)))
	event := own(r, r.EventDestroy, must(r.EventCreate(pool, &ze.EventDesc{Signal: 4, Wait: 2})))
	assert.Equal(t, pool, must(r.EventGetEventPool(event)))
	assert.Equal(t, []uint32{4, 2}, []uint32{must(r.EventGetSignalScope(event)), must(r.EventGetWaitScope(event))})
	assert.Equal(t, ze.EventPoolFlagHostVisible, must(r.EventPoolGetFlags(pool)))
	assert.Equal(t, r.context, must(r.EventPoolGetContextHandle(pool)))
}

func TestAHostFunctionRunsInItsPlaceAndADeviceWaitsForAllItsLists(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	first, second, cell, filled := r.inOrderImmediate(), r.inOrderImmediate(), r.shared(0), r.counterEvent(0)
	var seen []int32
	r.ok(r.CommandListAppendMemoryFill(first, cell, word(7), 4, filled, nil),
		r.CommandListAppendHostFunction(second, func() { seen = append(seen, ur.Slice[int32](cell, 1)...) }, 0, []ze.Event{filled}),
		r.DeviceSynchronize(r.device))
	assert.Equal(t, []int32{7}, seen)
}
