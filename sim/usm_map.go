package sim

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/hostwatch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// unmapped is a time during which the host must not touch coarse-grained memory. On a device with
// memory of its own, the bytes move only when they are mapped and unmapped.
type unmapped struct {
	allocation *allocation
	over       atomic.Bool
	// endsWith is nil until a map is enqueued. The host must still wait for that.
	endsWith atomic.Pointer[command]
}

// unmaps are the commands that end an allocation's mappings. Those that the host has seen finish
// may be left out.
type unmaps struct {
	mu   sync.Mutex
	list []*graph.Command
}

func (u *unmaps) add(c *command) {
	isOver := func(node *graph.Command) bool { return commandOf(node).IsOver() }
	u.mu.Lock()
	defer u.mu.Unlock()
	u.list = append(pruneIfFull(u.list, func(list []*graph.Command) []*graph.Command { return slices.DeleteFunc(list, isOver) }), &c.Command)
}

func (u *unmaps) all() []*graph.Command {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.Clone(u.list)
}

// IsOver implements [hostwatch.Holder].
func (u *unmapped) IsOver() bool {
	c := u.endsWith.Load()
	return u.over.Load() || c != nil && c.IsOver()
}

// Outlasts implements [hostwatch.Holder].
func (*unmapped) Outlasts(hostwatch.Holder) bool { return false }

// Violated implements [hostwatch.Holder].
func (u *unmapped) Violated(v hostwatch.Violation) {
	a, does := u.allocation, "reads"
	if v.Deed != hostwatch.Read {
		does = "writes"
	}
	message := misuse.Phrasef("the host %s byte %d of %s, which is coarse-grained and not mapped", does, v.Offset, ownerNamed(a))
	a.machine.config.Report(message.Finding(finding.InvalidAccess, slices.Concat(hostsLine(v), a.Notes())))
}

// keepFromHost begins a time during which a is unmapped. While the host can still hold an unmap
// back, it may go on using the mapping, so the time then begins only once that unmap has run.
func (m *Machine) keepFromHost(a *allocation) {
	core, u := m.core(), &unmapped{allocation: a}
	m.endUnmapped(a.coarse.Swap(u))
	w := &core.hostWatch
	watch, ok := w.Plan(u, m.table.Here().Fingerprint(), nil)
	if !ok {
		return
	}
	held := slices.DeleteFunc(core.graph.Unfinished(a.unmaps.all()), func(node *graph.Command) bool {
		_, free := commandOf(node).ancestry(false)
		return free
	})
	done := newLatch(len(held), nil)
	for _, node := range held {
		core.graph.Then(node, done.countDown)
	}
	done.then(func() {
		var uses useList
		uses.add(a.block.View(), true)
		w.Add(watch, uses)
		w.Update()
	})
}

// endUnmapped lets the host at the memory again. It does nothing if u is nil.
func (m *Machine) endUnmapped(u *unmapped) {
	if u != nil && !u.over.Swap(true) {
		m.core().hostWatch.Update()
	}
}

// stopRequiringMaps is for memory that is given to a buffer or an image, whose own mappings
// and copies then lead to it.
func (m *Machine) stopRequiringMaps(block *memory.Block) {
	if a, ok := block.Owner().(*allocation); ok {
		m.endUnmapped(a.coarse.Swap(nil))
	}
}

// USMRequireMapsExt implements [ur.ExtensionAPI].
func (m *Machine) USMRequireMapsExt(ptr ur.Ptr) error {
	a := m.allocationAt(ptr)
	if a == nil || a.kind != ur.USMTypeShared {
		return ur.ErrInvalidMemObject.Because("%v leads to no live shared USM", ptr)
	}
	m.keepFromHost(a)
	return nil
}

// hostUSM returns a queue, and the bytes at a pointer with their allocation. That is nil unless
// they are USM that the host can reach.
func (m *Machine) hostUSM(fn ur.Function, h ur.Queue, ptr ur.Ptr, size int) (q *queue, view memory.View, a *allocation, err error) {
	q, err = m.queue(fn, h)
	if err == nil {
		view, err = m.resolve(fn, q.context, ptr, uint64(size))
	}
	if err == nil && view.Block.Kind() == memory.Host {
		a, _ = view.Block.Owner().(*allocation)
	}
	return q, view, a, err
}

// EnqueueUSMMapExt implements [ur.ExtensionAPI]. Other memory is only checked.
func (m *Machine) EnqueueUSMMapExt(h ur.Queue, flags ur.MapFlags, ptr ur.Ptr, size int, waitList []ur.Event, event *ur.Event) error {
	r := request{fn: ur.FunctionEnqueueUSMMapExt, kind: ur.CommandUSMPrefetch, waitList: waitList, event: event}
	q, view, a, err := m.hostUSM(r.fn, h, ptr, size)
	switch {
	case err != nil:
		return err
	case a == nil:
		return m.enqueue(q, r, nil)
	}
	e := line(view.Size)
	p := &mapping{machine: m, device: surface{view: view, layout: e.layout(0, 0), owner: a.Object}, extent: e, host: view, flags: flags}
	c, err := m.enqueueCommand(q, r, mapWork{p, toHost})
	if err != nil {
		return err
	}
	m.addMapping(&a.mappable, p)
	// Of several maps, the host may wait for any.
	if u := a.coarse.Load(); u != nil && (c == nil || !u.endsWith.CompareAndSwap(nil, c)) {
		m.endUnmapped(u)
	}
	return nil
}

// EnqueueUSMUnmapExt implements [ur.ExtensionAPI].
func (m *Machine) EnqueueUSMUnmapExt(h ur.Queue, ptr ur.Ptr, waitList []ur.Event, event *ur.Event) error {
	r := request{fn: ur.FunctionEnqueueUSMUnmapExt, kind: ur.CommandUSMPrefetch, waitList: waitList, event: event}
	q, _, a, err := m.hostUSM(r.fn, h, ptr, 1)
	if err != nil {
		return err
	}
	var p *mapping
	if a != nil {
		p = m.takeMapping(&a.mappable, ptr)
	}
	if p == nil {
		return m.enqueue(q, r, nil)
	}
	c, err := m.enqueueUnmap(q, r, &a.mappable, p)
	if c != nil {
		a.unmaps.add(c)
	}
	if a.coarse.Load() != nil && m.countMappings(&a.mappable) == 0 {
		m.keepFromHost(a)
	}
	return err
}
