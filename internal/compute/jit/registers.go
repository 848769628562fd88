package jit

import (
	"math"
	"slices"
)

// The mask registers below firstMask are reserved. k1 holds the active lanes of the chunk, and
// k2 the upper eight of them.
const (
	activeMask, upperMask, firstMask = 1, 2, 3
	maskRegisters, vectorRegisters   = 8, 32
)

// bank is the vector registers or the mask registers.
type bank struct {
	holds       []id // by register
	first       int
	load, store opcode
}

// location says where a node's result is at the present point of the code.
type location struct {
	register uint8
	loaded   bool
	pinned   bool    // it keeps its register throughout the loop
	home     operand // where it is in memory, if anywhere
	uses     []int32 // the positions of the instructions that have yet to read it
}

// allocator assigns registers as the instructions are encoded. When it runs out, it evicts the
// value whose next use is furthest away.
type allocator struct {
	*assembler
	nodes          []node
	locations      []location
	vectors, masks bank
	busy           [4]id // the operands of the present instruction
	freeSpills     []operand
	lastRead       []operand // the spills that the present instruction reads for the last time
	spilled        int32     // how many vectors the spill area must hold
}

func newAllocator(a *assembler, nodes []node, order []id) *allocator {
	r := &allocator{
		assembler: a, nodes: nodes, locations: make([]location, len(nodes)),
		vectors: bank{make([]id, vectorRegisters), 0, vmovdqu64, vmovdqu64To},
		masks:   bank{make([]id, maskRegisters), firstMask, kmovw, kmovwTo},
	}
	for position, n := range order {
		for _, operand := range nodes[n].operands() {
			if l := &r.locations[operand]; operand != 0 {
				l.uses, l.home = append(l.uses, int32(position)), nodes[operand].memory
			}
		}
	}
	return r
}

func (r *allocator) bankOf(n id) *bank {
	if r.nodes[n].op.is(toMask) {
		return &r.masks
	}
	return &r.vectors
}

// assign gives a node a register, without loading it.
func (r *allocator) assign(n id) uint8 {
	b, chosen, furthest := r.bankOf(n), 0, int32(-1)
	for register := b.first; register < len(b.holds) && furthest < math.MaxInt32; register++ {
		switch held := b.holds[register]; {
		case held == 0:
			chosen, furthest = register, math.MaxInt32
		case r.locations[held].pinned || slices.Contains(r.busy[:], held):
		case r.locations[held].uses[0] > furthest:
			chosen, furthest = register, r.locations[held].uses[0]
		}
	}
	if held := b.holds[chosen]; held != 0 {
		r.evict(held)
	}
	r.occupy(n, uint8(chosen))
	return uint8(chosen)
}

func (r *allocator) occupy(n id, register uint8) {
	r.bankOf(n).holds[register] = n
	r.locations[n].register, r.locations[n].loaded = register, true
}

func (r *allocator) vacate(n id) {
	if l := &r.locations[n]; l.loaded {
		r.bankOf(n).holds[l.register], l.loaded = 0, false
	}
}

// evict frees a node's register, after saving its value unless that is in memory already.
func (r *allocator) evict(n id) {
	if l := &r.locations[n]; l.home.base == inRegister {
		if last := len(r.freeSpills) - 1; last >= 0 {
			l.home, r.freeSpills = r.freeSpills[last], r.freeSpills[:last]
		} else {
			l.home = operand{spills, r.spilled * vectorBytes}
			r.spilled++
		}
		r.encode(r.bankOf(n).store, fields{reg: l.register, rm: l.home})
	}
	r.vacate(n)
}

// evictUnpinned leaves only the pinned values in registers.
func (r *allocator) evictUnpinned() {
	for _, b := range [...]*bank{&r.vectors, &r.masks} {
		for _, held := range b.holds {
			if held != 0 && !r.locations[held].pinned {
				r.evict(held)
			}
		}
	}
}

// load returns the register of an operand, which it loads if necessary.
func (r *allocator) load(n id) uint8 {
	l := &r.locations[n]
	if n != 0 && !l.loaded {
		r.encode(r.bankOf(n).load, fields{reg: r.assign(n), rm: l.home})
	}
	return l.register
}

func (r *allocator) find(n id) operand {
	if l := &r.locations[n]; !l.loaded {
		return l.home
	}
	return direct(r.locations[n].register)
}

// release counts a use of each operand of the present instruction, and frees those that are dead.
func (r *allocator) release() {
	r.freeSpills, r.lastRead = append(r.freeSpills, r.lastRead...), r.lastRead[:0]
	for _, n := range r.busy {
		l := &r.locations[n]
		if n == 0 || l.pinned {
			continue
		}
		l.uses = l.uses[1:]
		if len(l.uses) > 0 {
			continue
		}
		r.vacate(n)
		// The next chunk needs a uniform value again.
		if l.home.base == spills && r.nodes[n].varying {
			r.lastRead = append(r.lastRead, l.home)
		}
	}
	r.busy = [4]id{}
}

// compute encodes a node that has a result.
func (r *allocator) compute(number id) {
	n := &r.nodes[number]
	r.busy = n.operands()
	f := fields{vvvv: r.load(n.left), mask: r.load(n.mask), imm: n.imm, rounding: n.rounding}
	if n.op.is(onMasks|reversed) || n.rounding != 0 {
		r.load(n.right)
	}
	f.rm = r.find(n.right)
	switch tied := &r.locations[n.tied]; {
	case n.tied == 0:
		r.release()
		f.reg = r.assign(number)
	case tied.loaded && !tied.pinned && len(tied.uses) == 1:
		f.reg = tied.register
		r.release()
		r.occupy(number, f.reg)
	default:
		f.reg = r.assign(number)
		r.encode(vmovdqu64, fields{reg: f.reg, rm: r.find(n.tied)})
		r.release()
	}
	if n.op.is(reversed) {
		f.reg, f.rm = uint8(f.rm.at), direct(f.reg)
	}
	r.encode(n.op, f)
}

// consume returns the register that holds the one operand of a node without a result.
func (r *allocator) consume(n *node) uint8 {
	r.busy = n.operands()
	defer r.release()
	return r.load(n.right)
}
