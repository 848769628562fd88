package debuginfo

import (
	"encoding/binary"
	"slices"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/memory"
)

// State says whether a byte has a value.
type State uint8

// The states.
const (
	Known State = iota
	Uninitialized
	OptimizedOut
)

// String returns what is shown in place of a value.
func (s State) String() string { return [...]string{"", "<uninitialised>", "<optimised out>"}[s] }

// Contents is some bytes, with the state of each.
type Contents struct {
	Bytes  []byte
	States []State
}

// ContentsOf returns the low bytes of a word, of which there are at most eight.
func ContentsOf(word, size uint64) Contents {
	return Contents{binary.LittleEndian.AppendUint64(nil, word)[:size], make([]State, size)}
}

// Slice returns those of size bytes from an offset that there are.
func (c Contents) Slice(offset, size uint64) Contents {
	start := min(offset, uint64(len(c.Bytes)))
	end := start + min(size, uint64(len(c.Bytes))-start)
	return Contents{c.Bytes[start:end:end], c.States[start:end:end]}
}

// Word returns the first eight bytes as a number, and the worst of their states.
func (c Contents) Word() (uint64, State) {
	var word [8]byte
	if copy(word[:], c.Bytes) == 0 {
		return 0, OptimizedOut
	}
	return binary.LittleEndian.Uint64(word[:]), slices.Max(c.Slice(0, 8).States)
}

// Equal reports whether the bytes and their states are the same.
func (c Contents) Equal(other Contents) bool {
	return slices.Equal(c.Bytes, other.Bytes) && slices.Equal(c.States, other.States)
}

// Location is where a value is: in memory, or else in its contents. Bytes that those lack have the
// state Missing.
type Location struct {
	InMemory bool
	Address  uint64
	Contents
	Missing State
}

// Memory is what one work-item sees.
type Memory interface {
	Read(address, size uint64) (Contents, error)
	// AddressOf returns 0 for a variable that the kernel never reaches.
	AddressOf(*ir.Storage) uint64
	CallStack() *CallStack
}

// maxHeld limits the size of a variable that is not in memory.
const maxHeld = 1 << 16

const tagSize = 8

// home is the mirror of a variable, or of a part of one. Its tag counts, from 1, which of its
// bindings was passed last, and the operand of that follows.
type home struct {
	mirror   *ir.Storage
	part     part
	bindings []binding
	// shared is set if all activations of a recursive function write to it.
	shared bool
}

// part is a range of a variable's bits. The zero part is the whole.
type part struct{ offset, size uint64 }

func newHome() *home {
	return &home{mirror: &ir.Storage{Space: check.Private, Size: tagSize, Param: -1, Owner: memory.Label("the debugger's notes"), Mirror: true}}
}

// note adds a binding whose operand, unless it is a constant or missing, is v.
func (h *home) note(b binding, v *spirv.Value) ir.Note {
	if v != nil && (v.Type.Size > maxHeld || v.Type.Scalars == 0 || v.Op == spirv.OpUndef) {
		v = nil
	}
	if v != nil {
		b.size, b.constant = uint64(v.Type.Size), Contents{}
		h.mirror.Size = max(h.mirror.Size, tagSize+b.size)
	}
	h.bindings = append(h.bindings, b)
	return ir.Note{Mirror: h.mirror, Tag: uint64(len(h.bindings)), Value: v}
}

// read returns the mirror's contents, or none if it cannot be read.
func (h *home) read(m Memory) Contents {
	address := m.AddressOf(h.mirror)
	if address == 0 {
		return Contents{}
	}
	held, _ := m.Read(address, h.mirror.Size)
	return held
}

// locate takes the mirror's contents, and reports false if no binding has been passed.
func (h *home) locate(held Contents, m Memory, t *Type) (_ Location, bound bool) {
	tag, state := held.Word()
	switch {
	case state != Known:
		return Location{}, false
	case tag == 0 || tag > uint64(len(h.bindings)):
		return Location{Missing: OptimizedOut}, true
	}
	b := &h.bindings[tag-1]
	if b.size == 0 {
		return b.evaluate(b.constant, m, t), true
	}
	return b.evaluate(held.Slice(tagSize, b.size), m, t), true
}

// Locate returns where a variable of a call is for one work-item.
func (m *Map) Locate(c *Call, v *Variable, mem Memory) Location {
	whole := Location{Missing: OptimizedOut}
	if v.IsStatic {
		if h := m.statics[v]; h != nil {
			if at, bound := h.locate(h.read(mem), mem, v.Type); bound {
				return at
			}
		}
		return whole
	}
	if len(c.homes[v]) > 0 && !c.Function.Optimized {
		whole.Missing = Uninitialized // Its declaration is yet to come.
	}
	var parts []*home
	for _, h := range c.homes[v] {
		if h.part != (part{}) {
			parts = append(parts, h)
		} else if at, bound := h.locate(c.mirror(h, mem), mem, v.Type); bound {
			whole = at
		}
	}
	if len(parts) == 0 || whole.InMemory || len(whole.Bytes) > 0 || v.Type.Size > maxHeld {
		return whole
	}
	whole.Contents = Contents{make([]byte, v.Type.Size), slices.Repeat([]State{OptimizedOut}, int(v.Type.Size))}
	for _, h := range parts {
		at, bound := h.locate(c.mirror(h, mem), mem, v.Type)
		if at.InMemory {
			at.Contents, _ = mem.Read(at.Address, min(h.part.size/8, maxHeld)) // What cannot be read stays unknown.
		}
		if to := whole.Slice(h.part.offset/8, (h.part.size+7)/8); bound && h.part.offset%8 == 0 {
			copy(to.Bytes, at.Bytes)
			copy(to.States, at.States)
		}
	}
	return whole
}

// Result returns what a call that has just ended returned, and whether that is known.
func (c *Call) Result(mem Memory) (Location, bool) {
	if c.result == nil || c.Function.Result.Size == 0 {
		return Location{}, false
	}
	return c.result.locate(c.result.read(mem), mem, c.Function.Result)
}
