package opencl

import (
	"slices"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// UR has the same bits for these.
const hostQueueBits = cl.QueueOutOfOrderExecModeEnable | cl.QueueProfilingEnable

func queueProperties(flags ur.QueueFlags) (answer, error) {
	return value(uint64(flags & hostQueueBits))
}

func (d *Driver) createCommandQueue(c ur.Context, device ur.Device, flags uint64) (ur.Queue, error) {
	switch {
	case !slices.Contains(ask(d, c, info.ContextDevices), device):
		return 0, cl.InvalidDevice
	case flags&^hostQueueBits != 0:
		return 0, cl.InvalidValue
	}
	return d.mock.QueueCreate(c, device, &ur.QueueProperties{Flags: ur.QueueFlags(flags)})
}

func (d *Driver) createCommandQueueWithProperties(c ur.Context, device ur.Device, given properties) (ur.Queue, error) {
	values, ok := given.values(cl.QueueProperties, cl.QueueSize)
	flags := values[cl.QueueProperties]
	if _, sized := values[cl.QueueSize]; !ok || sized && flags&cl.QueueOnDevice == 0 {
		return 0, cl.InvalidValue
	}
	const onDevice = cl.QueueOnDevice | cl.QueueOutOfOrderExecModeEnable
	if flags&^(cl.QueueProfilingEnable|cl.QueueOnDeviceDefault) == onDevice {
		d.reportIfClaimed([]ur.Device{device}, misuse.Phrasef("a queue on the device").About(misuse.Call("clCreateCommandQueueWithProperties"), device), deviceEnqueue)
		return 0, cl.InvalidQueueProperties
	}
	h, err := d.createCommandQueue(c, device, flags)
	return withProperties(d, h, given, err)
}

func (d *Driver) getCommandQueueInfo(h ur.Queue, name uint32) (answer, error) {
	switch name {
	case cl.QueueContext:
		return related(d, h, info.QueueContext)
	case cl.QueueDevice:
		return related(d, h, info.QueueDevice)
	case cl.QueueReferenceCount:
		return references(d, h, info.QueueReferenceCount)
	case cl.QueueProperties:
		return convert(d, h, info.QueueFlags, queueProperties)
	case cl.QueuePropertiesArray:
		return givenProperties(d, h)
	case cl.QueueDeviceDefault:
		return value(uintptr(0))
	case cl.QueueSize:
		return nil, cl.InvalidCommandQueue
	}
	return nil, cl.InvalidValue
}

func (d *Driver) flush(q ur.Queue) error { return d.mock.QueueFlush(q) }

// A command that failed is finished all the same, and its event says why.
func (d *Driver) finish(q ur.Queue) error {
	if err := d.mock.QueueFinish(q); ur.ResultOf(err) != ur.ErrInEventListExecStatus {
		return err
	}
	return nil
}

func (d *Driver) enqueueMarkerWithWaitList(q ur.Queue, o order) error {
	return d.mock.EnqueueEventsWait(q, o.after, o.event)
}

func (d *Driver) enqueueBarrierWithWaitList(q ur.Queue, o order) error {
	return d.mock.EnqueueEventsWaitWithBarrier(q, o.after, o.event)
}

func (d *Driver) enqueueMarker(q ur.Queue, o eventOnly) error {
	return d.enqueueMarkerWithWaitList(q, o.order)
}

func (d *Driver) enqueueBarrier(q ur.Queue) error { return d.enqueueBarrierWithWaitList(q, order{}) }

func (d *Driver) enqueueWaitForEvents(q ur.Queue, events list[ur.Event]) error {
	if len(events) == 0 {
		return cl.InvalidValue
	}
	return d.enqueueBarrierWithWaitList(q, order{after: events})
}

// enqueueNothing stands in for a command that has no work to do.
func (d *Driver) enqueueNothing(q ur.Queue, blocking bool, o order) error {
	return d.blockingIf(blocking, o, func(event *ur.Event) error { return d.mock.EnqueueEmptyExt(q, o.after, event) })
}

// blockingIf enqueues a command for which UR has no blocking form.
func (d *Driver) blockingIf(blocking bool, o order, enqueue func(*ur.Event) error) error {
	if !blocking {
		return enqueue(o.event)
	}
	return d.withEvent(o, enqueue, func(event ur.Event) error { return d.mock.EventWait([]ur.Event{event}) })
}

// withEvent enqueues a command, and calls use with its event whether or not C asked for that.
func (d *Driver) withEvent(o order, enqueue func(*ur.Event) error, use func(ur.Event) error) error {
	var event ur.Event
	if err := enqueue(&event); err != nil {
		return err
	}
	err := use(event)
	if err != nil || o.event == nil {
		discard(d, event)
		return err
	}
	*o.event = event
	return nil
}
