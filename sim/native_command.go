package sim

import (
	"slices"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// A native command is a function of the program's that is called at once, and gives work to a
// queue or a command buffer through the backend's own API. Every front ends in this machine, so
// that work arrives as commands like any other, and only their order is left to arrange.

// EnqueueNativeCommandExp implements [ur.API]. It puts the function's commands between a barrier
// on the wait list and a marker, whose event is the caller's.
func (m *Machine) EnqueueNativeCommandExp(h ur.Queue, enqueue ur.EnqueueNativeCommandFunction, memList []ur.Mem,
	_ *ur.EnqueueNativeCommandProperties, waitList []ur.Event, event *ur.Event,
) error {
	const fn, kind = ur.FunctionEnqueueNativeCommandExp, ur.CommandEnqueueNativeExp
	q, err := m.queue(fn, h)
	switch {
	case err != nil:
		return err
	case !ask(q.device, info.DeviceEnqueueNativeCommandSupportExp):
		return ur.ErrUnsupportedFeature.Because("%v has no native commands", q.device)
	}
	for _, used := range memList {
		o, err := m.mem(fn, used)
		if err == nil {
			err = m.admit(fn, q.context, o.Object, o.context)
		}
		if err != nil {
			return err
		}
	}
	if err := m.enqueue(q, request{fn: fn, kind: kind, waitList: waitList, barrier: true}, nil); err != nil {
		return err
	}
	enqueue(h)
	return m.enqueue(q, request{fn: fn, kind: kind, event: event, join: true}, nil)
}

// nativeSpan is the nodes that a buffer gets while a native command's function runs. Its fields
// are guarded by the buffer's mu.
type nativeSpan struct {
	// opening is the node before them, which waits for the native command's sync points.
	opening ur.CommandBufferSyncPoint
	// barrier is the latest of them that all later ones wait for, or else the opening.
	barrier ur.CommandBufferSyncPoint
	// queue is nil until a front asks for it.
	queue *queue
}

// CommandBufferAppendNativeCommandExp implements [ur.API]. The nodes that the function adds come
// after the sync points, and before the one that is returned.
func (m *Machine) CommandBufferAppendNativeCommandExp(h ur.CommandBuffer, add ur.CommandBufferNativeCommandFunction, child ur.CommandBuffer,
	syncPoints []ur.CommandBufferSyncPoint, syncPoint *ur.CommandBufferSyncPoint,
) error {
	const fn, kind = ur.FunctionCommandBufferAppendNativeCommandExp, ur.CommandEnqueueNativeExp
	var b *commandBuffer
	span := new(nativeSpan)
	err := m.record(h, newNode(fn, kind), links{syncPoints: syncPoints, syncPoint: &span.opening}, func(found *commandBuffer) error {
		b = found
		// A device without sub-graphs ignores the child.
		if child != 0 && ask(b.device, info.DeviceCommandBufferSubgraphSupportExp) {
			m.reportIfClaimed([]*device{b.device}, label("a child command buffer"), info.DeviceCommandBufferSubgraphSupportExp)
			return ur.ErrUnsupportedFeature
		}
		return nil
	})
	if err != nil {
		return err
	}
	span.barrier = span.opening
	added := b.within(span, add)
	return m.record(h, newNode(fn, kind), links{syncPoints: added, syncPoint: syncPoint}, func(*commandBuffer) error { return nil })
}

// within calls add, and makes the nodes that it adds wait for the span's opening. It returns
// them, and the opening.
func (b *commandBuffer) within(span *nativeSpan, add func()) (added []ur.CommandBufferSyncPoint) {
	b.mu.Lock()
	outer := b.span
	b.span = span
	b.mu.Unlock()
	// The program's function may end the goroutine.
	defer func() {
		b.mu.Lock()
		b.span, added = outer, b.pointsFrom(span.opening)
		for _, n := range b.nodes[span.opening+1:] {
			if opening := int(span.opening); !slices.Contains(n.after, opening) {
				n.after = append(n.after, opening)
			}
		}
		q := span.queue
		b.mu.Unlock()
		if q != nil {
			q.Unhold()
		}
	}()
	add()
	return nil
}

// pointsFrom returns the sync points from first to the last. The caller holds mu.
func (b *commandBuffer) pointsFrom(first ur.CommandBufferSyncPoint) (points []ur.CommandBufferSyncPoint) {
	for point := first; int(point) < len(b.nodes); point++ {
		points = append(points, point)
	}
	return points
}

// CommandBufferGetQueueExt implements [ur.ExtensionAPI].
func (m *Machine) CommandBufferGetQueueExt(h ur.CommandBuffer) (ur.Queue, error) {
	b, err := m.commandBuffer(ur.FunctionCommandBufferGetQueueExt, h)
	if err != nil {
		return 0, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.span == nil:
		return 0, ur.ErrInvalidOperation.Because("%v takes native work only from the function of a native command", b)
	case b.span.queue == nil:
		b.device.keep() // The buffer's context keeps it alive.
		b.span.queue = m.newQueue(b.context, b.device, 0)
		b.span.queue.recordsIn = b
		addBorrowed[ur.Queue](m, b.span.queue, b.context.Object)
	}
	return ur.Queue(b.span.queue.Handle()), nil
}

// recordNative makes a node of a command for the queue of a [nativeSpan].
func (m *Machine) recordNative(b *commandBuffer, r *request, w work, inner []recorded) error {
	if r.blocking || len(r.waitList) > 0 || r.event != nil || r.signal != nil || inner != nil || !isRecordable(w) {
		return ur.ErrUnsupportedFeature.Because("native work in %v cannot block, use events, map, allocate, free or run another recording", b)
	}
	b.mu.Lock()
	span := b.span
	if span == nil {
		b.mu.Unlock()
		return ur.ErrInvalidQueue
	}
	after := []ur.CommandBufferSyncPoint{span.barrier}
	if r.join {
		after = b.pointsFrom(span.barrier)
	}
	b.mu.Unlock()
	var own ur.CommandBufferSyncPoint
	n := newNode(r.fn, r.kind)
	n.work = w
	err := m.record(ur.CommandBuffer(b.Handle()), n, links{syncPoints: after, syncPoint: &own}, func(*commandBuffer) error { return nil })
	if err == nil && r.barrier {
		b.mu.Lock()
		span.barrier = own
		b.mu.Unlock()
	}
	return err
}
