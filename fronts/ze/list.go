package ze

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

type commandList struct {
	handles.Object
	device Device
	// group is the ordinal of the list's queue group, and index an immediate list's queue in it.
	group, index uint32
	// queue is set for an immediate list, which records nothing.
	queue                ur.Queue
	inOrder, synchronous bool
	// isCommandBuffer is set if the queue adds its commands to one of UR's command buffers.
	isCommandBuffer bool

	commands []command
	closed   bool
}

// command is an entry of a list.
type command struct {
	enqueue func(queue ur.Queue, waits []ur.Event, done *ur.Event) error
	waits   []Event
	// event, if not null, is signaled when the command ends, or else reset.
	event  Event
	resets bool
	// works marks a command that does work, as opposed to only ordering other commands.
	works bool
	// barrier marks a command that later ones wait for in any case.
	barrier bool
	// needs has the objects, other than events, that must outlive the command.
	needs []handles.Handle
	// site is where a list recorded the command.
	site handles.Site
	// kept, if not nil, is held for as long as the command is recorded.
	kept *handles.Object
	// after and mark take the place of a recorded command's counter-based events: after of
	// those among its waits, and mark of its signal. They are held as kept is.
	after []*handles.Object
	mark  *handles.Object
}

func (c *command) letGo() {
	for _, o := range append([]*handles.Object{c.kept, c.mark}, c.after...) {
		if o != nil {
			o.Unhold()
		}
	}
}

// empty forgets a list's commands, and opens it.
func (b *backend) empty(call string, list *commandList) {
	var recorded []command
	b.locked(func() { recorded, list.commands, list.closed = list.commands, nil, false })
	b.retire(call, list.Handle())
	for i := range recorded {
		recorded[i].letGo()
	}
}

func (b *backend) addList(context Context, list *commandList) (CommandList, error) {
	parent, err := handles.Lookup(b.ur.Handles, context)
	if err != nil {
		return 0, err
	}
	return CommandList(b.add(&list.Object, handles.CommandList, list, parent)), nil
}

func (b *backend) CommandListCreate(context Context, device Device, desc *CommandListDesc) (CommandList, error) {
	const allFlags = 0x3f
	switch err := valid(b, device); {
	case err != nil:
		return 0, err
	case desc.Flags > allFlags:
		return 0, ErrInvalidEnumeration
	case desc.CommandQueueGroupOrdinal > copyGroup:
		return 0, ErrInvalidArgument
	}
	return b.addList(context, &commandList{device: device, group: desc.CommandQueueGroupOrdinal, inOrder: desc.Flags&CommandListFlagInOrder != 0})
}

func (b *backend) CommandListCreateImmediate(context Context, device Device, desc *CommandQueueDesc) (CommandList, error) {
	inOrder := desc.Flags&CommandQueueFlagInOrder != 0
	queue, err := b.newQueue(context, device, desc, inOrder)
	if err != nil {
		return 0, err
	}
	return b.addList(context, &commandList{
		device: device, group: desc.Ordinal, index: desc.Index, queue: queue, inOrder: inOrder, synchronous: desc.Mode == CommandQueueModeSynchronous,
	})
}

func (b *backend) CommandListDestroy(h CommandList) error {
	list, err := find[commandList](b, h, handles.CommandList)
	if err == nil && list.queue != 0 {
		err = b.ur.QueueRelease(list.queue)
	}
	if err != nil {
		return err
	}
	b.empty("zeCommandListDestroy", list)
	return b.ur.Handles.Release(list.Handle(), handles.CommandList)
}

func (b *backend) CommandListClose(h CommandList) error {
	list, err := find[commandList](b, h, handles.CommandList)
	if err == nil {
		b.locked(func() { list.closed = true })
	}
	return err
}

func (b *backend) CommandListReset(h CommandList) error {
	list, err := find[commandList](b, h, handles.CommandList)
	if err == nil {
		b.empty("zeCommandListReset", list)
	}
	return err
}

