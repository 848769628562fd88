package memory

import (
	"sync/atomic"

	"github.com/urmock/urmock/finding"
)

// Poison is the value of every fresh byte of device memory, and of host memory that must not
// be used.
const Poison = 0xCD

// Owner describes a block in reports. Its methods are called only when a report is written,
// which may be while a kernel runs or after the block was freed.
type Owner interface {
	// Name returns a name such as "usm#3". It holds no host address.
	Name() string
	// Notes say where the block was made and, if it was, freed.
	Notes() []finding.Note
}

// Label is an [Owner] that has only a name.
type Label string

// Name returns the label.
func (l Label) Name() string { return string(l) }

// Notes returns nothing.
func (Label) Notes() []finding.Note { return nil }

// Origin is where uninitialised bytes came from. Copies carry it along.
type Origin struct {
	Owner
	// Global marks bytes that have only been copied since they left a device block.
	Global bool
	// Computed marks the result of arithmetic on uninitialised bytes, as opposed to a copy.
	Computed bool
}

// Kind says what is behind a block's addresses.
type Kind uint8

// The kinds of block.
const (
	Device   Kind = iota // pages, made on demand
	Host                 // real memory
	Reserved             // whatever is mapped there
)

// Block is one allocation.
type Block struct {
	kind         Kind
	wrapped      bool
	address      uint64
	size         uint64
	addressRange Range // the addresses for which Space.Find returns this block
	owner        Owner
	freed        atomic.Bool

	host      []byte
	backing   []byte                    // host, with the red zones and padding around it
	serial    uint64                    // orders host blocks repeatably, which their addresses do not
	pages     atomic.Pointer[pageTable] // nil until touched, and once freed
	under     *underlay                 // nil unless the block is an overlay
	mappings  mappings
	unwritten unwritten
	parts     atomic.Pointer[parts] // nil unless an allocator has carved the block up
}

// Wrap makes a host block of the caller's bytes. It is in no [Space]: it is
// reached only through its views, and need not be freed.
func Wrap(data []byte, owner Owner) *Block {
	return &Block{kind: Host, wrapped: true, address: addressOf(data), size: uint64(len(data)), owner: owner, host: data}
}

// Scratch makes a device block that is in no [Space], has the address 0 and
// need not be freed. Its size is at most [MaxSize].
func Scratch(size uint64, owner Owner) *Block {
	return &Block{kind: Device, size: size, owner: owner}
}

// IsWrapped reports whether the block came from [Wrap] or [Space.Register], and so is the caller's memory.
func (b *Block) IsWrapped() bool { return b.wrapped }

// Kind returns what is behind the block's addresses.
func (b *Block) Kind() Kind { return b.kind }

// Address returns the address of the block's first byte.
func (b *Block) Address() uint64 { return b.address }

// Size returns the block's size in bytes.
func (b *Block) Size() uint64 { return b.size }

// Owner returns the owner that the block was made with.
func (b *Block) Owner() Owner { return b.owner }

// Freed reports whether the block has been freed.
func (b *Block) Freed() bool { return b.freed.Load() }

// Bytes returns the real memory of a host block, and nil for any other.
func (b *Block) Bytes() []byte { return b.host }

// View returns a view of the whole block.
func (b *Block) View() View { return View{Block: b, Size: b.size} }

// At returns a view of size bytes at an address, and whether they all lie in
// the block.
func (b *Block) At(address, size uint64) (View, bool) {
	return b.View().Sub(address-b.address, size)
}
