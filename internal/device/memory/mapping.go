package memory

import (
	"errors"
	"slices"
	"sort"
	"sync"
)

// ErrMapped means that part of a range is mapped already.
var ErrMapped = errors.New("memory is already mapped there")

// Access is what a mapping allows.
type Access uint8

// The kinds of access.
const (
	NoAccess Access = iota
	ReadOnly
	ReadWrite
)

// Mapping puts part of a device or host block at an offset of a reserved range.
type Mapping struct {
	Offset uint64
	Target View
	Access Access
}

func (m Mapping) end() uint64 { return m.Offset + m.Target.Size }

// clip returns the part of m between two offsets.
func (m Mapping) clip(start, end uint64) Mapping {
	start, end = max(start, m.Offset), min(end, m.end())
	m.Target, _ = m.Target.Sub(start-m.Offset, end-start)
	m.Offset = start
	return m
}

type mappings struct {
	mu   sync.Mutex
	list []Mapping // disjoint, by offset
}

// after returns the index of the first mapping that ends after an offset.
func (ms *mappings) after(offset uint64) int {
	return sort.Search(len(ms.list), func(i int) bool { return ms.list[i].end() > offset })
}

// cut makes sure that no mapping spans an offset, and returns the index of the
// first one past it.
func (ms *mappings) cut(offset uint64) int {
	i := ms.after(offset)
	if i == len(ms.list) || ms.list[i].Offset >= offset {
		return i
	}
	m := ms.list[i]
	ms.list = slices.Replace(ms.list, i, i+1, m.clip(m.Offset, offset), m.clip(offset, m.end()))
	return i + 1
}

// Map adds a mapping, which lies within the reserved range b. It fails with
// [ErrMapped] if it overlaps another.
func (b *Block) Map(m Mapping) error {
	ms := &b.mappings
	ms.mu.Lock()
	defer ms.mu.Unlock()
	i := ms.after(m.Offset)
	if i < len(ms.list) && ms.list[i].Offset < m.end() {
		return ErrMapped
	}
	ms.list = slices.Insert(ms.list, i, m)
	return nil
}

// Unmap removes whatever is mapped in a view of a reserved range.
func (v View) Unmap() {
	ms := &v.Block.mappings
	ms.mu.Lock()
	defer ms.mu.Unlock()
	first, end := ms.cut(v.Offset), ms.cut(v.Offset+v.Size)
	if first == 0 { // Unmapping a range piece by piece must not shift the rest each time.
		clear(ms.list[:end])
		ms.list = ms.list[end:]
	} else {
		ms.list = slices.Delete(ms.list, first, end)
	}
}

// Protect sets the access to whatever is mapped in a view of a reserved range.
func (v View) Protect(access Access) {
	ms := &v.Block.mappings
	ms.mu.Lock()
	defer ms.mu.Unlock()
	for i, end := ms.cut(v.Offset), ms.cut(v.Offset+v.Size); i < end; i++ {
		ms.list[i].Access = access
	}
}

// Mappings returns what is mapped in a view of a reserved range, in order and
// clipped to the view.
func (v View) Mappings() []Mapping {
	ms := &v.Block.mappings
	ms.mu.Lock()
	defer ms.mu.Unlock()
	var found []Mapping
	for _, m := range ms.list[ms.after(v.Offset):] {
		if m.Offset >= v.Offset+v.Size {
			break
		}
		found = append(found, m.clip(v.Offset, v.Offset+v.Size))
	}
	return found
}

func (v View) checkMappings(write bool) error {
	var mapped uint64
	for _, m := range v.Mappings() {
		switch {
		case m.Target.Block.Freed():
			return ErrFreed
		case m.Access == NoAccess:
			return ErrNoAccess
		case m.Access == ReadOnly && write:
			return ErrReadOnly
		}
		mapped += m.Target.Size
	}
	if mapped < v.Size {
		return ErrUnmapped
	}
	return nil
}
