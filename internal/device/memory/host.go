package memory

import (
	"bytes"
	"cmp"
	"slices"
	"unsafe"
)

// The host's own accesses are not checked. But memory that it must not write is filled with
// [Poison], so a bad write can be found afterwards.
const (
	// redZone is the number of poisoned bytes on each side of a host block.
	redZone = 64
	// maxPoisoned limits how much of a host block is poisoned, so that the pages of a huge one
	// stay untouched.
	maxPoisoned = 64 << 20
)

// Stray is a bad write by the host: to a red zone or, if Offset lies within the block, to the
// block after it was freed.
type Stray struct {
	Block  *Block
	Offset int
}

// Host makes a block of real memory at its real address, for host and shared allocations. Its
// first 64 MiB hold [Unwritten] and are uninitialised. The alignment is a power of two; less
// than 128 means 128.
func (s *Space) Host(size, align uint64, owner Owner) (*Block, error) {
	return s.host(size, align, owner, (*Block).uninitialize)
}

// Staging is [Space.Host] for the host's copy of device memory. It counts as initialised, and
// its first 64 MiB hold [Poison].
func (s *Space) Staging(size uint64, owner Owner) (*Block, error) {
	return s.host(size, 0, owner, func(b *Block) { b.poison(b.body()) })
}

func (s *Space) host(size, align uint64, owner Owner, fill func(*Block)) (*Block, error) {
	align = max(align, 128)
	if size > MaxSize || align > MaxSize {
		return nil, ErrExhausted
	}
	backing := s.allocate(redZone + align + size + redZone)
	if backing == nil {
		return nil, ErrExhausted
	}
	start := addressOf(backing)
	skip := redZone + -(start+redZone)&(align-1)
	b := &Block{kind: Host, size: size, owner: owner, address: start + skip, backing: backing}
	b.host = backing[skip : skip+size : skip+size+1] // spare capacity keeps an empty block's address
	b.addressRange = Range{start, start + uint64(len(backing))}
	willWrite(b.backingAt(b.body()))
	b.poison(b.zoneBefore())
	fill(b)
	b.poison(b.zoneAfter())

	s.mu.Lock()
	defer s.mu.Unlock()
	s.hosts++
	b.serial = s.hosts
	s.index.add(b)
	return b, nil
}

// allocate returns size bytes of host memory, or nil if the system has none left.
func (s *Space) allocate(size uint64) []byte {
	switch {
	case s.Arena != nil:
		return s.Arena.take(size)
	case HostHasRoom(size):
		return make([]byte, size)
	}
	return nil
}

// releaseBacking frees a forgotten block's memory. The block's owner may be remembered for
// longer.
func (s *Space) releaseBacking(b *Block) {
	if s.Arena != nil && b.kind == Host {
		s.Arena.giveBack(b.backing)
	}
	b.host, b.backing = nil, nil
}

func addressOf(data []byte) uint64 {
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(data))))
}

// These return the addresses of a host block's poisoned parts.
func (b *Block) zoneBefore() Range { return Range{b.address - redZone, b.address} }
func (b *Block) body() Range       { return Range{b.address, b.address + min(b.size, maxPoisoned)} }
func (b *Block) zoneAfter() Range  { return Range{b.address + b.size, b.address + b.size + redZone} }

func (b *Block) backingAt(r Range) []byte {
	return b.backing[r.Start-b.addressRange.Start : r.End-b.addressRange.Start]
}

func (b *Block) poison(r Range) { repeat(b.backingAt(r), []byte{Poison}, 0) }

// audit appends the first byte of a range that is no longer poison. It then poisons the range
// again, so that the write is reported only once.
func (b *Block) audit(strays []Stray, r Range) []Stray {
	data := b.backingAt(r)
	if bytes.Count(data, []byte{Poison}) == len(data) {
		return strays
	}
	at := slices.IndexFunc(data, func(value byte) bool { return value != Poison })
	b.poison(r)
	return append(strays, Stray{b, int(r.Start-b.address) + at})
}

// poisonFreed poisons a block that is being freed, and returns any writes to its red zones.
func (b *Block) poisonFreed() []Stray {
	if b.kind != Host {
		return nil
	}
	b.poison(b.body())
	return b.auditZones(nil)
}

func (b *Block) auditZones(strays []Stray) []Stray {
	return b.audit(b.audit(strays, b.zoneBefore()), b.zoneAfter())
}

func (b *Block) auditFreed(strays []Stray) []Stray {
	if b.kind != Host {
		return strays
	}
	return b.audit(strays, b.body())
}

// Audit looks for stray writes in the red zones of live blocks, and in the freed blocks that
// are still remembered. The other freed blocks were checked when they were forgotten.
func (s *Space) Audit() {
	var strays []Stray
	s.mu.RLock()
	for b := range s.index.all {
		if b.kind == Host && !b.wrapped && !b.Freed() {
			strays = b.auditZones(strays)
		}
	}
	slices.SortFunc(strays, func(a, b Stray) int {
		return cmp.Or(cmp.Compare(a.Block.serial, b.Block.serial), cmp.Compare(a.Offset, b.Offset))
	})
	for _, b := range s.freed {
		strays = b.auditFreed(strays)
	}
	s.mu.RUnlock()
	s.reportStrays(strays)
}

func (s *Space) reportStrays(strays []Stray) {
	for _, stray := range strays {
		if s.OnStray != nil {
			s.OnStray(stray)
		}
	}
}
