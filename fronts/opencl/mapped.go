package opencl

import (
	"slices"
	"sync"

	"github.com/google/btree"

	"github.com/urmock/urmock/ur"
)

// mapping is a part of a memory object that the host has been given.
type mapping struct {
	ptr ur.Ptr
	part
}

func (p mapping) address() uintptr { return uintptr(p.ptr.Addr()) }

// part is a range of a buffer or a region of an image, and what the host may do with it.
type part struct {
	origin, region triple
	access         ur.MapFlags
}

func (p part) isWritten() bool          { return p.access != ur.MapFlagRead }
func (p part) precedes(other part) bool { return slices.Compare(p.origin[:], other.origin[:]) < 0 }

func (p part) meets(other part) bool {
	for axis, start := range p.origin {
		if start >= other.origin[axis]+other.region[axis] || other.origin[axis] >= start+p.region[axis] {
			return false
		}
	}
	return true
}

// mappings is all of one object's. The zero value is empty, and safe for concurrent use.
type mappings struct {
	mu    sync.Mutex
	count int
	// at has those of each address, oldest first.
	at map[uintptr][]mapping
	// written has the parts that are written, which never meet. None is wider than widest.
	written *btree.BTreeG[part]
	widest  int
}

func (m *mappings) len() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.count
}

func (m *mappings) add(p mapping) uintptr {
	const degree = 8
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.at == nil {
		m.at, m.written = map[uintptr][]mapping{}, btree.NewG(degree, part.precedes)
	}
	m.count++
	m.at[p.address()] = append(m.at[p.address()], p)
	if p.isWritten() {
		m.widest = max(when(m.written.Len() > 0, m.widest), p.region[0])
		m.written.ReplaceOrInsert(p.part)
	}
	return p.address()
}

func (m *mappings) take(address uintptr) (mapping, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	there := m.at[address]
	if len(there) == 0 {
		return mapping{}, false
	}
	m.count--
	m.at[address] = there[1:]
	if len(there) == 1 {
		delete(m.at, address)
	}
	if there[0].isWritten() {
		m.written.Delete(there[0].part)
	}
	return there[0], true
}

// clash reports whether a part is written, and meets another that is.
func (m *mappings) clash(p part) (found bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if p.isWritten() && m.written != nil {
		from, to := part{origin: triple{p.origin[0] - m.widest}}, part{origin: triple{p.origin[0] + p.region[0]}}
		m.written.AscendRange(from, to, func(other part) bool {
			found = p.meets(other)
			return !found
		})
	}
	return found
}
