package sim

import (
	"sync/atomic"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/race"
	"github.com/urmock/urmock/ur"
)

// mapping is a part of a buffer, an image or USM that the host can reach.
type mapping struct {
	machine *Machine
	device  surface
	extent  extent
	// host is a copy of the bytes, unless they are host memory already.
	host  memory.View
	flags ur.MapFlags
	// area is what was asked for, and serial its place among the [mappings] of its object.
	area   area
	serial int
	// endsBefore is zero until the unmap is enqueued, and then the ID of the next command. Over is
	// set once the unmap has run.
	endsBefore atomic.Uint64
	over       atomic.Bool
	// reportedFor is the ID of the latest command that was reported for using the mapped bytes.
	reportedFor uint64
}

func (p *mapping) isCopy() bool { return p.host.Block != p.device.view.Block }

// inHost returns the mapping as the host sees it.
func (p *mapping) inHost() surface {
	if p.isCopy() {
		return surface{view: p.host, layout: p.extent.layout(0, 0)}
	}
	return p.device
}

// isContiguous reports whether the mapped bytes have no others between them.
func (p *mapping) isContiguous() bool { return p.device.view.Size == p.extent.bytes() }

func (p *mapping) writable() bool { return p.flags != ur.MapFlagRead }

func (p *mapping) discard() {
	p.over.Store(true)
	if p.isCopy() {
		p.machine.discard(p.host.Block)
	}
}

// mapWork moves a mapping's bytes: to the host to map them, and back to unmap.
type mapWork struct {
	*mapping
	direction direction
}

func (w mapWork) objects() []*handles.Object { return []*handles.Object{w.device.owner} }

func (w mapWork) names(_ *memory.Space, visit func(*memory.Block)) { visit(w.device.view.Block) }

func (w mapWork) run(c *command) (uint64, error) {
	moves, mode := w.flags&ur.MapFlagWriteInvalidateRegion == 0, race.Read
	if w.direction == toDevice {
		moves, mode = w.writable(), race.Write
		// The loan ends with the work, which may be done long before the command is.
		w.over.Store(true)
	} else if lent := loansOf(w.device.view.Block); lent != nil && w.isContiguous() {
		lent.add(w.mapping)
	}
	switch {
	case moves && w.isCopy():
		return w.direction.copy(w.device, w.inHost(), w.extent).run(c)
	case moves:
		c.touchBox(&w.device, w.extent, mode)
	}
	return c.queue.device.limits().copyLatency, nil
}

// EnqueueMemBufferMap implements [ur.API].
func (m *Machine) EnqueueMemBufferMap(h ur.Queue, buffer ur.Mem, blocking bool, flags ur.MapFlags, offset, size int, waitList []ur.Event, event *ur.Event) (ur.Ptr, error) {
	const fn = ur.FunctionEnqueueMemBufferMap
	q, err := m.queue(fn, h)
	if err != nil {
		return ur.Ptr{}, err
	}
	b, err := m.buffer(fn, q.context, buffer)
	if err != nil {
		return ur.Ptr{}, err
	}
	e := line(uint64(size))
	device, err := b.surface(ur.RectOffset{X: offset}, e.layout(0, 0), e)
	switch {
	case err != nil:
		return ur.Ptr{}, err
	case size == 0:
		return ur.Ptr{}, ur.ErrInvalidSize.Because("there are no bytes to map")
	}
	p := &mapping{machine: m, device: device, extent: e, flags: flags, area: area{[3]int{offset}, [3]int{size, 1, 1}}}
	return m.enqueueMap(q, request{fn: fn, kind: ur.CommandMemBufferMap, waitList: waitList, event: event, blocking: blocking}, b, p)
}

// EnqueueMemImageMapExt implements [ur.ExtensionAPI]. An image in host memory is mapped
// in place, at its own pitches. The mapping of any other is a packed copy.
func (m *Machine) EnqueueMemImageMapExt(h ur.Queue, image ur.Mem, blocking bool, flags ur.MapFlags, origin ur.RectOffset, region ur.RectRegion,
	waitList []ur.Event, event *ur.Event,
) (mapped ur.Ptr, rowPitch, slicePitch, size int, err error) {
	r := request{fn: ur.FunctionEnqueueMemImageMapExt, kind: ur.CommandMemBufferMap, waitList: waitList, event: event, blocking: blocking}
	q, err := m.queue(r.fn, h)
	if err != nil {
		return ur.Ptr{}, 0, 0, 0, err
	}
	b, err := m.image(r.fn, q.context, image)
	if err != nil {
		return ur.Ptr{}, 0, 0, 0, err
	}
	p := &mapping{machine: m, flags: flags, area: areaOf(origin, region)}
	p.device, p.extent, err = b.imageSurface(origin, region)
	if err == nil {
		// The mapping belongs to the handle's own value, which for a dummy is not b.
		mapped, err = m.enqueueMap(q, r, valueOf(m, b.Object, dummyMem), p)
	}
	if err != nil {
		return ur.Ptr{}, 0, 0, 0, err
	}
	inHost := p.inHost()
	return mapped, int(inHost.rowPitch), int(inHost.slicePitch), int(p.host.Size), nil
}

// enqueueMap gives a mapping of b its host memory, and enqueues the command that fills that.
func (m *Machine) enqueueMap(q *queue, r request, b *mem, p *mapping) (ur.Ptr, error) {
	if block := p.device.view.Block; block.Freed() {
		m.reportCall(finding.UseAfterFree, r.fn, notesOn(block), "the memory of %v is %s, which was already freed", b, named(block))
		return ur.Ptr{}, ur.ErrInvalidMemObject
	}
	p.host = p.device.view
	if p.device.view.Block.Kind() != memory.Host {
		block, err := m.core().space.Staging(p.extent.bytes(), partOf{memory.Label("a mapping of " + b.String()), b.Handle()})
		if err != nil {
			return ur.Ptr{}, ur.ErrOutOfHostMemory
		}
		p.host = block.View()
	}
	ptr := m.hostPointer(p.host)
	if err := m.enqueue(q, r, mapWork{p, toHost}); err != nil {
		p.discard()
		return ur.Ptr{}, err
	}
	m.addMapping(&b.mappable, p)
	return ptr, nil
}

// EnqueueMemUnmap implements [ur.API]. It also ends the mapping of an image.
func (m *Machine) EnqueueMemUnmap(h ur.Queue, mapped ur.Mem, ptr ur.Ptr, waitList []ur.Event, event *ur.Event) error {
	const fn = ur.FunctionEnqueueMemUnmap
	q, err := m.queue(fn, h)
	if err != nil {
		return err
	}
	b, err := m.mem(fn, mapped)
	if err == nil {
		err = m.admit(fn, q.context, b.Object, b.context)
	}
	if err != nil {
		return err
	}
	p := m.takeMapping(&b.mappable, ptr)
	if p == nil {
		return ur.ErrInvalidValue.Because("the pointer is not the start of a mapping of %v, or that was already unmapped", b)
	}
	_, err = m.enqueueUnmap(q, request{fn: fn, kind: ur.CommandMemUnmap, waitList: waitList, event: event}, &b.mappable, p)
	return err
}

// enqueueUnmap enqueues the end of a mapping that has been taken from b, or else gives it back.
func (m *Machine) enqueueUnmap(q *queue, r request, b *mappable, p *mapping) (*command, error) {
	latest, _ := m.core().graph.Latest()
	p.endsBefore.Store(latest + 1)
	c, err := m.enqueueCommand(q, r, mapWork{p, toDevice})
	if err != nil {
		p.endsBefore.Store(0)
		m.addMapping(b, p)
	}
	return c, err
}
