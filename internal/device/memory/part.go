package memory

import (
	"sync"

	"github.com/google/btree"
)

// Part is a piece of a block that the program's own allocator has handed out. Once a block has
// parts, the bytes between them belong to nobody.
type Part struct {
	View
	Owner Owner
	Freed bool
}

func (p Part) end() uint64 { return p.Offset + p.Size }

// parts are disjoint, and ordered by offset.
type parts struct {
	mu   sync.RWMutex
	tree partTree
}

// partTree is a B-tree. Go would compile all of a generic tree's methods again in each package that
// can reach its type from a Block.
type partTree interface {
	Min() (Part, bool)
	Ascend(visit btree.ItemIteratorG[Part])
	DescendLessOrEqual(pivot Part, visit btree.ItemIteratorG[Part])
	ReplaceOrInsert(p Part) (Part, bool)
	Delete(p Part) (Part, bool)
}

// near returns the last part that starts at an offset or before it, or else the first of all.
func (ps *parts) near(offset uint64) (found Part, ok bool) {
	ps.tree.DescendLessOrEqual(Part{View: View{Offset: offset}}, func(p Part) bool {
		found, ok = p, true
		return false
	})
	if ok {
		return found, true
	}
	return ps.tree.Min()
}

// PartNear returns the part that an address lies in, or else the one that it has most likely
// overrun. It reports false if the block has no parts.
func (b *Block) PartNear(address uint64) (Part, bool) {
	ps := b.parts.Load()
	if ps == nil || b.Freed() {
		return Part{}, false
	}
	ps.mu.RLock()
	defer ps.mu.RUnlock()
	return ps.near(max(address, b.address) - b.address)
}

// PutPart adds a part, which is not empty, in place of all that it overlaps. It returns those.
func PutPart(p Part) (replaced []Part) {
	const degree = 16
	b := p.Block
	if b.parts.Load() == nil {
		b.parts.CompareAndSwap(nil, &parts{tree: btree.NewG(degree, func(p, q Part) bool { return p.Offset < q.Offset })})
	}
	ps := b.parts.Load()
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.tree.DescendLessOrEqual(Part{View: View{Offset: p.end() - 1}}, func(other Part) bool {
		overlaps := other.end() > p.Offset
		if overlaps {
			replaced = append(replaced, other)
		}
		return overlaps
	})
	for _, other := range replaced {
		ps.tree.Delete(other)
	}
	ps.tree.ReplaceOrInsert(p)
	return replaced
}

// Uninitialize makes a view of a live device or host block as it was when that was made. In a
// device block, reports then name owner as the origin of its bytes.
func (v View) Uninitialize(owner Owner) {
	if v.Block.kind == Host {
		v.Block.unwrite(Range{v.Offset, v.Offset + v.Size})
		return
	}
	// With the same alignment, whole pages are shared and not copied.
	skip := v.Offset % PageSize
	v.copyFrom(View{Scratch(skip+v.Size, owner), skip, v.Size})
}
