package sim

import (
	"sync/atomic"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

type queue struct {
	object
	context *context
	// device is kept until the queue dies.
	device *device
	flags  ur.QueueFlags
	stream *graph.Queue
	// recordsIn is nil unless the queue is that of a [nativeSpan].
	recordsIn *commandBuffer
	// recordedAt is set while the queue is given commands that were recorded earlier.
	recordedAt atomic.Pointer[handles.Site]
}

func (m *Machine) queue(fn ur.Function, h ur.Queue) (*queue, error) {
	return lookup(m, fn, h, dummyQueue)
}

func dummyQueue(m *Machine, o *handles.Object) *queue {
	c := parentOr(m, o, handles.Context, dummyContext)
	c.devices[0].keep()
	return m.newQueue(c, c.devices[0], 0)
}

func (m *Machine) newQueue(c *context, d *device, flags ur.QueueFlags) *queue {
	inOrder := flags&ur.QueueFlagOutOfOrderExecModeEnable == 0
	return &queue{context: c, device: d, flags: flags, stream: m.core().graph.NewQueueIn(d.queues, inOrder)}
}

func (q *queue) Finalize() {
	q.device.letGo()
	q.object.Finalize()
}

// supportsQueue reports whether the device has queues with these flags. Those that
// are only hints are always taken.
func (l *limits) supportsQueue(flags ur.QueueFlags) bool {
	const features = ur.QueueFlagOutOfOrderExecModeEnable | ur.QueueFlagProfilingEnable
	if flags&ur.QueueFlagOnDevice != 0 {
		return l.deviceQueueFlags != 0 && flags&features&^l.deviceQueueFlags == 0
	}
	return flags&(features|ur.QueueFlagOnDeviceDefault)&^l.queueFlags == 0
}

// QueueCreate implements [ur.API].
func (m *Machine) QueueCreate(contextHandle ur.Context, deviceHandle ur.Device, properties *ur.QueueProperties) (ur.Queue, error) {
	c, d, err := m.contextDevice(ur.FunctionQueueCreate, contextHandle, deviceHandle)
	if err != nil {
		return 0, err
	}
	var flags ur.QueueFlags
	if properties != nil {
		flags = properties.Flags
	}
	switch {
	case c.hasLost(d):
		return 0, ur.ErrDeviceLost
	case !d.limits().supportsQueue(flags):
		return 0, ur.ErrInvalidQueueProperties.Because("%v does not support %v", d, flags)
	case !d.keep():
		return 0, ur.ErrInvalidDevice
	}
	return add[ur.Queue](m, m.newQueue(c, d, flags), c.Object), nil
}

// QueueRetain implements [ur.API].
func (m *Machine) QueueRetain(h ur.Queue) error { return retain(m, ur.FunctionQueueRetain, h) }

// QueueRelease implements [ur.API].
func (m *Machine) QueueRelease(h ur.Queue) error {
	if _, err := handles.Lookup(m.table, h); err == nil {
		m.core().graph.Flush()
	}
	return release(m, ur.FunctionQueueRelease, h)
}

// QueueGetInfo implements [ur.API].
func (m *Machine) QueueGetInfo(h ur.Queue, name ur.QueueInfo, dst []byte) (int, error) {
	const deviceQueueSize = 16 << 10
	q, err := m.queue(ur.FunctionQueueGetInfo, h)
	if err != nil {
		return 0, err
	}
	switch name {
	case ur.QueueInfoContext:
		return info.QueueContext.Put(dst, q.context.lend())
	case ur.QueueInfoDevice:
		return info.QueueDevice.Put(dst, ur.Device(q.device.Lend()))
	case ur.QueueInfoDeviceDefault:
		if q.flags&ur.QueueFlagOnDeviceDefault == 0 {
			h = 0
		}
		return info.QueueDeviceDefault.Put(dst, h)
	case ur.QueueInfoFlags:
		return info.QueueFlags.Put(dst, q.flags)
	case ur.QueueInfoReferenceCount:
		return info.QueueReferenceCount.Put(dst, q.refCount())
	case ur.QueueInfoSize:
		if q.flags&ur.QueueFlagOnDevice == 0 {
			return 0, ur.ErrInvalidQueue.Because("only a queue on the device has a size")
		}
		return info.QueueSize.Put(dst, deviceQueueSize)
	case ur.QueueInfoEmpty:
		return info.QueueEmpty.Put(dst, dst != nil && q.stream.Poll())
	}
	return 0, ur.ErrUnsupportedEnumeration
}

// QueueFinish implements [ur.API].
func (m *Machine) QueueFinish(h ur.Queue) error {
	q, err := m.queue(ur.FunctionQueueFinish, h)
	if err != nil {
		return err
	}
	if m.core().captures.graphOf(q) != nil {
		return ur.ErrGraphCaptureUnsupported.Because("%v is being captured, so its commands do not run", q)
	}
	err = q.stream.Finish(call{what: ur.FunctionQueueFinish})
	if q.context.hasLost(q.device) {
		return ur.ErrDeviceLost
	}
	return waitError(err)
}

// QueueFlush implements [ur.API].
func (m *Machine) QueueFlush(h ur.Queue) error {
	q, err := m.queue(ur.FunctionQueueFlush, h)
	if err != nil {
		return err
	}
	if q.context.hasLost(q.device) {
		return ur.ErrDeviceLost
	}
	m.core().graph.Flush()
	return nil
}

// QueueGetNativeHandle implements [ur.API].
func (m *Machine) QueueGetNativeHandle(h ur.Queue, _ *ur.QueueNativeDesc) (ur.NativeHandle, error) {
	return m.getNativeHandle(m.queue(ur.FunctionQueueGetNativeHandle, h))
}

// QueueCreateWithNativeHandle implements [ur.API].
func (m *Machine) QueueCreateWithNativeHandle(h ur.NativeHandle, contextHandle ur.Context, deviceHandle ur.Device, properties *ur.QueueNativeProperties) (ur.Queue, error) {
	const fn = ur.FunctionQueueCreateWithNativeHandle
	c, err := m.context(fn, contextHandle)
	if err != nil {
		return 0, err
	}
	origin, wraps, err := wrap(m, fn, h, handles.Queue, properties != nil && properties.IsNativeHandleOwned, dummyQueue)
	if err != nil {
		return 0, err
	}
	if err := m.admit(fn, c, origin.Object, origin.context); err != nil {
		return 0, err
	}
	q := &queue{object: object{wraps: wraps}, context: c, device: origin.device, flags: origin.flags, stream: origin.stream}
	if deviceHandle != 0 {
		q.device, err = m.device(fn, deviceHandle)
		if err != nil {
			return 0, err
		}
	}
	if q.device.silicon != origin.device.silicon || !q.device.keep() {
		return 0, ur.ErrInvalidDevice.Because("the native queue is on %v", origin.device)
	}
	return add[ur.Queue](m, q, c.Object), nil
}

// RecordedAt calls enqueue, and has findings say that the commands which it gives a
// queue came from site. It is for a front that records commands and submits them later.
func (f friends) RecordedAt(h ur.Queue, site handles.Site, enqueue func() error) error {
	if q, err := find(f.machine, h, dummyQueue); err == nil {
		q.recordedAt.Store(&site)
		defer q.recordedAt.Store(nil)
	}
	return enqueue()
}

// enqueueWait adds a command that does no work.
func (m *Machine) enqueueWait(h ur.Queue, r request) error {
	q, err := m.queue(r.fn, h)
	if err != nil {
		return err
	}
	r.join = len(r.waitList) == 0
	return m.enqueue(q, r, nil)
}

// EnqueueEventsWait implements [ur.API].
func (m *Machine) EnqueueEventsWait(h ur.Queue, waitList []ur.Event, event *ur.Event) error {
	return m.enqueueWait(h, request{fn: ur.FunctionEnqueueEventsWait, kind: ur.CommandEventsWait, waitList: waitList, event: event})
}

// EnqueueEmptyExt implements [ur.ExtensionAPI].
func (m *Machine) EnqueueEmptyExt(h ur.Queue, waitList []ur.Event, event *ur.Event) error {
	r := request{fn: ur.FunctionEnqueueEmptyExt, kind: ur.CommandEventsWait, waitList: waitList, event: event}
	q, err := m.queue(r.fn, h)
	if err != nil {
		return err
	}
	return m.enqueue(q, r, nil)
}

// EnqueueEventsWaitWithBarrier implements [ur.API].
func (m *Machine) EnqueueEventsWaitWithBarrier(h ur.Queue, waitList []ur.Event, event *ur.Event) error {
	return m.enqueueWait(h, request{
		fn: ur.FunctionEnqueueEventsWaitWithBarrier, kind: ur.CommandEventsWaitWithBarrier,
		waitList: waitList, event: event, barrier: true,
	})
}

// EnqueueEventsWaitWithBarrierExt implements [ur.API]. If the event holds a reusable one, that is
// signalled in place of a new one.
func (m *Machine) EnqueueEventsWaitWithBarrierExt(h ur.Queue, _ *ur.EnqueueExtProperties, waitList []ur.Event, event *ur.Event) error {
	r := request{
		fn: ur.FunctionEnqueueEventsWaitWithBarrierExt, kind: ur.CommandEventsWaitWithBarrier,
		waitList: waitList, event: event, barrier: true,
	}
	if signal := m.reusableIn(event); signal != nil {
		return m.enqueueSignal(h, r, signal)
	}
	return m.enqueueWait(h, r)
}

// EnqueueTimestampRecordingExp implements [ur.API].
func (m *Machine) EnqueueTimestampRecordingExp(h ur.Queue, blocking bool, waitList []ur.Event, event *ur.Event) error {
	const fn = ur.FunctionEnqueueTimestampRecordingExp
	q, err := m.queue(fn, h)
	if err != nil {
		return err
	}
	if !q.device.limits().timestamps {
		return ur.ErrUnsupportedFeature.Because("%v records no timestamps", q.device)
	}
	return m.enqueue(q, request{fn: fn, kind: ur.CommandTimestampRecordingExp, waitList: waitList, event: event, blocking: blocking}, nil)
}
