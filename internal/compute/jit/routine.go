package jit

import (
	"cmp"
	"slices"
)

// routine encodes one routine. What is uniform is computed first, then a loop does the rest
// chunk by chunk, and the uniform results are stored last.
//
// Besides the bases, the code has these general registers:
//
//	RAX  a temporary
//	RCX  the index of the chunk, and R8 the index at which to stop
//	RDX  Frame.Active, R10 Frame.Left and R11 Frame.Taken
//	R13  the address of the status
type routine struct {
	*allocator
	lone                                    bool
	refuseChunk, refuseAll, nextChunk, exit label
}

// schedule returns the nodes that are needed, divided by when they are executed.
func (g *graph) schedule() (before, loop, after []id) {
	needed := make([]bool, len(g.nodes))
	for i := len(g.nodes) - 1; i > 0; i-- {
		if n := &g.nodes[i]; needed[i] || n.role > resident {
			needed[i] = true
			for _, operand := range n.operands() {
				needed[operand] = true
			}
		}
	}
	for i := id(1); int(i) < len(g.nodes); i++ {
		switch n := &g.nodes[i]; {
		case !needed[i] || n.role == resident:
		case n.varying:
			loop = append(loop, i)
		case n.role == stored:
			after = append(after, i)
		default:
			before = append(before, i)
		}
	}
	return before, loop, after
}

// assemble appends the graph's code, and returns how many vectors it spills.
func (g *graph) assemble(a *assembler) int {
	before, loop, after := g.schedule()
	r := routine{allocator: newAllocator(a, g.nodes, slices.Concat(before, loop, after))}
	r.emit(before)
	if len(loop) > 0 {
		r.loop(loop)
	}
	if len(after) > 0 {
		r.bytes(0x41, 0x80, 0x7D, 0x00, byte(Done)) // cmp byte [r13], Done
		r.jumpIf(ifNotZero, &r.exit)
		r.emit(after)
	}
	r.bind(&r.exit)
	r.bytes(0xC5, 0xF8, 0x77, 0xC3) // vzeroupper; ret
	if len(r.refuseChunk.jumps) > 0 {
		r.bind(&r.refuseChunk)
		r.encode(kmovwOut, fields{rm: direct(activeMask)})
		r.bytes(0x66, 0x41, 0x09, 0x04, 0x4A) // or [r10+2*rcx], ax
		r.report(Partly)
		r.jump(&r.nextChunk)
	}
	if len(r.refuseAll.jumps) > 0 {
		r.bind(&r.refuseAll)
		r.report(Refused)
		r.jump(&r.exit)
	}
	return int(r.spilled)
}

func (r *routine) report(s Status) { r.bytes(0x41, 0xC6, 0x45, 0x00, byte(s)) } // mov byte [r13], s

func (r *routine) loop(body []id) {
	r.pin(body)
	var top label
	r.bind(&top)
	r.bytes(0x0F, 0xB7, 0x04, 0x4A) // movzx eax, word [rdx+2*rcx]
	r.bytes(0x85, 0xC0)             // test eax, eax
	r.jumpIf(ifZero, &r.nextChunk)
	r.encode(kmovwIn, fields{reg: activeMask})
	r.encode(kshiftrw, fields{reg: upperMask, rm: direct(activeMask), imm: 8})
	r.emit(body)
	r.evictUnpinned() // Only uniform values are left, and they are in memory, so this adds no code.
	r.bind(&r.nextChunk)
	r.bytes(0x48, 0x83, 0xEE, 0x80) // sub rsi, -128
	r.bytes(0xFF, 0xC1)             // inc ecx
	r.bytes(0x44, 0x39, 0xC1)       // cmp ecx, r8d
	r.jumpIf(ifBelow, &top)
}

// pin gives the vector registers that the loop can spare to the uniform values that it uses
// most, and moves the others to memory.
func (r *routine) pin(body []id) {
	var uniform []id
	reads, live, most := make([]int, len(r.nodes)), 0, 0
	for _, n := range body {
		for _, operand := range r.nodes[n].operands() {
			reads[operand]++
			switch o := &r.nodes[operand]; {
			case operand == 0 || o.op.is(toMask):
			case !o.varying && reads[operand] == 1:
				uniform = append(uniform, operand)
			case o.varying && o.role == computed && reads[operand] == len(r.locations[operand].uses):
				live--
			}
		}
		if r.nodes[n].role == computed && !r.nodes[n].op.is(toMask) {
			live++
			most = max(most, live)
		}
	}
	const forOperands = 4
	slices.SortStableFunc(uniform, func(x, y id) int { return cmp.Compare(reads[y], reads[x]) })
	uniform = uniform[:min(len(uniform), max(0, vectorRegisters-forOperands-most))]
	for _, n := range uniform {
		r.locations[n].pinned = true
	}
	r.evictUnpinned()
	for _, n := range uniform {
		r.load(n)
	}
}

func (r *routine) emit(code []id) {
	for _, number := range code {
		switch n := &r.nodes[number]; {
		case n.role == computed:
			r.compute(number)
		case n.role == stored && n.varying:
			r.encode(n.op, fields{reg: r.consume(n), rm: n.memory, mask: activeMask + n.imm})
		case n.role == stored:
			r.encode(n.op, fields{reg: r.consume(n), rm: n.memory})
		case n.role == deciding && r.lone:
			r.encode(kmovwOut, fields{rm: direct(r.consume(n))})
		case n.role == deciding:
			r.encode(kmovwOut, fields{rm: direct(r.consume(n))})
			r.bytes(0x66, 0x23, 0x04, 0x4A)       // and ax, [rdx+2*rcx]
			r.bytes(0x66, 0x41, 0x09, 0x04, 0x4B) // or [r11+2*rcx], ax
		case n.varying:
			r.encode(ktestw, fields{reg: r.consume(n), rm: direct(activeMask)})
			r.jumpIf(ifNotZero, &r.refuseChunk)
		case r.lone:
			r.encode(ktestw, fields{reg: r.consume(n), rm: direct(activeMask)})
			r.jumpIf(ifNotZero, &r.refuseAll)
		default:
			lanes := r.consume(n)
			r.encode(ktestw, fields{reg: lanes, rm: direct(lanes)})
			r.jumpIf(ifNotZero, &r.refuseAll)
		}
	}
}
