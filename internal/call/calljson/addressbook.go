package calljson

import (
	"strconv"

	"github.com/google/btree"

	"github.com/urmock/urmock/ur"
)

// Allocation is memory that a call handed out.
type Allocation struct {
	Name string
	Ptr  ur.Ptr
	Size int
	// users counts the calls that returned it, as a buffer may be mapped twice.
	users int
}

// extent is a range of addresses, with its end included. A freed one has no Allocation.
type extent struct {
	start, end uint64
	*Allocation
}

func (a *Allocation) extent() extent { return extent{a.Ptr.Addr(), a.Ptr.Addr() + uint64(a.Size), a} }

// extents is an index by start. The zero value is empty.
type extents struct {
	tree *btree.BTreeG[extent]
	// lowest and highest bound all that it has had, which spares most words the tree.
	lowest, highest uint64
}

// put returns the allocation that e replaces, if any.
func (x *extents) put(e extent) *Allocation {
	if x.tree == nil {
		x.tree, x.lowest = btree.NewG(8, func(a, b extent) bool { return a.start < b.start }), e.start
	}
	x.lowest, x.highest = min(x.lowest, e.start), max(x.highest, e.end)
	old, _ := x.tree.ReplaceOrInsert(e)
	return old.Allocation
}

// overlapping returns the last extent that starts by end, if it reaches start.
func (x *extents) overlapping(start, end uint64) (found extent, ok bool) {
	if x.tree == nil || end < x.lowest || start > x.highest {
		return extent{}, false
	}
	x.tree.DescendLessOrEqual(extent{start: end}, func(nearest extent) bool {
		ok = nearest.end >= start
		if ok {
			found = nearest
		}
		return false
	})
	return found, ok
}

// cover adds a range, joined with those that it overlaps.
func (x *extents) cover(start, end uint64) {
	for old, ok := x.overlapping(start, end); ok; old, ok = x.overlapping(start, end) {
		x.tree.Delete(old)
		start, end = min(start, old.start), max(end, old.end)
	}
	x.put(extent{start: start, end: end})
}

// addressBook has the names of addresses.
type addressBook struct {
	live   extents
	counts map[string]int
	// opaque has the names of values that can only be told apart.
	opaque      map[uint64]string
	opaqueNamed map[string]uint64

	// The rest is kept only for record and replay, where the maps are not nil.
	byName map[string]*Allocation
	onHost map[*Allocation]bool
	freed  extents
}

// count returns the number of the next name of a kind.
func (m *addressBook) count(kind string) int {
	if m.counts == nil {
		m.counts, m.opaque, m.opaqueNamed = map[string]int{}, map[uint64]string{}, map[string]uint64{}
	}
	m.counts[kind]++
	return m.counts[kind]
}

func numbered(kind string, number int) string { return kind + "#" + strconv.Itoa(number) }

func (m *addressBook) nameOpaque(kind string, value uint64) string {
	name, known := m.opaque[value]
	if !known {
		name = numbered(kind, m.count(kind))
		m.opaque[value], m.opaqueNamed[name] = name, value
	}
	return name
}

func (m *addressBook) add(a *Allocation) {
	replaced := m.live.put(a.extent())
	if m.byName == nil {
		return
	}
	if replaced != nil {
		m.forget(replaced)
	}
	m.byName[a.Name] = a
	if _, _, isHost := a.Ptr.Host(); isHost {
		m.onHost[a] = true
	}
}

func (m *addressBook) remove(a *Allocation) {
	m.live.tree.Delete(a.extent())
	if m.byName != nil {
		m.forget(a)
	}
}

func (m *addressBook) forget(a *Allocation) {
	delete(m.byName, a.Name)
	delete(m.onHost, a)
	m.freed.cover(a.extent().start, a.extent().end)
}

// find returns the allocation that addr is in or at the end of.
func (m *addressBook) find(addr uint64) *Allocation {
	found, _ := m.live.overlapping(addr, addr)
	return found.Allocation
}

// startingAt returns the allocation whose first byte ptr points to.
func (m *addressBook) startingAt(ptr ur.Ptr) *Allocation {
	if a := m.find(ptr.Addr()); a != nil && a.Ptr.Addr() == ptr.Addr() {
		return a
	}
	return nil
}

func (m *addressBook) wasFreed(addr uint64) bool {
	_, ok := m.freed.overlapping(addr, addr)
	return ok
}

// mayHave is a quick test that spares most numbers a search.
func (m *addressBook) mayHave(addr uint64) bool {
	return m.live.lowest <= addr && addr <= m.live.highest || m.freed.lowest <= addr && addr <= m.freed.highest
}
