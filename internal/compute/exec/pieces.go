package exec

import (
	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/jit"
)

// machineCode is a kernel whose blocks are divided into pieces.
type machineCode struct {
	*jit.Code
	blocks, edges [][]piece
}

// piece is some consecutive instructions. If they have no side effects, a routine of machine
// code may stand in for them. That leaves out the results which no later instruction reads.
type piece struct {
	code []instruction

	compiled bool
	routine  jit.Routine
	inputs   []register // those that it calculates with, as opposed to only copying them
	cond     *register  // the varying condition of the block's branch, if the routine evaluates that too
}

// maxPiece limits the instructions in a routine, and so the memory that it spills to.
const maxPiece = 1024

// pieceMaker divides blocks into pieces.
type pieceMaker struct {
	*code
	out   *jit.Code
	begin func() *jit.Builder
	// unread counts the uses of each value, by ID. Those in a piece are left out while it is compiled.
	unread []int32

	builder *jit.Builder
	values  map[*ir.Value]*jit.Value // those that the present piece has loaded or calculated
	sources map[*jit.Value]register  // where each was loaded from, until it is among the inputs
	inputs  []register
	costly  bool // it calls a function
}

func (c *code) newPieceMaker() *pieceMaker {
	p := &pieceMaker{code: c, out: new(jit.Code), unread: c.countUses()}
	p.values, p.sources = map[*ir.Value]*jit.Value{}, map[*jit.Value]register{}
	return p
}

// newMachineCode returns nil if the system refuses to run machine code.
func (c *code) newMachineCode() *machineCode {
	p := c.newPieceMaker()
	p.begin = p.out.Begin
	compiled := &machineCode{p.out, make([][]piece, len(c.blocks)), make([][]piece, 2*len(c.blocks))}
	for i := range c.blocks {
		b := &c.blocks[i]
		compiled.blocks[i] = p.divide(b)
		for _, e := range b.edges {
			compiled.edges[e.index] = p.divide(&block{code: e.moves})
		}
	}
	if p.out.Seal() != nil {
		return nil
	}
	return compiled
}

// countUses returns how often each value is read, by ID.
func (c *code) countUses() []int32 {
	uses := make([]int32, len(c.assignments))
	for i := range c.blocks {
		c.blocks[i].eachUse(func(v *ir.Value) { uses[v.ID]++ })
	}
	return uses
}

func (b *block) eachUse(visit func(*ir.Value)) {
	for i := range b.code {
		for _, v := range b.code[i].operands() {
			visit(v)
		}
	}
	for _, e := range b.edges {
		for _, mv := range e.moves {
			visit(mv.from)
		}
	}
	if b.condValue != nil {
		visit(b.condValue)
	}
}

func (in *instruction) operands() []*ir.Value {
	if in.op == ir.Phi {
		return []*ir.Value{in.from}
	}
	return in.value.Args
}

func (p *pieceMaker) divide(b *block) (pieces []piece) {
	interpret := func(from, to int) {
		if last := len(pieces) - 1; last >= 0 && !pieces[last].compiled {
			from, pieces = from-len(pieces[last].code), pieces[:last]
		}
		pieces = append(pieces, piece{code: b.code[from:to]})
	}
	for start, decided := 0, !b.cond.varying(); start < len(b.code) || !decided; {
		end := p.extend(b.code[:min(len(b.code), start+maxPiece)], start)
		switch code := b.code[start:end]; {
		case end == len(b.code) && !decided:
			pieces, decided = append(pieces, p.compile(code, b)), true
		case p.costly && len(code) > 1 || worthCompiling(code):
			pieces = append(pieces, p.compile(code, nil))
		default:
			end = max(end, start+1)
			interpret(start, end)
		}
		start = end
	}
	return pieces
}

// extend starts a piece at an instruction, and returns the index of the first that it cannot take.
func (p *pieceMaker) extend(code []instruction, start int) (end int) {
	p.builder, p.inputs, p.costly = p.begin(), nil, false
	clear(p.values)
	clear(p.sources)
	end = start
	for end < len(code) && p.add(&code[end]) {
		p.costly = p.costly || code[end].op == ir.Call || code[end].value.Is(alu.Call)
		end++
	}
	return end
}

