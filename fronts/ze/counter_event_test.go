package ze_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/ze"
)

const anyList = ze.EventCounterBasedFlagImmediate | ze.EventCounterBasedFlagNonImmediate

func (r *rig) counterEvent(flags ze.EventCounterBasedFlags) ze.Event {
	return own(r, r.EventDestroy, must(r.EventCounterBasedCreate(r.context, r.device, &ze.EventCounterBasedDesc{Flags: flags})))
}

func (r *rig) inOrderImmediate() ze.CommandList {
	return r.immediate(ze.CommandQueueDesc{Flags: ze.CommandQueueFlagInOrder})
}

func (r *rig) inOrderList() ze.CommandList {
	return own(r, r.CommandListDestroy, must(r.CommandListCreate(r.context, r.device, &ze.CommandListDesc{Flags: ze.CommandListFlagInOrder})))
}

func TestACounterBasedEventStandsForItsLatestSignal(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	desc := &ze.EventPoolDesc{Count: 1, CounterBased: &ze.EventPoolCounterBasedExpDesc{}}
	pool := own(r, r.EventPoolDestroy, must(r.EventPoolCreate(r.context, desc, nil)))
	list, cell := r.inOrderImmediate(), r.shared(0)
	for _, event := range []ze.Event{own(r, r.EventDestroy, must(r.EventCreate(pool, &ze.EventDesc{}))), r.counterEvent(0)} {
		r.ok(r.EventQueryStatus(event))
		for round := range int32(3) {
			r.ok(r.CommandListAppendMemoryFill(list, cell, word(round+1), 4, event, nil), r.EventHostSynchronize(event, ze.Forever))
			assert.Equal(t, round+1, first(cell))
		}
	}
}

func TestAWaitKeepsTheSignalThatACounterBasedEventHadWhenItWasAppended(t *testing.T) {
	t.Parallel()
	for name, newWaiter := range map[string]func(*rig) ze.CommandList{"immediate": (*rig).inOrderImmediate, "regular": (*rig).list} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			source, result, gate := r.shared(0), r.shared(0), r.event()
			event := must(r.EventCounterBasedCreate(r.context, r.device, &ze.EventCounterBasedDesc{}))
			producer, stuck, waiter := r.inOrderImmediate(), r.inOrderImmediate(), newWaiter(r)
			r.ok(r.CommandListAppendMemoryFill(producer, source, word(7), 4, event, nil),
				r.CommandListAppendMemoryCopy(waiter, result, source, 4, 0, []ze.Event{event}),
				r.CommandListAppendBarrier(stuck, event, []ze.Event{gate}),
				r.EventDestroy(event))
			if must(r.CommandListIsImmediate(waiter)) {
				r.ok(r.CommandListHostSynchronize(waiter, ze.Forever))
			} else {
				r.execute(r.queue, waiter, 0)
				r.ok(r.CommandQueueSynchronize(r.queue, ze.Forever))
			}
			assert.EqualValues(t, 7, first(result))
			r.ok(r.EventHostSignal(gate), r.CommandListHostSynchronize(stuck, ze.Forever))
		})
	}
}

func TestARegularListSignalsACounterBasedEventAtEachExecution(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	k, counted, copied, event := r.kernel(), r.shared(0), r.shared(0), r.counterEvent(anyList)
	producer, consumer, other := r.inOrderList(), r.list(), r.newQueue()
	r.add(producer, k, counted, 1, event)
	r.ok(r.CommandListAppendMemoryCopy(consumer, copied, counted, 4, 0, []ze.Event{event}))
	assert.ErrorIs(t, r.EventQueryStatus(event), ze.NotReady)

	// The first time, the wait is submitted before its signal.
	r.execute(other, consumer, 0)
	r.execute(r.queue, producer, 0)
	r.ok(r.CommandQueueSynchronize(other, ze.Forever))
	assert.EqualValues(t, 1, first(copied))

	r.execute(r.queue, producer, 0)
	r.ok(r.EventHostSynchronize(event, ze.Forever))
	assert.EqualValues(t, 2, first(counted))
}

func TestACounterBasedEventOrdersNothingThatIsAppendedAfterTheWait(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	source, result, event := r.shared(0), r.shared(0), r.counterEvent(0)
	producer, consumer := r.inOrderImmediate(), r.inOrderImmediate()
	r.ok(r.CommandListAppendMemoryCopy(consumer, result, source, 4, 0, []ze.Event{event}),
		r.CommandListAppendMemoryFill(producer, source, word(7), 4, event, nil),
		r.CommandListHostSynchronize(producer, ze.Forever), r.CommandListHostSynchronize(consumer, ze.Forever))
	assert.Len(t, r.ur.Claim(finding.DataRace), 1)
}

func TestWhatACounterBasedEventRefuses(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	event := r.counterEvent(anyList)
	assert.ErrorIs(t, r.EventHostSignal(event), ze.ErrUnsupportedFeature)
	assert.ErrorIs(t, r.EventHostReset(event), ze.ErrUnsupportedFeature)
	assert.ErrorIs(t, r.CommandListAppendEventReset(r.inOrderImmediate(), event), ze.ErrInvalidArgument)
	assert.ErrorIs(t, r.CommandListAppendSignalEvent(r.immediate(ze.CommandQueueDesc{}), event), ze.ErrInvalidArgument)
	assert.ErrorIs(t, r.CommandListAppendSignalEvent(r.inOrderList(), r.counterEvent(0)), ze.ErrInvalidArgument)
	assert.ErrorIs(t, r.CommandListAppendSignalEvent(r.inOrderImmediate(), r.counterEvent(ze.EventCounterBasedFlagNonImmediate)), ze.ErrInvalidArgument)
	assert.Zero(t, must(r.EventGetEventPool(event)))
}
