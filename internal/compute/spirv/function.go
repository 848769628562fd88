package spirv

import (
	"errors"
	"fmt"
	"slices"
)

// readHead reads a function's name, result and parameters, which its callers need.
func (r *reader) readHead(at uint32, operands []uint32) {
	i, _ := slices.BinarySearchFunc(r.bodies, at, func(b body, at uint32) int { return int(b.start) - int(at) })
	f, id := r.bodies[i].function, operands[1]
	f.Name, _, _ = r.linkage(id)
	if f.Name == "" {
		f.Name = r.name(id)
	}
	f.Result, f.language = r.typeOf(operands[0]), r.language
	for at += r.words[at] >> 16; at < r.bodies[i].end; at += r.words[at] >> 16 {
		op, operands := r.instruction(at)
		if op == OpLabel {
			break
		}
		if op == OpFunctionParameter {
			param := r.values[r.ids[operands[1]].slot]
			param.Type = r.typeOf(operands[0])
			f.Params = append(f.Params, param)
		}
	}
}

func (r *reader) readBodies() {
	for _, b := range r.bodies {
		f := b.function
		f.err = r.readBody(b)
		if f.err != nil {
			f.Blocks = nil
		}
	}
	for _, v := range r.constants {
		r.verifyGlobal(v)
	}
}

func (r *reader) readBody(b body) error {
	f := b.function
	_, head := r.instruction(b.start)
	if err := r.checkDecorations(head[1]); err != nil {
		return err
	}
	for _, param := range f.Params {
		if err := param.Type.storable(); err != nil {
			return err
		}
	}
	if err := r.readBlocks(b); err != nil || len(f.Blocks) == 0 {
		return err
	}
	if err := f.orderBlocks(); err != nil {
		return err
	}
	for _, param := range f.Params {
		f.place(param, f.Blocks[0])
	}
	for _, block := range f.Blocks {
		for _, v := range block.Instructions {
			f.place(v, block)
		}
	}
	for _, block := range f.Blocks {
		if err := block.verify(); err != nil {
			return err
		}
	}
	f.noteUses()
	return nil
}

func (f *Function) place(v *Value, block *Block) {
	v.Block, v.Index = block, f.NumValues
	f.NumValues++
}

// readBlocks reads a function's blocks in the order of the binary.
func (r *reader) readBlocks(b body) error {
	var (
		block        *Block
		instructions []*Value
		where        position
	)
	for at := b.start + r.words[b.start]>>16; at < b.end; at += r.words[at] >> 16 {
		op, operands := r.instruction(at)
		switch {
		case r.skip(at, &where) || op == OpFunctionParameter && len(b.function.Blocks) == 0:
			continue
		case (op == OpLabel) != (block == nil):
			return fmt.Errorf("byte %d: %s is out of place", 4*at, op)
		case op == OpLabel:
			block = r.blocks[r.ids[operands[0]].slot]
			b.function.Blocks, block.start = append(b.function.Blocks, block), at+r.words[at]>>16
			continue
		}
		v, err := r.readInstruction(op, operands)
		if err != nil {
			return err
		}
		v.line, v.scope = where.line, where.scope
		instructions = append(instructions, v)
		if op.terminates() {
			block.Instructions = r.argPool.clone(instructions)
			block, instructions, where.line = nil, instructions[:0], 0
		}
	}
	if block != nil {
		return errors.New("the last block does not end")
	}
	return nil
}

func (r *reader) readInstruction(op Op, operands []uint32) (*Value, error) {
	var v *Value
	switch _, sig := op.facts(); {
	case op >= OpTypeVoid && op <= OpFunctionParameter || len(sig) > 0 && sig[0] == 'r':
		return nil, fmt.Errorf("%s is out of place", op)
	case len(sig) > 0 && sig[0] == 't':
		v = r.values[r.ids[operands[1]].slot]
	default:
		v = r.newValue(op, 0, false)
	}
	return v, r.readOperands(v, operands)
}

func (op Op) terminates() bool { return op >= OpBranch && op <= OpUnreachable }

// orderBlocks keeps the reachable blocks, in reverse postorder, and finds their predecessors.
func (f *Function) orderBlocks() error {
	type visit struct {
		block *Block
		left  []*Block
	}
	const seen = -1
	entry := f.Blocks[0]
	entry.Index, f.Blocks = seen, f.Blocks[:0]
	for stack := []visit{{entry, entry.Terminator().Targets}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		if len(top.left) == 0 {
			f.Blocks, stack = append(f.Blocks, top.block), stack[:len(stack)-1]
			continue
		}
		// Taking the last target first keeps the order of the source.
		next := top.left[len(top.left)-1]
		top.left = top.left[:len(top.left)-1]
		if next.Function != f || next == entry {
			return errors.New("a branch leaves its function or goes to the entry block")
		}
		if next.Index != seen {
			next.Index = seen
			stack = append(stack, visit{next, next.Terminator().Targets})
		}
	}
	slices.Reverse(f.Blocks)
	for i, block := range f.Blocks {
		block.Index = i
		for _, next := range block.Terminator().Targets {
			if n := len(next.Preds); n == 0 || next.Preds[n-1] != block {
				next.Preds = append(next.Preds, block)
			}
		}
	}
	return nil
}

func (b *Block) verify() error {
	for i, v := range b.Instructions {
		if v.Op == OpPhi {
			if i > 0 && b.Instructions[i-1].Op != OpPhi || !b.alignPhi(v) {
				return errors.New("OpPhi is out of place or lacks a predecessor")
			}
		}
		for _, arg := range v.Args {
			if arg.isLocal() && (arg.Block == nil || arg.Block.Function != b.Function) {
				return fmt.Errorf("%s uses id %d, which its function does not compute", v.Op, arg.id)
			}
		}
		if err := verify(v); err != nil {
			return err
		}
	}
	return nil
}

// alignPhi puts a phi's values in the order of the predecessors, and reports whether each has one.
func (b *Block) alignPhi(phi *Value) bool {
	if slices.Equal(phi.Targets, b.Preds) {
		return len(b.Preds) > 0
	}
	if len(phi.Args) < len(b.Preds) {
		return false
	}
	args := make([]*Value, len(b.Preds))
	for i, from := range phi.Targets {
		j, found := slices.BinarySearchFunc(b.Preds, from, func(p, q *Block) int { return p.Index - q.Index })
		if found && b.Preds[j] == from {
			args[j] = phi.Args[i]
		}
	}
	phi.Args, phi.Targets = args, b.Preds
	return len(args) > 0 && !slices.Contains(args, nil)
}