// append records a command or, on an immediate list, submits it. It takes over what the
// command holds.
func (b *backend) append(h CommandList, c command) error {
	list, err := b.listToAppendTo(h)
	if err == nil && list.isCommandBuffer {
		return b.addNode(list, &c)
	}
	if err == nil {
		err = b.checkEvents(list, &c)
	}
	if err == nil {
		c.barrier = c.barrier || list.inOrder || list.synchronous
		if list.queue != 0 {
			return b.submitNow(list, &c)
		}
		err = b.recordIn(list, &c)
	}
	if err != nil {
		c.letGo()
	}
	return err
}

func (b *backend) submitNow(list *commandList, c *command) error {
	err := b.submit(list.queue, c)
	if err == nil && list.synchronous {
		return b.ur.QueueFinish(list.queue)
	}
	return err
}

func (b *backend) recordIn(list *commandList, c *command) error {
	c.site = b.ur.Handles.Here()
	if err := b.bindCounterEvents(list, c); err != nil {
		return err
	}
	var closed bool
	b.locked(func() {
		closed = list.closed
		if closed {
			return
		}
		list.commands = append(list.commands, *c)
		if list.inOrder {
			list.commands = append(list.commands, command{enqueue: b.ur.EnqueueEventsWaitWithBarrier, site: c.site})
		}
	})
	if closed {
		return ErrInvalidArgument
	}
	if c.mark != nil {
		b.setMark(c.event, c.mark)
	}
	return nil
}

func (b *backend) CommandListAppendBarrier(h CommandList, signal Event, waits []Event) error {
	return b.append(h, command{enqueue: b.ur.EnqueueEventsWaitWithBarrier, waits: waits, event: signal, barrier: true})
}

func (b *backend) CommandListAppendMemoryRangesBarrier(h CommandList, sizes []int, ranges []ur.Ptr, signal Event, waits []Event) error {
	if len(sizes) != len(ranges) {
		return ErrInvalidSize
	}
	return b.CommandListAppendBarrier(h, signal, waits)
}

func (b *backend) CommandListAppendWaitOnEvents(h CommandList, events []Event) error {
	if len(events) == 0 {
		return ErrInvalidNullPointer
	}
	return b.CommandListAppendBarrier(h, 0, events)
}

func (b *backend) CommandListAppendSignalEvent(h CommandList, event Event) error {
	if event == 0 {
		return ErrInvalidNullHandle
	}
	return b.append(h, command{enqueue: b.ur.EnqueueEventsWait, event: event})
}

func (b *backend) CommandListAppendEventReset(h CommandList, event Event) error {
	if event == 0 {
		return ErrInvalidNullHandle
	}
	return b.append(h, command{enqueue: b.ur.EnqueueEventsWait, event: event, resets: true})
}

// appendOnMemory appends a command on size bytes at some pointers. UR refuses a size of zero,
// so such a command only waits for and signals its events.
func (b *backend) appendOnMemory(h CommandList, c command, size int, pointers ...ur.Ptr) error {
	switch {
	case slices.ContainsFunc(pointers, ur.Ptr.IsNil):
		return ErrInvalidNullPointer
	case size < 0:
		return ErrInvalidSize
	case size == 0:
		c.enqueue = b.ur.EnqueueEmptyExt
	}
	c.works = size > 0
	return b.append(h, c)
}

func (b *backend) CommandListAppendMemoryCopy(h CommandList, dst, src ur.Ptr, size int, signal Event, waits []Event) error {
	enqueue := func(queue ur.Queue, waits []ur.Event, done *ur.Event) error {
		return b.ur.EnqueueUSMMemcpy(queue, false, dst, src, size, waits, done)
	}
	return b.appendOnMemory(h, command{enqueue: enqueue, waits: waits, event: signal}, size, dst, src)
}

