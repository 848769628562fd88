package jit

import "math"

// vector has an element for each lane of a chunk. Elements of 32 bits fill one register. Those
// of 64 bits, which are called wide, fill two.
type vector struct {
	*graph
	wide  bool
	parts [2]id
}

// mask has a bit for each lane of a chunk.
type mask struct {
	*graph
	id id
}

func (g *graph) constant(wide bool, x uint64) vector {
	if !wide {
		return vector{g, false, [2]id{g.literal(repeated(x<<32 | uint64(uint32(x))))}}
	}
	part := g.literal(repeated(x))
	return vector{g, true, [2]id{part, part}}
}

// integer returns a constant with elements as wide as those of x. So does float.
func (x vector) integer(k uint64) vector { return x.constant(x.wide, k) }

func (x vector) float(k float64) vector {
	if x.wide {
		return x.integer(math.Float64bits(k))
	}
	return x.integer(uint64(math.Float32bits(float32(k))))
}

func (x vector) width() uint8 {
	if x.wide {
		return 64
	}
	return 32
}

func (x vector) uniform() bool { return !x.nodes[x.parts[0]].varying }

// each applies an operation to each part of x, with the operands that fill gives it.
func (x vector) each(op operation, fill func(part int) node) vector {
	form, parts := op.narrow, 1
	if x.wide {
		form, parts = op.wide, 2
	}
	result := vector{graph: x.graph, wide: x.wide}
	for i := range parts {
		n := fill(i)
		n.op = form
		result.parts[i] = x.graph.add(n)
	}
	return result
}

func (x vector) unary(op operation) vector { return x.unaryRounded(op, 0) }

func (x vector) unaryRounded(op operation, r rounding) vector {
	return x.each(op, func(i int) node { return node{right: x.parts[i], rounding: r} })
}

func (x vector) binary(op operation, y vector) vector { return x.binaryRounded(op, y, 0) }

func (x vector) binaryRounded(op operation, y vector, r rounding) vector {
	return x.each(op, func(i int) node { return node{left: x.parts[i], right: y.parts[i], rounding: r} })
}

func (x vector) ternary(op operation, y, z vector) vector {
	return x.each(op, func(i int) node { return node{tied: x.parts[i], left: y.parts[i], right: z.parts[i]} })
}

func (x vector) with(op operation, k uint64) vector { return x.binary(op, x.integer(k)) }

func (x vector) compare(op operation, predicate uint8, y vector) mask {
	bits := x.each(op, func(i int) node { return node{left: x.parts[i], right: y.parts[i], imm: predicate} }).parts
	if x.wide && !x.lone {
		return mask{x.graph, x.graph.add(node{op: kunpckbw, left: bits[1], right: bits[0]})}
	}
	return mask{x.graph, bits[0]}
}

// has returns the lanes in which any of some bits is set.
func (x vector) has(bits uint64) mask { return x.compare(vptestm, 0, x.integer(bits)) }

// widen converts the elements of a narrow vector with an instruction that reads half a register.
func (x vector) widen(op opcode) vector {
	const upperHalf = 0xEE
	all := x.parts[0]
	low := x.graph.add(node{op: op, right: all})
	if x.uniform() {
		return vector{x.graph, true, [2]id{low, low}}
	}
	upper := x.graph.add(node{op: vshufi64x2, left: all, right: all, imm: upperHalf})
	return vector{x.graph, true, [2]id{low, x.graph.add(node{op: op, right: upper})}}
}

// narrow converts the elements of a wide vector with an instruction that writes half a register.
func (x vector) narrow(op opcode, r rounding) vector {
	const lowerHalves = 0x44
	halves := x.unaryRounded(operation{wide: op}, r).parts
	if x.lone {
		return vector{x.graph, false, [2]id{halves[0]}}
	}
	return vector{x.graph, false, [2]id{x.graph.add(node{op: vshufi64x2, left: halves[0], right: halves[1], imm: lowerHalves})}}
}

// truncate returns the low 32 bits of each element.
func (x vector) truncate() vector {
	if !x.wide {
		return x
	}
	if x.lone {
		return vector{x.graph, false, [2]id{x.parts[0]}}
	}
	var evens contents
	for i := range uint64(len(evens)) {
		evens[i] = (4*i+2)<<32 | 4*i
	}
	return vector{x.graph, false, [2]id{x.graph.add(node{op: vpermt2d, tied: x.parts[0], left: x.literal(evens), right: x.parts[1]})}}
}

func (m mask) combine(op opcode, other mask) mask {
	return mask{m.graph, m.add(node{op: op, left: m.id, right: other.id})}
}

func (m mask) and(other mask) mask { return m.combine(kandw, other) }
func (m mask) or(other mask) mask  { return m.combine(korw, other) }
func (m mask) not() mask           { return mask{m.graph, m.add(node{op: knotw, right: m.id})} }

// part returns the bits for one register of a vector.
func (m mask) part(i int, wide bool) id {
	switch n := m.nodes[m.id]; {
	case wide && n.op == kunpckbw:
		return [...]id{n.right, n.left}[i]
	case i == 0 || !n.varying:
		return m.id
	}
	return m.add(node{op: kshiftrw, right: m.id, imm: 8})
}

// choose returns yes in the lanes of the mask, and no in the others.
func (m mask) choose(yes, no vector) vector {
	return yes.each(vpblendm, func(i int) node { return node{left: no.parts[i], right: yes.parts[i], mask: m.part(i, yes.wide)} })
}

// refuse leaves a chunk to the caller if any of its active lanes is in the mask.
func (m mask) refuse() { m.add(node{role: guarding, right: m.id}) }
