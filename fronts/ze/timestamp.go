package ze

import (
	"slices"

	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// The bytes of a time, and of a [KernelTimestampResult].
const (
	timeSize   = 8
	resultSize = 4 * timeSize
)

// hasTimestamps reports whether an event's times may be asked for. UR decides for its own events.
func (b *backend) hasTimestamps(h Event) bool {
	pool := b.slotOf(h).pool
	return pool == nil || pool.flags&(EventPoolFlagKernelTimestamp|EventPoolFlagKernelMappedTimestamp) != 0
}

func (b *backend) EventQueryKernelTimestamp(h Event) (KernelTimestampResult, error) {
	if !b.hasTimestamps(h) {
		return KernelTimestampResult{}, ErrInvalidSynchronizationObject
	}
	s, err := b.signalFor(h, 0, false)
	if err != nil {
		return KernelTimestampResult{}, err
	}
	defer s.drop()
	q := b.inquiry()
	q.Err = b.poll(s)
	times := KernelTimestampData{
		KernelStart: front.Ask(q, s.event(), info.ProfilingCommandStart),
		KernelEnd:   front.Ask(q, s.event(), info.ProfilingCommandEnd),
	}
	return KernelTimestampResult{times, times}, q.Err
}

func (b *backend) CommandListAppendWriteGlobalTimestamp(h CommandList, dst ur.Ptr, signal Event, waits []Event) error {
	if dst.Addr()%timeSize != 0 {
		return ErrUnsupportedAlignment
	}
	enqueue := func(queue ur.Queue, waits []ur.Event, done *ur.Event) error {
		return b.ur.EnqueueUSMFillTimesExt(queue, dst, timeSize, 0, waits, done)
	}
	return b.appendOnMemory(h, command{enqueue: enqueue, waits: waits, event: signal}, timeSize, dst)
}

func (b *backend) CommandListAppendQueryKernelTimestamps(h CommandList, events []Event, dst ur.Ptr, offsets []int, signal Event, waits []Event) error {
	switch {
	case len(offsets) > 0 && len(offsets) != len(events):
		return ErrInvalidSize
	case slices.ContainsFunc(events, func(e Event) bool { return !b.hasTimestamps(e) }):
		return ErrInvalidSynchronizationObject
	}
	events, offsets = slices.Clone(events), slices.Clone(offsets)
	for i := len(offsets); i < len(events); i++ {
		offsets = append(offsets, i*resultSize)
	}
	enqueue := func(queue ur.Queue, waits []ur.Event, done *ur.Event) error {
		var written []ur.Event
		for i, event := range events {
			s, err := b.writeTimes(queue, event, dst.Add(offsets[i]), waits)
			if err != nil {
				return err
			}
			defer s.drop()
			written = append(written, s.event())
		}
		return b.ur.EnqueueEventsWait(queue, written, done)
	}
	return b.appendOnMemory(h, command{enqueue: enqueue, waits: waits, event: signal}, len(events)*resultSize, dst)
}

// writeTimes enqueues the command that writes one event's result, and returns its signal.
func (b *backend) writeTimes(queue ur.Queue, event Event, dst ur.Ptr, waits []ur.Event) (signal, error) {
	timed, err := b.signalFor(event, queue, false)
	if err != nil {
		return signal{}, err
	}
	defer timed.drop()
	return b.record(func(done *ur.Event) error {
		return b.ur.EnqueueUSMFillTimesExt(queue, dst, resultSize, timed.event(), waits, done)
	})
}
