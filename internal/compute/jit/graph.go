package jit

// id is the index of a node in its graph. Zero stands for none.
type id int32

// role says what a node does.
type role uint8

const (
	computed role = iota
	resident      // it is in memory, and is loaded where it is needed
	stored        // it writes its operand to memory
	guarding      // it abandons the chunk if its operand, a mask, has an active lane
	deciding      // it records the active lanes of its operand, a mask, in [Frame.Taken]
)

// node is a machine instruction whose operands are other nodes instead of registers.
type node struct {
	op       opcode
	role     role
	imm      uint8
	rounding rounding
	// The instruction overwrites tied with its result, and may read right from memory.
	tied, left, right, mask id
	memory                  operand
	// varying is set if it must be executed for each chunk, and not just once.
	varying bool
}

func (n *node) operands() [4]id { return [...]id{n.tied, n.left, n.right, n.mask} }

// graph holds the nodes of a routine, each after its operands.
type graph struct {
	nodes   []node
	numbers map[node]id
	pool    *pool
	lone    bool // there is one lane, so only the first element of each vector matters
}

// add returns the id of a node, which is that of an equal one if there is any.
func (g *graph) add(n node) id {
	if n.op.is(commutes) && g.nodes[n.left].role == resident {
		n.left, n.right = n.right, n.left
	}
	n.varying = n.memory.base == chunk && !g.lone
	for _, operand := range n.operands() {
		n.varying = n.varying || g.nodes[operand].varying
	}
	number, known := g.numbers[n]
	if !known {
		number = id(len(g.nodes))
		g.nodes, g.numbers[n] = append(g.nodes, n), number
	}
	return number
}

func (g *graph) at(memory operand) id { return g.add(node{role: resident, memory: memory}) }

// contents are those of a vector register.
type contents [8]uint64

const vectorBytes = 64

// pool holds the constants of all the routines of a [Code].
type pool struct {
	vectors []contents
	offsets map[contents]int32
}

func (p *pool) place(c contents) operand {
	offset, known := p.offsets[c]
	if !known {
		offset = int32(len(p.vectors) * vectorBytes)
		p.vectors, p.offsets[c] = append(p.vectors, c), offset
	}
	return operand{constants, offset}
}

func (g *graph) literal(c contents) id { return g.at(g.pool.place(c)) }

func repeated(x uint64) contents { return contents{x, x, x, x, x, x, x, x} }
