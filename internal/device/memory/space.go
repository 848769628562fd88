// Package memory is the simulated machine's memory: an address [Space], the
// [Block] values in it, and the [View] through which their bytes are reached.
//
// Making, freeing, mapping and finding blocks is safe for concurrent use. The
// bytes are not: only one command may touch them at a time.
package memory

import (
	"errors"
	"sync"
)

// MaxSize is the size of the largest block or reserved range.
const MaxSize = 1 << 44

// ErrExhausted means that a block is larger than [MaxSize], or that no
// addresses are left.
var ErrExhausted = errors.New("out of address space")

const (
	// No host can map an address between deviceStart and deviceEnd. The range is handed out in
	// slots and never reused. A block starts in the middle of its first slot, so an
	// out-of-bounds index lands in no other block.
	deviceStart = 0x00D0 << 48
	deviceEnd   = 0x7000 << 48
	slotSize    = 1 << 34

	// The most recently freed blocks keep their details, within these limits.
	maxRemembered      = 1024
	maxRememberedBytes = 32 << 20
)

// Space is an address space. The zero value is empty and ready to use.
type Space struct {
	// OnStray, if set, is called for each stray write by the host.
	OnStray func(Stray)
	// Arena, if set, supplies the memory of host blocks in place of Go's heap.
	Arena *Arena

	mu    sync.RWMutex
	slots uint64 // device slots handed out so far
	hosts uint64 // host blocks made so far
	// devices has the blocks at device addresses, and index those of the host.
	devices slotTable
	index   index

	freed      []*Block // oldest first
	freedBytes uint64   // host memory that the blocks in freed hold on to

	// watch is nil unless the space is from [Space.Watched], and hostPages unless from a [Restorer].
	watch     *watch
	hostPages map[uint64]bool
}

// Device makes a block at an address that the host cannot touch, aligned to
// 8 GiB. It costs only the pages that are written. Fresh bytes read as [Poison]
// and are uninitialised.
func (s *Space) Device(size uint64, owner Owner) (*Block, error) {
	return s.place(&Block{kind: Device, size: size, owner: owner})
}

// Reserve makes a range of device addresses with nothing behind them until
// [Block.Map] is called.
func (s *Space) Reserve(size uint64, owner Owner) (*Block, error) {
	return s.place(&Block{kind: Reserved, size: size, owner: owner})
}

func (s *Space) place(b *Block) (*Block, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	start, slots := deviceStart+s.slots*slotSize, slotsFor(b.size)
	if b.size > MaxSize || start+slots*slotSize > deviceEnd {
		return nil, ErrExhausted
	}
	s.slots += slots
	b.address = start + slotSize/2
	b.addressRange = Range{start, start + slots*slotSize}
	s.devices.add(b)
	return b, nil
}

// slotsFor returns how many slots a device block takes.
func slotsFor(size uint64) uint64 { return 1 + (size+slotSize/2)/slotSize }

// Free ends a block's life and drops its pages. Freeing it again does nothing.
func (s *Space) Free(b *Block) { s.FreeAfter(b, func() {}) }

// FreeAfter is Free, but calls unwatch once [Block.Freed] is true and before the block's bytes
// are poisoned. So a thread that is about to watch the bytes either sees that the block is freed,
// or has begun to watch them in time for unwatch to stop it.
func (s *Space) FreeAfter(b *Block, unwatch func()) {
	if b.freed.Swap(true) {
		return
	}
	unwatch()
	b.Discard()
	if b.addressRange == (Range{}) {
		b.host = nil
		return
	}
	strays := b.poisonFreed()
	s.mu.Lock()
	s.freed = append(s.freed, b)
	s.freedBytes += uint64(len(b.backing))
	for len(s.freed) > maxRemembered || s.freedBytes > maxRememberedBytes && len(s.freed) > 1 {
		oldest := s.freed[0]
		s.freed[0], s.freed = nil, s.freed[1:]
		s.freedBytes -= uint64(len(oldest.backing))
		if oldest.kind == Host {
			s.index.remove(oldest)
		} else {
			s.devices.remove(oldest)
		}
		strays = oldest.auditFreed(strays)
		s.releaseBacking(oldest)
	}
	s.mu.Unlock()
	s.reportStrays(strays)
}

// Find returns the block, live or freed, that an address lies in or near, and nil if there is
// none. [Block.At] tells whether the address is inside.
//
// For a device block that was freed long ago, it returns a freed placeholder with no size and
// a nil [Block.Owner]. A host block that was freed long ago is forgotten, because the host may
// have reused its address.
func (s *Space) Find(address uint64) *Block {
	if s.watch != nil {
		return s.watch.find(address)
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if address-deviceStart >= s.slots*slotSize {
		return s.index.find(address)
	}
	if b := s.devices.find(address); b != nil {
		return b
	}
	forgotten := &Block{kind: Device, address: address}
	forgotten.freed.Store(true)
	return forgotten
}

// IsDeviceAddress reports whether an address lies in the range that device
// blocks are placed in, so that the host must not touch it.
func IsDeviceAddress(address uint64) bool {
	return deviceStart <= address && address < deviceEnd
}
