package memory

import (
	"bytes"
	"cmp"
	"slices"
	"unsafe"
)

// The host's own accesses pass no checker. What they leave in poison still shows.
const (
	// redZone is the poisoned room on each side of a host block.
	redZone = 64
	// maxPoisoned spares the untouched pages of a huge host block.
	maxPoisoned = 64 << 20
)

// Stray is a byte that the host wrote beside a host block or, if Offset lies within
// the block, after that was freed.
type Stray struct {
	Block  *Block
	Offset int
}

// Host makes a block of real memory at its real address, for host and shared
// allocations. It counts as initialised, and its first 64 MiB hold [Poison].
// The alignment is a power of two; less than 128 means 128.
func (s *Space) Host(size, align uint64, owner Owner) (*Block, error) {
	align = max(align, 128)
	if size > MaxSize || align > MaxSize {
		return nil, ErrExhausted
	}
	room := s.takeRoom(redZone + align + size + redZone)
	if room == nil {
		return nil, ErrExhausted
	}
	start := addressOf(room)
	skip := redZone + -(start+redZone)&(align-1)
	b := &Block{kind: Host, size: size, owner: owner, address: start + skip, room: room}
	b.host = room[skip : skip+size : skip+size+1] // spare capacity keeps an empty block's address
	b.territory = Range{start, start + uint64(len(room))}
	willWrite(b.roomAt(b.body()))
	for _, part := range [...]Range{b.zoneBefore(), b.body(), b.zoneAfter()} {
		b.poison(part)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.hosts++
	b.serial = s.hosts
	s.index.add(b)
	return b, nil
}

// takeRoom returns nil if the system has none.
func (s *Space) takeRoom(size uint64) []byte {
	switch {
	case s.Arena != nil:
		return s.Arena.take(size)
	case HostHasRoom(size):
		return make([]byte, size)
	}
	return nil
}

// dropRoom lets a forgotten block's memory go. Its owner may be remembered for longer.
func (s *Space) dropRoom(b *Block) {
	if s.Arena != nil && b.kind == Host {
		s.Arena.giveBack(b.room)
	}
	b.host, b.room = nil, nil
}

func addressOf(data []byte) uint64 {
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(data))))
}

// The addresses of a host block's poisoned parts.
func (b *Block) zoneBefore() Range { return Range{b.address - redZone, b.address} }
func (b *Block) body() Range       { return Range{b.address, b.address + min(b.size, maxPoisoned)} }
func (b *Block) zoneAfter() Range  { return Range{b.address + b.size, b.address + b.size + redZone} }

func (b *Block) roomAt(r Range) []byte {
	return b.room[r.Start-b.territory.Start : r.End-b.territory.Start]
}

func (b *Block) poison(r Range) { repeat(b.roomAt(r), []byte{Poison}, 0) }

// audit appends the first byte of a range that is no longer poison, and poisons it all
// again so that it is told once.
func (b *Block) audit(strays []Stray, r Range) []Stray {
	data := b.roomAt(r)
	if bytes.Count(data, []byte{Poison}) == len(data) {
		return strays
	}
	at := slices.IndexFunc(data, func(value byte) bool { return value != Poison })
	b.poison(r)
	return append(strays, Stray{b, int(r.Start-b.address) + at})
}

// poisonFreed poisons a block that is being freed, and returns the strays beside it.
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

// Audit looks for strays beside the live blocks, and in the freed ones that are still
// remembered. The others were looked at as they were forgotten.
func (s *Space) Audit() {
	var strays []Stray
	s.mu.RLock()
	for b := range s.index.all {
		if b.kind == Host && !b.Freed() {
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
	s.tell(strays)
}

func (s *Space) tell(strays []Stray) {
	for _, stray := range strays {
		if s.OnStray != nil {
			s.OnStray(stray)
		}
	}
}
