package jit

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/pattern"
)

// Access is a load or a store by a single lane, of a word of 1, 2, 4 or 8 bytes. Its address is
// Base + Displacement + (Index^Flip)*Scale.
type Access struct {
	Stores      bool
	Size, Align uint64
	// Root is the pointer that the address was derived from. It is nil if that cannot change while
	// the window is open.
	Root                      *alu.Slot
	Base, Index, Value        alu.Slot
	Displacement, Flip, Scale uint64
	// Window is the index of its window among those of the [Frame].
	Window int
}

// These are the general registers that an access is free to use.
const rax, rdx, r11, r12 = 0, 2, 11, 12

// These are instructions on general registers. Their destination is the reg field.
const addTo, subtractFrom, xorWith, compareWith, testWith, moveTo = 0x03, 0x2B, 0x33, 0x3B, 0x85, 0x8B

var (
	shrx = opcode{xF2, x0F38, 0xF7, onMasks | short | w1}
	shlx = opcode{x66, x0F38, 0xF7, onMasks | short | w1}
	andn = opcode{noPrefix, x0F38, 0xF2, onMasks | short | w1}
)

// These move a word of each size between RDX and [RAX]. A load clears the rest of the register.
var (
	loads  = [...][]byte{1: {0x0F, 0xB6, 0x10}, 2: {0x0F, 0xB7, 0x10}, 4: {0x8B, 0x10}, 8: {0x48, 0x8B, 0x10}}
	stores = [...][]byte{1: {0x88, 0x10}, 2: {0x66, 0x89, 0x10}, 4: {0x89, 0x10}, 8: {0x48, 0x89, 0x10}}
)

// accessor encodes one access.
type accessor struct {
	*assembler
	*Access
	refuse label
}

// AddAccess compiles the segment for a step that is an access. If the word is not in its window,
// the segment does nothing and returns the step. Otherwise it goes on to the next step's segment.
func (c *Code) AddAccess(access *Access, step int) Routine {
	a := accessor{assembler: &c.assembler, Access: access}
	start := Routine(len(a.text))
	a.bind(c.segmentAt(step))
	a.locate()
	a.track()
	a.general(rax, a.field(unsafe.Offsetof(pattern.Window{}.Data)), addTo)
	if a.Stores {
		a.general(rdx, place(a.Value, 0), moveTo)
		a.bytes(stores[a.Size]...)
	} else {
		a.bytes(loads[a.Size]...)
		a.general(rdx, place(a.Value, 0), 0x89) // mov [value], rdx
	}
	a.jump(c.segmentAt(step + 1))
	a.bind(&a.refuse)
	a.returnStep(step)
	return start
}

func (a *accessor) field(offset uintptr) operand {
	return operand{windows, int32(uintptr(a.Window)*unsafe.Sizeof(pattern.Window{}) + offset)}
}

// apply combines RAX with a constant, unless that is the operation's identity.
func (a *accessor) apply(constant, identity uint64, code ...byte) {
	if constant != identity {
		a.bytes(0x48, 0xBA) // mov rdx, constant
		a.text = binary.LittleEndian.AppendUint64(a.text, constant)
		a.general(rax, direct(rdx), code...)
	}
}

// locate leaves the word's offset in RAX, if it is aligned and in the window.
func (a *accessor) locate() {
	var w pattern.Window
	if a.Root != nil {
		a.general(rax, place(*a.Root, 0), moveTo)
		a.general(rax, a.field(unsafe.Offsetof(w.Object)), subtractFrom)
		a.general(rax, a.field(unsafe.Offsetof(w.ObjectSize)), compareWith)
		a.jumpIf(ifAbove, &a.refuse)
	}
	a.general(rax, place(a.Index, 0), moveTo)
	a.apply(a.Flip, 0, xorWith)
	a.apply(a.Scale, 1, 0x0F, 0xAF) // imul
	a.apply(a.Displacement, 0, addTo)
	a.general(rax, place(a.Base, 0), addTo)
	a.general(rax, a.field(unsafe.Offsetof(w.Start)), subtractFrom)
	a.general(rax, a.field(unsafe.Offsetof(w.Count)), compareWith)
	a.jumpIf(ifNotBelow, &a.refuse)
	a.general(rax, a.field(unsafe.Offsetof(w.Offset)), addTo)
	a.withWord(uint32(max(a.Size, a.Align)-1), 0xA9) // test eax, mask
	a.jumpIf(ifNotZero, &a.refuse)
}

// track adds the word at the offset in RAX to the window's set, if that has one.
func (a *accessor) track() {
	var w pattern.Window
	var done label
	a.general(r11, a.field(unsafe.Offsetof(w.Leaves)), moveTo)
	a.general(r11, direct(r11), testWith)
	a.jumpIf(ifZero, &done)
	a.general(rdx, a.field(unsafe.Offsetof(w.Grain)), moveTo)
	a.encode(shrx, fields{reg: rdx, rm: direct(rax), vvvv: rdx})
	a.general(r12, direct(rdx), moveTo)
	a.bytes(0x49, 0xC1, 0xEC, byte(bits.TrailingZeros(pattern.LeafBits))) // shr r12, n
	a.bytes(0x4F, 0x8B, 0x1C, 0xE3)                                       // mov r11, [r11+8*r12]
	a.general(r11, direct(r11), testWith)
	a.jumpIf(ifZero, &a.refuse)
	a.encode(shlx, fields{reg: r12, rm: a.field(unsafe.Offsetof(w.Bits)), vvvv: rdx})
	a.withWord(pattern.LeafBits-1, 0x81, 0xE2) // and edx, mask
	a.bytes(0xC1, 0xEA, 0x06)                  // shr edx, 6
	a.bytes(0x4D, 0x8D, 0x1C, 0xD3)            // lea r11, [r11+8*rdx]
	a.bytes(0x49, 0x8B, 0x13)                  // mov rdx, [r11]
	// Storing only new bits keeps the accesses of a loop from waiting for each other.
	a.encode(andn, fields{reg: rdx, vvvv: rdx, rm: direct(r12)})
	a.jumpIf(ifZero, &done)
	a.bytes(0x4D, 0x09, 0x23) // or [r11], r12
	a.bind(&done)
}
