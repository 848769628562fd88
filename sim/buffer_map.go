package sim

import (
	"cmp"
	"maps"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/memory"
	"github.com/urmock/urmock/internal/race"
	"github.com/urmock/urmock/ur"
)

// mapping is a part of a buffer that the host can reach.
type mapping struct {
	machine *Machine
	device  surface
	// host is a copy of the bytes, unless they are host memory already.
	host  memory.View
	flags ur.MapFlags
}

func (p *mapping) isCopy() bool { return p.host.Block != p.device.view.Block }

func (p *mapping) writable() bool { return p.flags != ur.MapFlagRead }

func (p *mapping) discard() {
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
	} else if b, ok := w.device.view.Block.Owner().(*mem); ok && w.isCopy() && w.writable() {
		b.lent.add(w.mapping)
	}
	switch {
	case moves && w.isCopy():
		return w.direction.copy(w.device, surface{view: w.host}, line(w.host.Size)).run(c)
	case moves:
		c.touch(w.host, mode)
	}
	return c.queue.device.limits().copyLatency, nil
}

// loans are the copies of a block's bytes that an unmap will write back, and some that
// it has.
type loans struct {
	// list is in the order of [mapping.start], and none is longer than longest.
	list    []*mapping
	longest uint64
}

func (p *mapping) start() uint64 { return p.device.view.Offset }

// from returns the index of the first loan that starts at an offset or later.
func (l *loans) from(offset uint64) int {
	i, _ := slices.BinarySearchFunc(l.list, offset, func(p *mapping, offset uint64) int { return cmp.Compare(p.start(), offset) })
	return i
}

func (l *loans) add(p *mapping) {
	l.list = pruneIfFull(l.list, func(list []*mapping) []*mapping { return slices.DeleteFunc(list, (*mapping).isOver) })
	l.list, l.longest = slices.Insert(l.list, l.from(p.start()), p), max(l.longest, p.host.Size)
}

// meeting returns a loan that shares a byte with a range, or nil.
func (l *loans) meeting(r memory.Range) *mapping {
	for _, p := range l.list[l.from(r.Start-min(r.Start, l.longest)):l.from(r.End)] {
		if r.Start < p.start()+p.host.Size && !p.isOver() {
			return p
		}
	}
	return nil
}

func (p *mapping) isOver() bool { return p.host.Block.Freed() }

// checkMapped reports a command that writes bytes which the host has mapped for
// writing, as the unmap will undo that.
func (c *command) checkMapped(block *memory.Block, written ...memory.Range) {
	b, ok := block.Owner().(*mem)
	if _, isMap := c.work.(mapWork); !ok || isMap || len(b.lent.list) == 0 {
		return
	}
	for _, r := range written {
		if p := b.lent.meeting(r); p != nil {
			c.report(finding.DataRace, b.Notes(), "writes to %s while the host has them mapped for writing", describeBytes(p.device.view))
			return
		}
	}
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
	if block := device.view.Block; block.Freed() {
		m.reportCall(finding.UseAfterFree, fn, notesOn(block), "the memory of %v is %s, which was already freed", b, nameOf(block))
		return ur.Ptr{}, ur.ErrInvalidMemObject
	}
	p := &mapping{machine: m, device: device, host: device.view, flags: flags}
	if device.view.Block.Kind() != memory.Host {
		block, err := m.core().space.Host(uint64(size), 0, memory.Label("a mapping of "+b.String()))
		if err != nil {
			return ur.Ptr{}, ur.ErrOutOfHostMemory
		}
		p.host = block.View()
	}
	ptr := m.hostPointer(p.host)
	r := request{fn: fn, kind: ur.CommandMemBufferMap, waitList: waitList, event: event, blocking: blocking}
	if err := m.enqueue(q, r, mapWork{p, toHost}); err != nil {
		p.discard()
		return ur.Ptr{}, err
	}
	m.addMapping(b, p)
	return ptr, nil
}

// EnqueueMemUnmap implements [ur.API].
func (m *Machine) EnqueueMemUnmap(h ur.Queue, buffer ur.Mem, ptr ur.Ptr, waitList []ur.Event, event *ur.Event) error {
	const fn = ur.FunctionEnqueueMemUnmap
	q, err := m.queue(fn, h)
	if err != nil {
		return err
	}
	b, err := m.buffer(fn, q.context, buffer)
	if err != nil {
		return err
	}
	p := m.takeMapping(b, ptr)
	if p == nil {
		return ur.ErrInvalidValue.Because("the pointer is not the start of a mapping of %v, or that was already unmapped", b)
	}
	err = m.enqueue(q, request{fn: fn, kind: ur.CommandMemUnmap, waitList: waitList, event: event}, mapWork{p, toDevice})
	if err != nil {
		m.addMapping(b, p)
	}
	return err
}

func (m *Machine) addMapping(b *mem, p *mapping) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if b.mappings == nil {
		b.mappings = map[uint64][]*mapping{}
	}
	b.mappings[p.host.Address()] = append(b.mappings[p.host.Address()], p)
}

func (m *Machine) takeMapping(b *mem, ptr ur.Ptr) *mapping {
	m.mu.Lock()
	defer m.mu.Unlock()
	there := b.mappings[ptr.Addr()]
	if len(there) == 0 {
		return nil
	}
	if b.mappings[ptr.Addr()] = there[1:]; len(there) == 1 {
		delete(b.mappings, ptr.Addr())
	}
	return there[0]
}

func (b *mem) discardMappings() {
	if len(b.mappings) == 0 {
		return
	}
	left := slices.Concat(slices.Collect(maps.Values(b.mappings))...)
	slices.SortFunc(left, func(p, q *mapping) int {
		return cmp.Or(cmp.Compare(p.start(), q.start()), cmp.Compare(p.host.Size, q.host.Size))
	})
	for _, p := range left {
		p.discard()
	}
}