// worthCompiling reports whether instructions take longer than the call of a routine.
func worthCompiling(code []instruction) bool {
	const fewUniform = 3
	for i := range code {
		if code[i].d.varying() || code[i].x.varying() {
			return true
		}
	}
	return len(code) > fewUniform
}

// add adds an instruction to the present piece, and reports whether that was possible.
func (p *pieceMaker) add(in *instruction) bool {
	v := in.value
	switch v.Op {
	case ir.Calc:
		args, op := p.arguments(v), v.Calc
		op.Hazard = in.hazard
		result := p.builder.Apply(op, v.Bits, args...)
		if result == nil {
			return false
		}
		p.values[v] = result
	case ir.Splat, ir.Keep:
		// The taint of a uniform register cannot be tracked once for each of two sets of lanes.
		copied := p.operand(v.Args[0])
		if !in.x.varying() {
			p.input(v.Args[0])
		}
		p.values[v] = copied
	case ir.Phi:
		p.operand(in.from)
	case ir.CheckIndex:
		index := p.input(v.Args[0])
		p.builder.Bound(index, v.Imm)
	case ir.Call:
		g, geometric := v.Detail.(ir.Geometry)
		if !geometric {
			return false
		}
		args := p.arguments(v)
		results := jit.Geometric(g.Op, args[:g.Components], args[g.Components:])
		if len(results) != g.Results {
			return false
		}
		for _, result := range in.results {
			p.values[result.value] = results[result.value.Imm]
		}
	default:
		return false
	}
	return true
}

func (p *pieceMaker) arguments(v *ir.Value) []*jit.Value {
	args := make([]*jit.Value, len(v.Args))
	for i, arg := range v.Args {
		args[i] = p.input(arg)
	}
	return args
}

// input is operand for a value that must be defined.
func (p *pieceMaker) input(v *ir.Value) *jit.Value {
	x := p.operand(v)
	if r, loaded := p.sources[x]; loaded {
		p.inputs = append(p.inputs, r)
		delete(p.sources, x)
	}
	return x
}

func (p *pieceMaker) operand(v *ir.Value) *jit.Value {
	switch {
	case p.values[v] != nil:
	case v.Op == ir.Splat && v.Args[0].Invariant():
		return p.operand(v.Args[0])
	case v.Op == ir.Const:
		p.values[v] = p.builder.Const(v.Bits, v.Imm)
	default:
		r := p.assignments[v.ID]
		p.values[v] = p.builder.Load(r.forSteps(), v.Bits)
		p.sources[p.values[v]] = r
	}
	return p.values[v]
}

// compile finishes the present piece. Unless deciding is nil, the piece ends that block.
func (p *pieceMaker) compile(code []instruction, deciding *block) piece {
	out := piece{code: code, compiled: true}
	var cond *ir.Value
	if deciding != nil {
		out.cond, cond = &deciding.cond, deciding.condValue
	}
	p.describeResults(code, cond)
	out.routine, out.inputs = p.out.Add(p.builder), p.inputs
	return out
}

// describeResults makes the present piece store what is read elsewhere, and evaluate a branch's
// condition unless that is nil.
func (p *pieceMaker) describeResults(code []instruction, cond *ir.Value) {
	if cond != nil {
		p.builder.Decide(p.operand(cond))
	}
	count := func(change int32) {
		if cond != nil {
			p.unread[cond.ID] += change
		}
		for i := range code {
			for _, v := range code[i].operands() {
				p.unread[v.ID] += change
			}
		}
	}
	count(-1)
	for i := range code {
		switch in := &code[i]; in.op {
		case ir.Phi:
			p.builder.Store(in.d.forSteps(), p.operand(in.from))
		case ir.Call:
			for _, result := range in.results {
				p.storeIfRead(result)
			}
		default:
			p.storeIfRead(leaf{in.value, in.d})
		}
	}
	count(+1)
}

func (p *pieceMaker) storeIfRead(result leaf) {
	if p.unread[result.value.ID] > 0 {
		p.builder.Store(result.forSteps(), p.values[result.value])
	}
}