func (b *backend) CommandListAppendMemoryFill(h CommandList, ptr ur.Ptr, pattern []byte, size int, signal Event, waits []Event) error {
	switch n := len(pattern); {
	case pattern == nil:
		return ErrInvalidNullPointer
	case n == 0 || n > maxFillPattern || n&(n-1) != 0:
		return ErrInvalidSize
	}
	pattern = bytes.Clone(pattern)
	enqueue := func(queue ur.Queue, waits []ur.Event, done *ur.Event) error {
		if size%len(pattern) != 0 {
			return b.ur.EnqueueUSMFillBytesExt(queue, ptr, pattern, size, waits, done)
		}
		return b.ur.EnqueueUSMFill(queue, ptr, pattern, size, waits, done)
	}
	return b.appendOnMemory(h, command{enqueue: enqueue, waits: waits, event: signal}, size, ptr)
}

// box is where a region starts, and the distances between its rows and its slices.
type box struct {
	start                ur.Ptr
	rowPitch, slicePitch int
}

// in returns the region's place in the memory at ptr. A pitch of zero means packed.
func (r CopyRegion) in(ptr ur.Ptr, pitch, slicePitch uint32) box {
	b := box{rowPitch: int(cmp.Or(pitch, r.Width))}
	if r.Depth > 0 {
		b.slicePitch = cmp.Or(int(slicePitch), b.rowPitch*int(r.Height))
	}
	b.start = ptr.Add(int(r.OriginX) + int(r.OriginY)*b.rowPitch + int(r.OriginZ)*b.slicePitch)
	return b
}

func (b *backend) CommandListAppendMemoryCopyRegion(h CommandList, dst ur.Ptr, dstRegion *CopyRegion, dstPitch, dstSlicePitch uint32,
	src ur.Ptr, srcRegion *CopyRegion, srcPitch, srcSlicePitch uint32, signal Event, waits []Event,
) error {
	to, from := *dstRegion, *srcRegion
	if to.Width != from.Width || to.Height != from.Height || to.Depth != from.Depth {
		return ErrInvalidArgument
	}
	enqueue := func(queue ur.Queue, waits []ur.Event, done *ur.Event) error {
		size := ur.RectRegion{Width: int(to.Width), Height: int(to.Height), Depth: int(max(to.Depth, 1))}
		d, s := to.in(dst, dstPitch, dstSlicePitch), from.in(src, srcPitch, srcSlicePitch)
		// UR copies one slice, and refuses a short pitch even for one row.
		if size.Depth == 1 && min(d.rowPitch, s.rowPitch) >= size.Width {
			return b.ur.EnqueueUSMMemcpy2D(queue, false, d.start, d.rowPitch, s.start, s.rowPitch, size.Width, size.Height, waits, done)
		}
		return b.ur.EnqueueUSMMemcpy3DExt(queue, d.start, d.rowPitch, d.slicePitch, s.start, s.rowPitch, s.slicePitch, size, waits, done)
	}
	return b.appendOnMemory(h, command{enqueue: enqueue, waits: waits, event: signal}, int(min(to.Width, to.Height)), dst, src)
}

func (b *backend) CommandListAppendMemoryPrefetch(h CommandList, ptr ur.Ptr, size int) error {
	return b.appendOnMemory(h, command{enqueue: func(queue ur.Queue, waits []ur.Event, done *ur.Event) error {
		return b.ur.EnqueueUSMPrefetch(queue, ptr, size, 0, waits, done)
	}}, size, ptr)
}

func (b *backend) CommandListAppendMemAdvise(h CommandList, device Device, ptr ur.Ptr, size int, advice uint32) error {
	const lastAdvice = 9
	switch err := valid(b, device); {
	case err != nil:
		return err
	case advice > lastAdvice:
		return ErrInvalidEnumeration
	}
	return b.appendOnMemory(h, command{enqueue: func(queue ur.Queue, _ []ur.Event, done *ur.Event) error {
		return b.ur.EnqueueUSMAdvise(queue, ptr, size, ur.USMAdviceFlagDefault, done)
	}}, size, ptr)
}
