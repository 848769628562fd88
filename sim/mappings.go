package sim

import (
	"cmp"
	"maps"
	"slices"

	"github.com/google/btree"

	"github.com/urmock/urmock/ur"
)

// area is a range of a buffer's bytes, or a region of an image's texels.
type area struct{ origin, size [3]int }

func areaOf(origin ur.RectOffset, region ur.RectRegion) area {
	return area{[3]int{origin.X, origin.Y, origin.Z}, [3]int{region.Width, region.Height, region.Depth}}
}

func (a area) overlaps(other area) bool {
	for axis, start := range a.origin {
		if start >= other.origin[axis]+other.size[axis] || other.origin[axis] >= start+a.size[axis] {
			return false
		}
	}
	return true
}

// mappable is embedded in a buffer, an image and an allocation.
type mappable struct {
	// mappings is nil until the first map.
	mappings *mappings
	// lent is used only by the command that is running.
	lent loans
}

// mappings are those of one object for which no unmap has been enqueued. They are
// guarded by Machine.mu.
type mappings struct {
	count int
	// at has those of each host address, oldest first.
	at map[uint64][]*mapping
	// writable has those that the host may write, ordered by where they start on the first axis.
	// None is wider than widest. Added counts all that there have been, to order those that tie.
	writable mappingTree
	widest   int
	added    int
}

// mappingTree is a B-tree. Go would compile all of a generic tree's methods again in each package that
// can reach its type from a Machine, and so in every user's test.
type mappingTree interface {
	Len() int
	AscendRange(from, to *mapping, visit btree.ItemIteratorG[*mapping])
	ReplaceOrInsert(p *mapping) (*mapping, bool)
	Delete(p *mapping) (*mapping, bool)
}

func startsBefore(p, q *mapping) bool {
	return cmp.Or(cmp.Compare(p.area.origin[0], q.area.origin[0]), cmp.Compare(p.serial, q.serial)) < 0
}

func (m *Machine) addMapping(b *mappable, p *mapping) {
	const degree = 8
	m.mu.Lock()
	defer m.mu.Unlock()
	if b.mappings == nil {
		b.mappings = &mappings{at: map[uint64][]*mapping{}, writable: btree.NewG(degree, startsBefore)}
	}
	all := b.mappings
	all.count++
	all.added++
	p.serial = all.added
	all.at[p.host.Address()] = append(all.at[p.host.Address()], p)
	if p.writable() {
		if all.writable.Len() == 0 {
			all.widest = 0
		}
		all.widest = max(all.widest, p.area.size[0])
		all.writable.ReplaceOrInsert(p)
	}
}

// takeMapping removes the oldest mapping at a pointer and returns it, or nil.
func (m *Machine) takeMapping(b *mappable, ptr ur.Ptr) *mapping {
	m.mu.Lock()
	defer m.mu.Unlock()
	all := b.mappings
	if all == nil || len(all.at[ptr.Addr()]) == 0 {
		return nil
	}
	there := all.at[ptr.Addr()]
	all.count--
	all.at[ptr.Addr()] = there[1:]
	if len(there) == 1 {
		delete(all.at, ptr.Addr())
	}
	all.writable.Delete(there[0])
	return there[0]
}

func (b *mappable) discardMappings() {
	if b.mappings == nil {
		return
	}
	left := slices.Concat(slices.Collect(maps.Values(b.mappings.at))...)
	slices.SortFunc(left, func(p, q *mapping) int { return cmp.Compare(p.serial, q.serial) })
	for _, p := range left {
		p.discard()
	}
}

// MemGetMappingCountExt implements [ur.ExtensionAPI].
func (m *Machine) MemGetMappingCountExt(h ur.Mem) (uint32, error) {
	b, err := m.mem(ur.FunctionMemGetMappingCountExt, h)
	if err != nil {
		return 0, err
	}
	return uint32(m.countMappings(&b.mappable)), nil
}

func (m *Machine) countMappings(b *mappable) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	if b.mappings == nil {
		return 0
	}
	return b.mappings.count
}

// MemIsMappedForWritingExt implements [ur.ExtensionAPI].
func (m *Machine) MemIsMappedForWritingExt(h ur.Mem, origin ur.RectOffset, region ur.RectRegion) (isMapped bool, err error) {
	b, err := m.mem(ur.FunctionMemIsMappedForWritingExt, h)
	if err != nil {
		return false, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if b.mappings == nil {
		return false, nil
	}
	startingAt := func(x int) *mapping { return &mapping{area: area{origin: [3]int{x}}} }
	asked := areaOf(origin, region)
	b.mappings.writable.AscendRange(startingAt(origin.X-b.mappings.widest), startingAt(origin.X+region.Width), func(p *mapping) bool {
		isMapped = asked.overlaps(p.area)
		return !isMapped
	})
	return isMapped, nil
}
